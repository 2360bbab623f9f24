//! A folder is one book: it is written whole, by one process at a time, and no file of the user's
//! is ever lost.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Format, Layout, Session},
    keys::Table,
    text,
};

use super::{
    BookName, Files,
    batch::Batch,
    firmware::{ENTRY_HEADER, README, SKETCH, TABLE_HEADER},
    name::source_name,
    note::{KEYS_NOTE, KeysNote, RECIPE},
};
use crate::{
    error::{Error, Result},
    files::{self, folder_of, read_if_present},
};

/// The file in which Tabiya notes what it has written into a folder.
const LEDGER: &str = ".tabiya-files.json";

/// The hashes of the files that Tabiya wrote into a folder, which tells them from the user's.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    version: u32,
    files: BTreeMap<String, String>,
    /// For each book's name, what changes when another book takes its place.
    #[serde(default)]
    identities: BTreeMap<String, String>,
}

impl Ledger {
    /// One that cannot be read vouches for nothing, which costs only backups.
    fn of(folder: &Path) -> Ledger {
        let bytes = fs::read(folder.join(LEDGER)).unwrap_or_default();
        let ledger = serde_json::from_slice::<Ledger>(&bytes).ok().filter(|one| one.version == 1);
        let mut ledger = ledger.unwrap_or(Ledger { version: 1, ..Ledger::default() });
        ledger.files.retain(|name, _| is_plain(name));
        ledger
    }
}

/// What tells the book at `path` from earlier and later books of its folder.
pub fn identity(path: &Path, name: Option<&BookName>) -> Option<String> {
    Ledger::of(folder_of(path))
        .identities
        .remove(&name.map(BookName::to_string).unwrap_or_default())
}

/// The files that hold a folder's own book of that `name`. Any other is a copy.
pub fn own_files(name: Option<&BookName>) -> Vec<String> {
    let others = [Format::Session, Format::Polyglot].map(|format| format.info().file_name.into());
    Layout::all().map(|layout| source_name(name, layout)).chain(others).collect()
}

/// What a book is to the one that its folder has.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation<'a> {
    /// The same with edits, which are the user's work in the file so named. Its recipe and its
    /// report stay.
    Edited(&'a str),
    /// The same made anew. Its edits stay.
    Rebuilt,
    Another,
}

/// A folder that no other process or thread can write a book into.
pub struct Folder {
    path: PathBuf,
    ledger: Ledger,
    _lock: Option<File>,
}

/// Writes a book that has been built into `folder`.
pub fn write_files(folder: &Path, files: &Files) -> Result<()> {
    Folder::lock(folder)?.write(files, Relation::Rebuilt)
}

/// Writes a book from elsewhere into `folder`. The edits of the book that was there do not pass to it.
pub fn write_another_book(folder: &Path, files: &Files) -> Result<()> {
    Folder::lock(folder)?.write(files, Relation::Another)
}

/// Writes one file, with a backup as [`Folder::write`] makes. It counts as the user's work, so a
/// later build backs it up in turn.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    files::create_folder(folder).map_err(|cause| Error::writing(folder, cause))?;
    let of_book = folder.join(LEDGER).exists().then(|| Folder::lock(folder)).transpose()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let old = read_if_present(path)?;
    let is_ours = of_book.as_ref().zip(old.as_ref()).is_some_and(|(at, old)| at.wrote(&name, old));
    let mut batch = Batch::default();
    batch.stage(path, old, Some(content), !is_ours)?;
    batch.commit()
}

impl Folder {
    /// Makes the folder if it is missing, and waits for its other writers.
    pub fn lock(path: &Path) -> Result<Folder> {
        let lock = files::create_folder(path).and_then(|()| files::lock_folder(path));
        let _lock = lock.map_err(|cause| Error::writing(path, cause))?;
        Ok(Folder { path: path.to_owned(), ledger: Ledger::of(path), _lock })
    }

    /// Whether Tabiya wrote `content` as the file `name`.
    pub fn wrote(&self, name: &str, content: &[u8]) -> bool {
        self.ledger.files.get(name) == Some(&blake3::hash(content).to_string())
    }

    /// Lets the file `name` be replaced with no backup if it has `content`. With none, it is backed
    /// up whatever it has.
    pub fn expect(&mut self, name: &str, content: Option<&[u8]>) {
        let hash = content.map(|content| blake3::hash(content).to_string());
        self.ledger.files.insert(name.into(), hash.unwrap_or_default());
    }

    /// Writes `files`, all or none, and removes what is left of the book before.
    ///
    /// A file that Tabiya did not write, or that was changed since, is first copied to a free name
    /// ending in `.bak`. The user's own `zobrist_table.h`, `polyglot.h` and `README.md` are left as
    /// they are.
    pub fn write(&mut self, files: &Files, relation: Relation) -> Result<()> {
        let mut batch = Batch::default();
        let note = files.get(KEYS_NOTE).and_then(|note| serde_json::from_slice(note).ok());
        if let Some(note) = note {
            self.renew_identity(&note, relation);
            if !matches!(relation, Relation::Edited(_)) {
                self.clear(&mut batch, files, &note)?;
            }
        }
        for (name, content) in files.iter() {
            self.stage(&mut batch, name, Some(content))?;
            if relation == Relation::Edited(name) {
                self.expect(name, None);
            }
        }
        let path = self.path.join(LEDGER);
        let content = serde_json::to_vec_pretty(&self.ledger).expect("a ledger is plain data");
        batch.stage(&path, read_if_present(&path)?, Some(&content), false)?;
        batch.commit()
    }

    /// Replaces the file `name`, or removes it.
    fn stage(&mut self, batch: &mut Batch, name: &str, new: Option<&[u8]>) -> Result<()> {
        // The names may come from a daemon.
        if !is_plain(name) {
            bail!(Invalid, "file-name-not-plain", name = text::excerpt(name.as_bytes()));
        }
        let path = self.path.join(name);
        let old = read_if_present(&path)?;
        let users = old.as_deref().filter(|old| !self.wrote(name, old));
        if let Some(own) = users.filter(|_| [TABLE_HEADER, ENTRY_HEADER, README].contains(&name)) {
            let is_included = name == TABLE_HEADER && new.is_some();
            if is_included
                && Table::parse(&text::decode(own)).ok().as_ref() != Some(Table::polyglot())
            {
                bail!(Invalid, "table-passed-over", path = path.display());
            }
            return Ok(());
        }
        if name == SKETCH && new.is_some() {
            files::create_folder(folder_of(&path)).map_err(|cause| Error::writing(&path, cause))?;
        }
        let back_up = users.is_some();
        batch.stage(&path, old, new, back_up)?;
        match new {
            Some(_) => self.expect(name, new),
            None => _ = self.ledger.files.remove(name),
        }
        Ok(())
    }

    /// Gives a book that is not the folder's, or whose file has been deleted, a new identity, so
    /// that no edits of an earlier one reach it.
    fn renew_identity(&mut self, note: &KeysNote, relation: Relation) {
        let name = note.name.as_ref().map(BookName::to_string);
        let exists = |file: &str| self.path.join(file).exists();
        let session = Format::Session.info().file_name;
        let is_there = own_files(note.name.as_ref()).iter().any(|file| exists(file))
            && (exists(session) || !self.ledger.files.contains_key(session));
        if relation == Relation::Another || !is_there {
            self.ledger
                .identities
                .insert(name.unwrap_or_default(), chrono::Utc::now().to_rfc3339());
        }
    }

    /// Removes the files of the earlier book that `files` do not replace. Books with other names
    /// stay for as long as the new probe can read them.
    fn clear(&mut self, batch: &mut Batch, files: &Files, note: &KeysNote) -> Result<()> {
        let earlier = KeysNote::beside(&self.path.join(KEYS_NOTE)).ok().flatten();
        let earlier = earlier.filter(|old| note.name.is_some() && old.keys.is_like(&note.keys));
        let source = |layout| source_name(note.name.as_ref(), layout);
        let mut stale: Vec<_> = Layout::all().map(source).collect();
        stale.retain(|name| !self.ledger.files.contains_key(name));
        stale.extend(self.ledger.files.keys().cloned());
        for name in stale.iter().filter(|name| files.get(name).is_none()) {
            let is_other = BookName::of_file(name).is_some_and(|of| Some(of) != note.name);
            // Earlier versions listed a rebuilt copy of the session too.
            let is_copy =
                fs::read(self.path.join(name)).is_ok_and(|old| Session::read(&old).is_ok());
            if is_copy || is_other && earlier.is_some() {
                continue;
            }
            if is_other {
                self.expect(name, None);
            }
            self.stage(batch, name, None)?;
        }
        let displaced = earlier.and_then(|earlier| earlier.name);
        if let Some(name) = displaced.filter(|name| Some(name) != note.name.as_ref())
            && let Some(recipe) = read_if_present(&self.path.join(RECIPE))?
        {
            self.stage(batch, &name.recipe_name(), Some(&recipe))?;
        }
        Ok(())
    }
}

fn is_plain(name: &str) -> bool {
    name == SKETCH || Path::new(name).file_name() == Some(name.as_ref())
}
