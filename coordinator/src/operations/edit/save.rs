//! Writes a book into its folder, and never over a newer book or another unasked.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{DeviceBook, Document, Format, Layout},
    message::Message,
};

use super::{OpenBooks, draft::Draft, file, output::Snapshot, records::hash};
use crate::{
    context::Context,
    error::Result,
    files,
    operations::{
        Operation,
        books::{self, Files, Folder, KEYS_NOTE, Relation},
    },
};

/// Writes the book's own file, or the export called `name` beside it, with the folder's other files
/// of the book. The folder is the one that the daemon's own user opened the book from, so the
/// request chooses no path.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveBook {
    pub book: String,
    name: Option<String>,
    /// Whether to replace a file that holds a newer book, or another. It is backed up.
    overwrite: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Wrote {
    path: String,
    /// It, and the other files that were written with it.
    paths: Vec<String>,
    entries: usize,
    /// What the format could not hold.
    loss: Option<Message>,
}

impl Operation for SaveBook {
    const NAME: &'static str = "books-save";
    type Output = Wrote;

    fn run(self, context: &Context) -> Result<Wrote> {
        let books = OpenBooks::of(&context.store);
        books.with(&self.book, |draft| self.write(&books, draft))
    }
}

impl SaveBook {
    /// The book's files to write, the one that was asked for first. A copy that has not been
    /// exported has only its own.
    fn names(&self, draft: &Draft, own: &Path) -> Vec<String> {
        let origin = &draft.origin;
        let exists = |name: &String| own.with_file_name(name).exists();
        let mut asked = self.name.clone().unwrap_or(origin.name.clone());
        let mut sources = Layout::all().map(|layout| origin.source_name(layout));
        // A named book has only the source of its own layout, and a second would not link.
        if origin.symbol.is_some()
            && !exists(&asked)
            && Layout::all().any(|one| origin.source_name(one) == asked)
        {
            asked = sources.find(exists).unwrap_or(asked);
        }
        let exports = draft.head.written.keys().filter(|name| **name != origin.name);
        let mut others: Vec<_> =
            exports.filter(|name| is_as_written(draft, own, name)).cloned().collect();
        let own_files = origin.own_files();
        if origin.own_path().is_some()
            || others.iter().chain([&asked]).any(|name| own_files.contains(name))
        {
            others.extend(own_files.into_iter().filter(exists));
        }
        others.push(origin.name.clone());
        others.sort();
        others.dedup();
        others.retain(|name| *name != asked);
        [vec![asked], others].concat()
    }

    pub(super) fn write(&self, books: &OpenBooks, draft: &mut Draft) -> Result<Wrote> {
        let Some(own) = draft.origin.path.clone() else {
            bail!(Invalid, "editor-no-folder");
        };
        let mut folder = Folder::lock(files::folder_of(&own))?;
        let (origin, names) = (draft.origin.clone(), self.names(draft, &own));
        let (is_copy, own_files) = (origin.own_path().is_none(), origin.own_files());
        let has_probe = own.with_file_name(KEYS_NOTE).exists();
        let mut files = Files::default();
        if has_probe && names.iter().any(|name| own_files.contains(name)) {
            let layout =
                Layout::all().filter(|&one| names.contains(&origin.source_name(one))).last();
            files =
                Snapshot::of(draft).render_all(layout.unwrap_or_default(), Default::default())?;
        }

        let (mut ready, mut relation) = (Vec::new(), Relation::Edited(&origin.name));
        for name in &names {
            let (written, path) = (Snapshot::of(draft).render(name)?, own.with_file_name(name));
            let old = files::read_if_present(&path)?.filter(|old| *old != written.bytes);
            if let Some(old) =
                old.filter(|_| path != own || !is_copy || !is_as_written(draft, &own, name))
            {
                if is_as_written(draft, &own, name) {
                    folder.expect(name, Some(&old));
                } else if is_copy && name == Format::Session.info().file_name {
                    if !self.overwrite {
                        bail!(Conflict, "editor-other-book", name);
                    }
                    folder.expect(name, None);
                    relation = Relation::Another;
                } else if (path == own || !folder.wrote(name, &old))
                    && !self.overwrite
                    && is_newer(books, draft, &own, &path, &old)?
                {
                    bail!(Conflict, "editor-newer-file", name);
                }
            }
            if path != own || !is_copy {
                files.insert(name, written.bytes.clone());
            }
            ready.push((name, path, written));
        }
        if files != Files::default() {
            folder.write(&files, relation)?;
        }
        drop(folder);

        for (name, path, written) in &ready {
            if *path == own {
                if is_copy && is_as_written(draft, &own, name) && !own.is_symlink() {
                    files::write(path, &written.bytes)?;
                } else if is_copy {
                    books::write_file(path, &written.bytes)?;
                }
                draft.note_save(hash(&written.bytes));
                draft.file_error = None;
            }
            draft.head.written.insert(name.to_string(), hash(&written.bytes));
        }
        draft.origin = origin.identified();
        books.records.origins.put(&draft.id, &draft.origin)?;
        draft.store_head()?;
        let paths: Vec<_> = ready.iter().map(|one| one.1.display().to_string()).collect();
        let loss = ready.iter().find_map(|one| one.2.loss());
        Ok(Wrote { path: paths[0].clone(), paths, entries: ready[0].2.entries, loss })
    }
}

/// Whether the file `name` beside the book's `own` is as the editor last wrote it.
fn is_as_written(draft: &Draft, own: &Path, name: &str) -> bool {
    let Some(written) = draft.head.written.get(name) else { return false };
    files::read(&own.with_file_name(name)).is_ok_and(|now| hash(&now) == *written)
}

/// Whether the file at `path` was written after the book's `own`, and holds another book.
fn is_newer(books: &OpenBooks, draft: &Draft, own: &Path, path: &Path, old: &[u8]) -> Result<bool> {
    let origin = &draft.origin;
    if path == own {
        return Ok(!origin.is_current(&draft.head, old));
    }
    if file::modified(path) < origin.modified.or_else(|| file::modified(own)) {
        return Ok(false);
    }
    let (format, keys) = (Format::of(path)?, &origin.keys);
    let content = books.records.content(&draft.id, origin)?;
    let mut unedited = Document::read(origin.format, &content, keys, &origin.roots)?;
    unedited.book = unedited.book.keyed_for(format, keys);
    let rows =
        |bytes: &[u8]| Some(DeviceBook::of(&Document::parse(format, bytes).ok()?, keys).to_bytes());
    Ok(unedited.write(format, keys).ok().is_none_or(|same| rows(&same.bytes) != rows(old)))
}
