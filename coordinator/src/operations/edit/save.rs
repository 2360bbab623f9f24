//! Writes a book's own file, or exports beside it, and never over a newer book unasked.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{DeviceBook, Document, Format, Layout},
    message::Message,
};

use super::{
    OpenBooks,
    draft::Draft,
    file,
    output::Snapshot,
    records::{Origin, hash},
};
use crate::{
    context::Context,
    error::Result,
    files,
    operations::{Operation, books},
};

/// Writes the book's own file, or the export called `name` beside it. The folder is the one that
/// the daemon's own user opened the book from, so the request chooses no path.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveBook {
    pub book: String,
    name: Option<String>,
    /// Whether to replace a file that holds a newer book. It is backed up.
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
        let books = OpenBooks::of(&context.store)?;
        books.with(&self.book, |draft| self.write(&books, draft))
    }
}

impl SaveBook {
    /// The files to write. The firmware may read any of the C sources that are there, so asking
    /// for one of them rewrites them all.
    fn names(&self, origin: &Origin, own: &Path) -> Vec<String> {
        let asked = self.name.as_ref().unwrap_or(&origin.name);
        let mut sources: Vec<_> = Layout::all().map(|layout| origin.source_name(layout)).collect();
        let is_source = sources.contains(asked);
        sources.retain(|other| is_source && other != asked && own.with_file_name(other).exists());
        // A named book has only the source of its own layout, and a second would not link.
        if origin.symbol.is_none() || sources.is_empty() || own.with_file_name(asked).exists() {
            sources.insert(0, asked.clone());
        }
        sources
    }

    pub(super) fn write(&self, books: &OpenBooks, draft: &mut Draft) -> Result<Wrote> {
        let Some(own) = draft.origin.path.clone() else {
            bail!(Invalid, "editor-no-folder");
        };
        let names = self.names(&draft.origin, &own);
        let mut ready = Vec::new();
        for name in &names {
            let (written, path) = (Snapshot::of(draft).render(name)?, own.with_file_name(name));
            let old = files::read_if_present(&path)?;
            let is_ours =
                old.as_ref().map(|old| hash(old)).as_ref() == draft.head.written.get(name);
            if let Some(old) = old.filter(|old| !is_ours && *old != written.bytes)
                && !self.overwrite
                && is_newer(books, draft, &own, &path, &old)?
            {
                bail!(Conflict, "editor-newer-file", name);
            }
            ready.push((name, path, written, is_ours));
        }
        for (name, path, written, is_ours) in &ready {
            if *is_ours && !path.is_symlink() {
                files::write(path, &written.bytes)?;
            } else {
                books::write_file(path, &written.bytes)?;
            }
            if *path == own {
                draft.note_save(hash(&written.bytes))?;
                draft.file_error = None;
            }
            draft.head.written.insert(name.to_string(), hash(&written.bytes));
            draft.store_head()?;
        }
        let paths: Vec<_> = ready.iter().map(|one| one.1.display().to_string()).collect();
        let loss = ready.iter().find_map(|one| one.2.loss());
        Ok(Wrote { path: paths[0].clone(), paths, entries: ready[0].2.entries, loss })
    }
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
