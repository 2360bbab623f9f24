//! Puts a book into the editor: a file on the coordinator's machine, or an upload.

use std::path::Path;

use base64::{DecodeError, Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Format, Roots, Session},
    line::Line,
    message::Message,
    text::excerpt,
};

use super::{
    OpenBooks,
    file::{self, BookFile},
    records::{Origin, Records, hash},
    summary::Summary,
};
use crate::{
    context::Context,
    error::{Error, Result},
    files,
    operations::{
        Operation,
        books::{KEYS_NOTE, KeyHints, Preset, TABLE_HEADER, located},
        build::{REPORT, report_beside},
        source::Unpacked,
    },
    store::Store,
};

const ID_LENGTH: usize = 12;
const MAX_NAME: usize = 255;

/// Opens a file for editing. Unlike other operations it names a path, which the editor later
/// writes to, so a daemon takes it only from its own user.
#[derive(Serialize, Deserialize)]
pub struct OpenBook(BookFile);

/// Where an opened book is found.
#[derive(Serialize, Deserialize)]
pub struct BookAddress {
    /// Its id in the API.
    pub id: String,
    /// The address that shows it, if a daemon is serving the page.
    pub url: Option<String>,
}

impl OpenBook {
    /// Reads the book once, so that a bad file is refused before anything is started.
    pub fn new(path: &Path, keys: &KeyHints, roots: &[Line]) -> Result<OpenBook> {
        let file = BookFile::read(path, keys.keys_to_edit(path)?, &Roots::at(roots.to_vec()))?;
        Ok(OpenBook(BookFile { path: located(path)?, ..file }))
    }

    pub(super) fn store_in(self, books: &OpenBooks) -> Result<String> {
        let id = hash(self.0.path.as_os_str().as_encoded_bytes())[..ID_LENGTH].to_owned();
        let (origin, content) = self.0.origin()?;
        file::adopt(&books.records, &id, origin, &content)?;
        books.with(&id, |_| Ok(id.clone()))
    }
}

impl Operation for OpenBook {
    const NAME: &'static str = "open-book";
    type Output = BookAddress;

    fn run(self, context: &Context) -> Result<BookAddress> {
        let id = self.store_in(&OpenBooks::of(&context.store))?;
        let page = context.store.table::<String>("daemon").get("page")?;
        let url = page.map(|page| format!("{page}/#/edit?book={id}"));
        Ok(BookAddress { id, url })
    }
}

/// Leaves the address of the daemon's page in the store, for [`OpenBook`] to give.
pub fn note_page(store: &Store, address: &String) -> Result<()> {
    store.table("daemon").put("page", address)
}

/// Fails if a book's file cannot be read. Every request reads it again if it has changed.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RereadBook {
    pub book: String,
}

impl Operation for RereadBook {
    const NAME: &'static str = "books-reread";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        OpenBooks::of(&context.store).with(&self.book, |draft| match &draft.file_error {
            _ if draft.origin.path.is_none() => Err(error!(Invalid, "editor-no-file")),
            Some(error) => Err(Error::invalid(error.clone())),
            None => Ok(Summary::of(draft)),
        })
    }
}

/// A book from the browser, with the files that would lie beside it, which are in Base64.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UploadBook {
    pub name: String,
    /// With none, the book is a new session.
    pub content: Option<String>,
    pub zobrist: Option<String>,
    pub keys_like: Option<String>,
    pub book_keys: Option<String>,
    pub key_scheme: Option<Preset>,
    /// Keys that the firmware computes, each as `POSITION=KEY`.
    pub known_key: Vec<String>,
    /// The `report.json` of its build.
    pub report: Option<String>,
}

impl Operation for UploadBook {
    const NAME: &'static str = "books-upload";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        let books = OpenBooks::of(&context.store);
        books.with(&self.store_in(&books.records)?, |draft| Ok(Summary::of(draft)))
    }
}

impl UploadBook {
    /// Lays the files out in a folder of their own, so that their keys are found as on a disk.
    pub(super) fn store_in(self, records: &Records) -> Result<String> {
        let name = self.name;
        if name.len() > MAX_NAME {
            bail!(Invalid, "upload-name", MAX_NAME);
        }
        let here = |error: Error| error.at(excerpt(name.as_bytes()));
        let malformed = |cause: DecodeError| error!(Invalid, "upload-base64", cause);
        let decode = |text: String| BASE64_STANDARD.decode(text).map_err(malformed);

        let content = self.content.map_or_else(|| Ok(Session::default().write().into()), decode)?;
        let book = Unpacked::of(Path::new(&name), content, files::MAX_BYTES).map_err(here)?;
        let format = book.format.ok_or_else(|| here(Format::unknown().into()))?;
        let (name, folder) = (file::unpacked_name(&name, format), records.store.scratch()?);
        let path = folder.path().join("book").with_extension(format.info().ending);
        files::write(&path, &book.bytes)?;
        let put = |file: &str, text: Option<String>| {
            let Some(text) = text else { return Ok(None) };
            let path = folder.path().join(file);
            files::write(&path, &decode(text)?).map(|()| Some(path))
        };
        let known: Result<_, Message> = self.known_key.iter().map(|text| text.parse()).collect();
        put(REPORT, self.report)?;
        put(KEYS_NOTE, self.book_keys)?;
        let keys = KeyHints {
            zobrist: put(TABLE_HEADER, self.zobrist)?,
            keys_like: put(Format::Session.info().file_name, self.keys_like)?,
            known_key: known.map_err(|cause| Error::invalid(cause).in_setting("known-key"))?,
            scheme: crate::operations::books::SchemeArgs::of(self.key_scheme),
            working_table: None,
        };

        let opened = keys
            .keys_to_edit(&path)
            .and_then(|keys| BookFile::read(&path, keys, &Roots::default()));
        let (origin, content) =
            opened.map_err(|error| as_uploaded(error, &path, &name))?.origin()?;

        let origin = Origin { name, path: None, report: report_beside(&path), ..origin };
        // A book that has been worked on is never handed out for a fresh one.
        for copy in 0.. {
            let mut id = hash(&[origin.name.as_bytes(), b"/", &content].concat());
            if copy > 0 {
                id = hash(format!("{id}/{copy}").as_bytes());
            }
            id.truncate(ID_LENGTH);
            let is_untouched = records.head(&id)?.changes == 0;
            if records.origins.get(&id)?.is_none_or(|old| is_untouched && old.hash == origin.hash) {
                return file::adopt(records, &id, Origin { copy, ..origin }, &content).map(|()| id);
            }
        }
        unreachable!("there are fewer books than numbers")
    }
}

/// Has an error call the file at fault by its name, as its path is of no use to whoever sent it.
fn as_uploaded(mut error: Error, book: &Path, name: &str) -> Error {
    if let Message::Coded { args, .. } = &mut error.message
        && let Some(Message::Text(place)) = args.get_mut("place")
    {
        let path = Path::new(place);
        *place = if path == book {
            name.into()
        } else {
            path.file_name().unwrap_or_default().display().to_string()
        };
    }
    error
}
