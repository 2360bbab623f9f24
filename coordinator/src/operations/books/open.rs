//! Reading a book, with what lies beside it.

use std::path::Path;

use shakmaty::Chess;
use tabiya_shared::{
    book::{self, Book, Document, Format},
    keys::Keys,
    line::Line,
    pgn::Tree,
    text,
};

use super::render::{KEYS_NOTE, KeysNote};
use crate::{
    error::{Error, Result},
    files,
};

/// A book file, and the keys that it was read with.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The file's content.
    pub document: Document,
    /// The keys that the flags, or the files beside it, gave.
    pub keys: Keys,
}

impl Opened {
    /// Reads the book at `path`, which may start from `roots` and from those of the build that
    /// wrote its folder.
    pub fn read(path: &Path, keys: Keys, roots: &[Line]) -> Result<Opened> {
        let here = |cause| Error::from(cause).at(path.display());
        let format = Format::of(path).map_err(here)?;
        let bytes = files::read(path)?;
        let has_only_keys = format.layout().is_some() || format == Format::Polyglot;
        let note = if has_only_keys { read_note(folder_of(path))? } else { None };
        let roots = [roots, note.as_ref().map_or(&[], |note| &note.roots)].concat();
        let document = Document::read(format, &bytes, &keys, &roots).map_err(here)?;
        Ok(Opened { document, keys })
    }
}

/// Reads the book at `path`, in the format that its extension names.
pub fn load(path: &Path, keys: &Keys) -> Result<Book> {
    Ok(Opened::read(path, keys.clone(), &[])?.document.book)
}

/// Reads the book at `path` without looking for its positions, which is enough to probe it.
pub(crate) fn parse(path: &Path) -> Result<Document> {
    let here = |cause| Error::from(cause).at(path.display());
    Document::parse(Format::of(path).map_err(here)?, &files::read(path)?).map_err(here)
}

/// The ends of the lines of a PGN file, or the positions of any other file as EPD.
pub fn read_roots(path: &Path) -> Result<Vec<Line>> {
    let bytes = files::read(path)?;
    let roots = match Format::of(path) {
        Ok(Format::Pgn) => Tree::read(&bytes)
            .map(|trees| trees.iter().flat_map(Tree::lines).collect())
            .map_err(Error::invalid),
        _ => book::read_positions(&bytes).map_err(Error::from),
    };
    roots.map_err(|error| error.at(path.display()))
}

/// The positions that games begin in.
pub(crate) fn starts(roots: &[Line]) -> Vec<Chess> {
    if roots.is_empty() { vec![Chess::default()] } else { roots.iter().map(Line::end).collect() }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

pub(super) fn read_note(folder: &Path) -> Result<Option<KeysNote>> {
    let path = folder.join(KEYS_NOTE);
    if !path.exists() {
        return Ok(None);
    }
    let refuse = |cause: String| {
        Error::invalid(format!(
            "{}: {cause}; build the book again, or delete this file",
            path.display()
        ))
    };
    let value: serde_json::Value =
        text::decode(&files::read(&path)?).parse().map_err(|cause| refuse(format!("{cause}")))?;
    if value["version"] != KeysNote::VERSION {
        return Err(refuse(format!(
            "it has version {}, and this Tabiya reads {}",
            value["version"],
            KeysNote::VERSION
        )));
    }
    let note: KeysNote =
        serde_json::from_value(value).map_err(|cause| refuse(cause.to_string()))?;
    note.keys.scheme.check().map_err(|cause| refuse(cause.to_string()))?;
    Ok(Some(note))
}
