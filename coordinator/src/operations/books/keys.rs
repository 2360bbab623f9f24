//! Finds the key table and scheme of a book, from hints and the files beside it.

use std::path::{Path, PathBuf};

use tabiya_shared::{
    book::{Format, Session},
    keys::{Keys, NoScheme, Scheme, Table},
    message,
    message::Message,
    text,
};

use super::{
    firmware::TABLE_HEADER,
    note::{KEYS_NOTE, KeysNote},
};
use crate::{
    error::{Error, Result},
    files,
};

/// What the user has said of the device's keys.
#[derive(Default)]
pub struct KeyHints {
    pub zobrist: Option<PathBuf>,
    /// A session whose scheme is the device's.
    pub keys_like: Option<PathBuf>,
    /// Changes the parts of a scheme that the user has named, if there are any.
    pub adjust: Option<Box<dyn Fn(Scheme) -> Scheme>>,
}

impl KeyHints {
    /// The keys that the hints describe, for a new book.
    pub fn keys(&self) -> Result<Keys> {
        let keys = self.resolve(None)?;
        let is_unused = self.zobrist.is_none() && keys.table.is_none();
        if is_unused && read_table(Path::new(TABLE_HEADER)).is_ok_and(|table| table.is_some()) {
            let warning = message!("table-unused");
            tracing::warn!("{warning}");
        }
        Ok(keys)
    }

    /// The keys of the book at `path`. What the hints leave out is taken from beside it: from
    /// `book_keys.json`, or else from `zobrist_table.h` and a session.
    pub fn keys_of(&self, path: &Path) -> Result<Keys> {
        self.resolve(Some(path))
    }

    /// The keys for a book that is to be written to `output` from one at `input` that has none:
    /// those of the output's folder if it has any, and otherwise the input's.
    pub fn keys_between(&self, input: &Path, output: &Path) -> Result<Keys> {
        let has_keys =
            [KEYS_NOTE, TABLE_HEADER].iter().any(|name| output.with_file_name(name).exists());
        self.keys_of(if has_keys { output } else { input })
    }

    fn adjusted(&self, scheme: Scheme) -> Scheme {
        self.adjust.as_ref().map_or(scheme, |adjust| adjust(scheme))
    }

    fn resolve(&self, book: Option<&Path>) -> Result<Keys> {
        self.adjusted(Scheme::default()).check().map_err(Error::invalid)?;
        let near = self.keys_like.as_deref().or(book);
        let noted = near.map(KeysNote::beside).transpose()?.flatten().map(|note| note.keys);
        let header = near.map(|path| path.with_file_name(TABLE_HEADER));
        let table = match (&self.zobrist, &noted, header) {
            (Some(path), ..) => read_table(path)?,
            (None, Some(noted), _) => noted.table.clone(),
            (None, None, Some(path)) if path.exists() => {
                tracing::info!("using the table in {}", path.display());
                read_table(&path)?
            }
            _ => None,
        };
        if let Some(path) = &self.keys_like {
            return self.infer(path, table);
        }

        let plain = Keys { table, ..Keys::default() };
        let noted = noted.filter(|noted| noted.table() == plain.table());
        if self.adjust.is_some() {
            let scheme = self.adjusted(noted.map(|noted| noted.scheme).unwrap_or_default());
            return Ok(Keys { scheme, ..plain });
        }
        let found = noted.or_else(|| deduce(book?, &plain));
        if found.is_none() && plain.table.is_some() {
            let warning = message!("key-scheme-guessed");
            tracing::warn!("{warning}");
        }
        Ok(found.unwrap_or(plain))
    }

    fn infer(&self, path: &Path, table: Option<Table>) -> Result<Keys> {
        let place = path.display();
        let refuse = |cause: Message| error!(Invalid, "keys-like-unfit", place, cause);
        let session = Session::read(&files::read(path)?).map_err(|cause| refuse(cause.into()))?;
        let inferred = session.evidence().infer(table, |scheme| self.adjusted(scheme));
        let keys = inferred.map_err(|cause| refuse(cause.into()))?;
        tracing::info!("the keys of {place} come from {}", keys.scheme);
        if !keys.rivals.is_empty() {
            let open: Vec<_> = keys.undetermined().iter().map(Message::to_string).collect();
            tracing::warn!("{place} leaves undetermined: {}", open.join(", "));
        }
        Ok(keys)
    }
}

/// The scheme that most rows of the book have if it is a session, or else of the session beside it.
fn deduce(book: &Path, plain: &Keys) -> Option<Keys> {
    let beside = book.with_file_name(Format::Session.info().file_name);
    let path = if matches!(Format::of(book), Ok(Format::Session)) { book } else { &beside };
    let evidence = Session::read(&files::read(path).ok()?).ok()?.evidence();
    let keys = match evidence.infer(plain.table.clone(), |scheme| scheme) {
        Ok(keys) => keys,
        Err(NoScheme::Contradicted { closest, right, total }) if right * 2 >= total => {
            Keys { scheme: closest, ..plain.clone() }
        }
        Err(_) => return None,
    };
    if keys.scheme != Scheme::default() {
        tracing::info!("using the key scheme of {}: {}", path.display(), keys.scheme);
    }
    Some(keys)
}

/// The table in a header, or `None` if that is the header that Tabiya writes.
fn read_table(path: &Path) -> Result<Option<Table>> {
    let bytes = files::read(path)?;
    let source = text::decode(&bytes);
    if source.lines().eq(Table::polyglot_header().lines()) {
        return Ok(None);
    }
    Table::parse(&source).map(Some).map_err(|cause| Error::invalid(cause).at(path.display()))
}
