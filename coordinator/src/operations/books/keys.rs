//! Finds the key table and scheme of a book, from what the user says and the files beside it.
//!
//! Whatever the user leaves out stays as the book's folder has it. What nothing tells is refused.

use std::path::{Path, PathBuf};

use tabiya_shared::{
    book::{Format, Layout, Roots, Session},
    keys::{Evidence, FirstSquare, Keys, NoScheme, Scheme, TELLING_LINE, Table},
    message::Message,
    text,
};

use super::{
    KeyHints,
    firmware::TABLE_HEADER,
    note::{KEYS_NOTE, KeysNote},
    open::Opened,
};
use crate::{
    error::{Error, Result},
    files,
    operations::source::Unpacked,
};

/// In place of a table's file, this names the built-in numbers.
const POLYGLOT_TABLE: &str = "polyglot";
/// And this the keys that the probe computes.
const COMPUTED_KEYS: &str = "computed";

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// A session's wrong rows are to be listed, so the closest scheme will do.
    Verify,
    /// A book whose table is missing can still be read, and its keys copied.
    Read,
    Write,
}

impl KeyHints {
    /// The keys for a new book in the folder `out`.
    pub fn keys_for(&self, out: Option<&Path>) -> Result<Keys> {
        self.keys_to_write(out.map(|out| out.join(Layout::default().file_name())).as_deref())
    }

    /// The keys for a new book, which is to replace the file `book` or lie beside it.
    pub fn keys_to_write(&self, book: Option<&Path>) -> Result<Keys> {
        let keys = self.resolve(book, Purpose::Write)?;
        let beside = book.map(|book| book.with_file_name(TABLE_HEADER));
        let beside = beside.filter(|_| self.zobrist.is_none() || keys.table.is_none());
        let working = self.working_table.as_ref().filter(|_| self.zobrist.is_none());
        for path in beside.iter().chain(working) {
            if table_in(path)?.flatten().is_some_and(|own| own != *keys.table()) {
                bail!(Invalid, "table-passed-over", path = path.display());
            }
        }
        Ok(keys)
    }

    /// The keys of the book at `path`.
    pub fn keys_of(&self, path: &Path) -> Result<Keys> {
        let is_told = self.zobrist.is_some() || self.scheme.is_named() || self.has_evidence();
        let needs_keys = is_told || Format::of(path).is_ok_and(Format::has_device_keys);
        let keys = self.keys_to_edit(path);
        if needs_keys { keys } else { Ok(keys.unwrap_or_default()) }
    }

    /// Reads the book at `path` with [its keys](KeyHints::keys_of).
    pub fn open(&self, path: &Path) -> Result<Opened> {
        Opened::read(path, self.keys_of(path)?, &Roots::default())
    }

    /// The keys of a book that will be exported for a device, whatever its own format.
    pub fn keys_to_edit(&self, path: &Path) -> Result<Keys> {
        self.resolve(Some(path), Purpose::Read)
    }

    /// The keys to check the book at `path` against, even if some of its rows are wrong.
    pub fn keys_to_verify(&self, path: &Path) -> Result<Keys> {
        self.resolve(Some(path), Purpose::Verify).or_else(|_| self.keys_of(path))
    }

    fn has_evidence(&self) -> bool {
        self.keys_like.is_some() || !self.known_key.is_empty()
    }

    /// Whether the user has named every part of the scheme that keys depend on.
    fn names_whole_scheme(&self) -> bool {
        let opposite = Scheme { first_square: FirstSquare::A8, ..Scheme::POLYGLOT };
        self.scheme.adjust(Scheme::default()) == self.scheme.adjust(opposite)
    }

    fn resolve(&self, book: Option<&Path>, purpose: Purpose) -> Result<Keys> {
        self.scheme.adjust(Scheme::default()).check().map_err(Error::invalid)?;
        if self.zobrist.as_deref().is_some_and(|path| is_word(path, COMPUTED_KEYS)) {
            let keys = Keys { scheme: self.scheme.adjust(Scheme::POLYGLOT), ..Keys::computed() };
            return if self.has_evidence() {
                self.infer(keys.table.clone(), Some(keys))
            } else {
                Ok(keys)
            };
        }
        let mut table = self.zobrist.as_deref().map(read_table).transpose()?;
        for near in self.keys_like.as_deref().into_iter().chain(book) {
            if table.is_none() {
                table = table_beside(near)?;
            }
        }
        let mut home = book;
        if table.is_none()
            && let Some(path) = &self.working_table
            && let Some(own) = table_in(path)?.flatten()
        {
            tracing::info!("using the table in {}", path.display());
            table = Some(Some(own));
            home = book.filter(|book| session_of(book).exists()).or(Some(path));
        }
        // A table, a scheme or a known key is that of a firmware with keys of its own.
        if self.zobrist.is_none() && !self.scheme.is_named() && self.known_key.is_empty() {
            let is_new = table.is_none() && self.keys_like.is_none();
            if self.keys_like.as_deref().or(book).and_then(has_computed_keys).unwrap_or(is_new) {
                return Ok(Keys::computed());
            }
        }
        let plain = Keys { table: table.flatten(), ..Keys::default() };
        let found = home.map_or(Ok(None), |home| self.keys_beside(home, &plain, purpose));
        if self.has_evidence() {
            return self.infer(plain.table, found.ok().flatten());
        }
        let mut keys = match found? {
            Some(keys) => keys,
            None if plain.table.is_none() || self.scheme.is_named() => plain,
            None => bail!(Invalid, "key-scheme-unknown", line = TELLING_LINE),
        };
        keys.scheme = self.scheme.adjust(keys.scheme);
        keys.rivals.retain(|&rival| self.scheme.adjust(rival) == rival && rival != keys.scheme);
        Ok(keys)
    }

    /// The scheme that the folder of `book` has, with the table of `plain`.
    fn keys_beside(&self, book: &Path, plain: &Keys, purpose: Purpose) -> Result<Option<Keys>> {
        let with = |scheme| Keys { scheme, ..plain.clone() };
        if let Some(KeysNote { keys, .. }) = KeysNote::beside(book)? {
            if keys.table() == plain.table() {
                return Ok(Some(Keys { table: plain.table.clone(), ..keys }));
            }
            // Nobody chose the defaults, so they say nothing of a firmware's own table.
            let is_chosen = keys != Keys::default() && !keys.is_computed();
            return Ok(is_chosen.then(|| with(keys.scheme)));
        }
        let is_built_in = plain.table.is_none();
        let may_lack_table = is_built_in && self.zobrist.is_none();
        let path = session_of(book);
        let session = files::read(&path).ok().and_then(|bytes| Session::read(&bytes).ok());
        let evidence = session.map(|session| session.evidence()).unwrap_or_default();
        match evidence.infer(plain.table.clone(), |scheme| scheme) {
            Ok(keys) => Ok(Some(keys)),
            Err(NoScheme::NoEvidence) if may_lack_table && purpose == Purpose::Write => {
                let path = book.with_file_name(Layout::default().file_name());
                let keys = with(self.scheme.adjust(plain.scheme));
                let old = Opened::read(&path, keys, &Roots::default());
                if old.is_ok_and(|old| old.document.book.has_foreign_keys(&old.keys)) {
                    let cause = NoScheme::Unrelated;
                    bail!(Invalid, "keys-of-book", place = path.display(), cause);
                }
                Ok(None)
            }
            Err(NoScheme::NoEvidence) => Ok(None),
            Err(NoScheme::Contradicted { closest, .. })
                if purpose == Purpose::Verify
                    || self.names_whole_scheme()
                    || is_built_in && closest == plain.scheme =>
            {
                Ok(Some(with(closest)))
            }
            Err(NoScheme::Unrelated) if may_lack_table && purpose != Purpose::Write => Ok(None),
            Err(NoScheme::Unrelated)
                if !may_lack_table && (is_built_in || self.names_whole_scheme()) =>
            {
                Ok(None)
            }
            Err(cause) => bail!(Invalid, "keys-of-book", place = path.display(), cause),
        }
    }

    /// The keys that fit the user's session and known keys. Those `found` in the folder stay if
    /// they do.
    fn infer(&self, table: Option<Table>, found: Option<Keys>) -> Result<Keys> {
        let refuse = |cause: Message| match &self.keys_like {
            Some(path) => error!(Invalid, "keys-like-unfit", place = path.display(), cause),
            None => error!(Invalid, "known-keys-unfit"),
        };
        let mut evidence = Evidence::default();
        if let Some(path) = &self.keys_like {
            let session = Session::read(&files::read(path)?);
            evidence = session.map_err(|cause| refuse(cause.into()))?.evidence();
        }
        evidence.keys.extend(self.known_key.iter().map(|known| (known.0.clone(), known.1)));
        let inferred = evidence.infer(table, |scheme| self.scheme.adjust(scheme));
        let mut keys = inferred.map_err(|cause| refuse(cause.into()))?;
        let fits = |scheme: &Scheme| keys.scheme == *scheme || keys.rivals.contains(scheme);
        if let Some(mut found) = found.filter(|found| fits(&found.scheme)) {
            found.rivals.retain(fits);
            keys = found;
        }
        if let Some(path) = &self.keys_like {
            tracing::info!("the keys of {} come from {}", path.display(), keys.scheme);
        } else if let Some(line) = keys.open_line() {
            bail!(Invalid, "known-keys-too-few", line);
        }
        Ok(keys)
    }
}

/// Whether the folder of `book` has a file that tells of keys.
pub fn has_keys(book: &Path) -> bool {
    [KEYS_NOTE, TABLE_HEADER, Format::Session.info().file_name, Layout::default().file_name()]
        .iter()
        .any(|name| book.with_file_name(name).exists())
}

/// Whether `book` or its folder has computed keys, or `None` if they have no keys at all.
fn has_computed_keys(book: &Path) -> Option<bool> {
    if let Ok(Some(note)) = KeysNote::beside(book) {
        return Some(note.keys.is_computed());
    }
    let files =
        [book.to_owned(), session_of(book), book.with_file_name(Layout::default().file_name())];
    files.iter().filter(|path| path.is_file()).find_map(|path| {
        let Unpacked { bytes, format, .. } = Unpacked::read(path).ok()?;
        if format?.layout().is_some() {
            return Some(Layout::has_computed_keys(&bytes));
        }
        let session = (format? == Format::Session).then(|| Session::read(&bytes).ok())?;
        let session = session.filter(|session| !session.book.is_empty())?;
        let keys = Keys::computed();
        Some(session.evidence().keys.iter().any(|(position, key)| keys.key(position) == *key))
    })
}

/// The book itself if it is a session, and otherwise the session beside it.
fn session_of(book: &Path) -> PathBuf {
    if matches!(Format::of(book), Ok(Format::Session)) && book.exists() {
        return book.to_owned();
    }
    book.with_file_name(Format::Session.info().file_name)
}

/// The table of the folder of `book`, if it tells one. Computed keys have none to lend.
fn table_beside(book: &Path) -> Result<Option<Option<Table>>> {
    if let Some(note) = KeysNote::beside(book)? {
        return Ok(Some(note.keys.table.clone().filter(|_| !note.keys.is_computed())));
    }
    let path = book.with_file_name(TABLE_HEADER);
    if path.exists() {
        tracing::info!("using the table in {}", path.display());
    }
    table_in(&path)
}

fn table_in(path: &Path) -> Result<Option<Option<Table>>> {
    path.exists().then(|| read_table(path)).transpose()
}

/// A settings file puts its own folder before a word that stands for a table.
fn is_word(path: &Path, word: &str) -> bool {
    path.ends_with(word) && !path.is_file()
}

/// The table in a header, or `None` for the built-in numbers and the header that Tabiya writes.
fn read_table(path: &Path) -> Result<Option<Table>> {
    if is_word(path, POLYGLOT_TABLE) {
        return Ok(None);
    }
    let bytes = files::read(path)?;
    let source = text::decode(&bytes);
    if source.lines().eq(Table::polyglot_header().lines()) {
        return Ok(None);
    }
    Table::parse(&source).map(Some).map_err(|cause| Error::invalid(cause).at(path.display()))
}
