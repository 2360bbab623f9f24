//! Reads a book's file into the store, at first and whenever it has changed.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Document, Format, Roots},
    keys::Keys,
};

use super::records::{Origin, Records, hash};
use crate::{
    error::{Error, Result},
    files,
    operations::{
        books::{self, Folder, KEYS_NOTE, KeyHints, Opened, RECIPE, Relation, name_of},
        build::{Built, REPORT},
        source::Unpacked,
    },
};

/// A book's file, and how to read it.
#[derive(Serialize, Deserialize)]
pub struct BookFile {
    pub path: PathBuf,
    pub keys: Keys,
    pub roots: Roots,
}

impl BookFile {
    /// Reads the book once, so that a bad file is refused before anything is stored.
    pub fn read(path: &Path, keys: Keys, roots: &Roots) -> Result<BookFile> {
        let Opened { document, keys } = Opened::read(path, keys, roots)?;
        Ok(BookFile { path: path.to_owned(), keys, roots: document.book.roots })
    }

    /// Its content, and what the store is to keep of it.
    pub fn origin(self) -> Result<(Origin, Vec<u8>)> {
        let BookFile { path, keys, roots } = self;
        let (modified, file) = (modified(&path), Unpacked::read(&path)?);
        let (format, content) = (file.format.ok_or_else(Format::unknown)?, file.bytes);
        // A note that cannot be read has been refused with the keys, if it mattered.
        let symbol = name_of(&path).ok().flatten();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The file may be in the middle of being written.
        Document::parse(format, &content).map_err(|cause| Error::from(cause).at(path.display()))?;
        let origin = Origin {
            name: unpacked_name(&name, format),
            format,
            keys,
            roots,
            hash: hash(&content),
            modified,
            keys_note: keys_note(&path),
            // Nothing is saved into an archive.
            path: Format::of(&path).is_ok().then_some(path),
            symbol,
            ..Origin::default()
        };
        Ok((origin.identified(), content))
    }
}

/// The name of a book's file, with its format's ending if it came in an archive.
pub fn unpacked_name(name: &str, format: Format) -> String {
    if Format::of(Path::new(name)).is_ok() {
        return name.to_owned();
    }
    format!("{}.{}", name.split('.').next().unwrap_or_default(), format.info().ending)
}

/// Makes `new` the book of `id`, unless it is that already. The edits stay unless it is another book.
pub fn adopt(records: &Records, id: &str, mut new: Origin, content: &[u8]) -> Result<()> {
    let (old, head) = (records.origins.get(id)?, records.head(id)?);
    if let Some(old) = &old {
        if old.own_path().is_some() && (&old.identity, &old.symbol) != (&new.identity, &new.symbol)
        {
            records.set_aside(id, old)?;
        } else if old.is_current(&head, content) && old.keys == new.keys && old.roots == new.roots {
            return Ok(());
        }
    }
    new.generation = old.map_or(0, |old| old.generation + 1);
    records.put_origin(id, &new, content)
}

/// Takes in the book's file if something else has written it. The book keeps its keys and roots,
/// unless a build has left a new note of them.
pub fn follow(records: &Records, id: &str, old: &Origin) -> Result<()> {
    let Some(path) = &old.path else { return Ok(()) };
    if old.is_current(&records.head(id)?, &files::read(path)?) && old.clone().identified() == *old {
        return Ok(());
    }
    let note = keys_note(path);
    let file = if note.is_some() && note != old.keys_note {
        BookFile::read(path, KeyHints::default().keys_to_edit(path)?, &Roots::default())?
    } else {
        BookFile::read(path, old.keys.clone(), &old.roots)?
    };
    let (new, content) = file.origin()?;
    adopt(records, id, new, &content)
}

fn keys_note(book: &Path) -> Option<String> {
    fs::read(book.with_file_name(KEYS_NOTE)).ok().map(|note| hash(&note))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

/// Tells without reading a file that it has not changed.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(u64, SystemTime);

impl Stamp {
    /// None if the file is missing, or so new that a second write could leave it the same time.
    pub fn of(path: &Path) -> Option<Stamp> {
        let about = path.metadata().ok()?;
        let time = about.modified().ok()?;
        time.elapsed().is_ok_and(|age| age.as_secs() >= 2).then_some(Stamp(about.len(), time))
    }
}

/// Puts a built book where `origin` is: in its folder, in a copy's own file, or in the store.
pub fn install(records: &Records, id: &str, origin: Origin, built: &Built) -> Result<()> {
    let written = built.book.write(origin.format, &origin.keys)?;
    let content = origin.with_symbols(written.bytes, origin.format);
    if let Some(path) = origin.own_path() {
        let mut files = built.files.clone();
        if files.get(&origin.name).is_none() {
            files.insert(&origin.name, content);
        }
        let mut folder = Folder::lock(files::folder_of(path))?;
        if path.exists() && origin.clone().identified() != origin {
            bail!(Conflict, "editor-replaced");
        }
        folder.write(&files, Relation::Rebuilt)?;
        return records.origins.put(id, &origin.identified());
    }
    if let Some(path) = &origin.path {
        books::write_file(path, &content)?;
    }
    let origin = Origin {
        hash: hash(&content),
        roots: built.book.roots.clone(),
        generation: origin.generation + 1,
        modified: origin.path.as_deref().and_then(modified),
        report: built.files.get(REPORT).and_then(|json| serde_json::from_slice(json).ok()),
        recipe: built.files.get(RECIPE).map(|text| String::from_utf8_lossy(text).into_owned()),
        ..origin
    };
    records.put_origin(id, &origin, &content)
}
