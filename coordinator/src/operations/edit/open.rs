//! Puts a book into the editor: a file on the coordinator's machine, or an upload.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Format, Session},
    keys::Keys,
    line::Line,
    text::excerpt,
};

use super::{
    OpenBooks,
    listing::Summary,
    records::{Origin, Records, hash},
};
use crate::{
    context::Context,
    error::{Error, Result},
    files,
    operations::{
        Operation,
        books::{self, KeyHints, Opened},
    },
    store::Store,
};

const MAX_NAME: usize = 255;

/// Opens a file for editing. Unlike other operations it names a path, which the editor later
/// writes to, so a daemon takes it only from its own user.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenBook {
    path: PathBuf,
    keys: Keys,
    roots: Vec<Line>,
}

/// Where an opened book is found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BookAddress {
    /// Its id in the API.
    pub id: String,
    /// The address that shows it, if a daemon is serving the page.
    pub url: Option<String>,
}

impl OpenBook {
    /// Reads the book once, so that a bad file is refused before anything is started.
    pub fn new(path: &Path, keys: &KeyHints, roots: &[Line]) -> Result<OpenBook> {
        let Opened { document, keys } = Opened::read(path, keys.keys_of(path)?, roots)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // The name is left as it is, since it tells the format even if it is a link.
        let folder = folder
            .unwrap_or(Path::new("."))
            .canonicalize()
            .map_err(|cause| Error::io("find", path, cause))?;
        Ok(OpenBook {
            path: folder.join(path.file_name().unwrap_or_default()),
            keys,
            roots: document.book.roots,
        })
    }

    pub(super) fn store_in(self, records: &Records, upload: Option<String>) -> Result<String> {
        let OpenBook { path, keys, roots } = self;
        let (content, format) = (files::read(&path)?, Format::of(&path)?);
        let (mut id, name, path) = match upload {
            Some(name) => (hash(&[name.as_bytes(), b"/", &content].concat()), name, None),
            None => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                (hash(path.as_os_str().as_encoded_bytes()), name, Some(path))
            }
        };
        id.truncate(12);
        let (old, head) = (records.origins.get(&id)?, records.head(&id)?);
        let is_same = |old: &Origin| {
            old.is_current(&head, &content) && old.keys == keys && old.roots == roots
        };
        if !old.as_ref().is_some_and(is_same) {
            let generation = old.map_or(0, |old| old.generation + 1);
            let origin =
                Origin { name, path, format, keys, roots, hash: hash(&content), generation };
            records.put_origin(&id, &origin, &content)?;
        }
        Ok(id)
    }
}

impl Operation for OpenBook {
    const NAME: &'static str = "open-book";
    type Output = BookAddress;

    fn run(self, context: &Context) -> Result<BookAddress> {
        let id = self.store_in(&Records::of(&context.store)?, None)?;
        let url = context
            .store
            .table::<String>("daemon")?
            .get("page")?
            .map(|page| format!("{page}/#/edit?book={id}"));
        Ok(BookAddress { id, url })
    }
}

/// Leaves the address of the daemon's page in the store, for [`OpenBook`] to give.
pub fn note_page(store: &Store, address: &String) -> Result<()> {
    store.table("daemon")?.put("page", address)
}

/// Reads a book's file again, with the keys that it has. The edits then apply to what it holds now.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RereadBook {
    pub book: String,
}

impl Operation for RereadBook {
    const NAME: &'static str = "books-reread";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        let books = OpenBooks::of(&context.store)?;
        books.with(&self.book, |draft| reread(&books.records, draft.origin.clone()))?;
        books.with(&self.book, |draft| Ok(Summary::of(draft)))
    }
}

pub(super) fn reread(records: &Records, origin: Origin) -> Result<()> {
    let path = origin.path.ok_or_else(|| Error::invalid("an uploaded book has no file to read"))?;
    books::parse(&path)?;
    OpenBook { path, keys: origin.keys, roots: origin.roots }.store_in(records, None).map(drop)
}

/// A book from the browser, with the files that would lie beside it. All are in Base64.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UploadBook {
    pub name: String,
    /// With none, the book is a new session.
    pub content: Option<String>,
    pub zobrist: Option<String>,
    pub keys_like: Option<String>,
    pub book_keys: Option<String>,
}

impl Operation for UploadBook {
    const NAME: &'static str = "books-upload";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        let books = OpenBooks::of(&context.store)?;
        books.with(&self.store_in(&books.records)?, |draft| Ok(Summary::of(draft)))
    }
}

impl UploadBook {
    /// Lays the files out in a folder of their own, so that their keys are found as on a disk.
    fn store_in(self, records: &Records) -> Result<String> {
        let name = self.name;
        if name.len() > MAX_NAME {
            return Err(Error::invalid(format!("a name is limited to {MAX_NAME} bytes")));
        }
        let here = |error: Error| error.at(excerpt(name.as_bytes()));
        let format = Format::of(Path::new(&name)).map_err(|cause| here(cause.into()))?;
        let folder = records.store.scratch()?;
        let put = |file: &str, text: Option<String>| {
            let Some(text) = text else { return Ok(None) };
            let content = BASE64_STANDARD
                .decode(text)
                .map_err(|cause| Error::invalid(format!("bad Base64: {cause}")))?;
            let path = folder.path().join(file);
            files::write(&path, &content).map(|()| Some(path))
        };
        let file = match format {
            Format::Session => "book.json",
            Format::Polyglot => "book.bin",
            Format::Pgn => "book.pgn",
            Format::Epd => "book.epd",
            _ => "book.c",
        };
        let empty = || BASE64_STANDARD.encode(Session::default().write());
        put(file, Some(self.content.unwrap_or_else(empty)))?;
        put("book_keys.json", self.book_keys)?;
        let keys = KeyHints {
            zobrist: put("zobrist_table.h", self.zobrist)?,
            keys_like: put("book_session.json", self.keys_like)?,
            adjust: None,
        };

        let path = folder.path().join(file);
        let opened = OpenBook::new(&path, &keys, &[]).map_err(|error| {
            let message = error.message.replace(&path.display().to_string(), &name);
            error.kind.error(message.replace(&folder.path().join("").display().to_string(), ""))
        })?;
        opened.store_in(records, Some(name))
    }
}
