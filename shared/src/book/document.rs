//! A book file in any format.

use std::{fmt::Display, path::Path};

use serde::{Deserialize, Serialize};

use super::{Book, MAX_ENTRIES, Session, array, epd, packed, pgn, polyglot};
use crate::{
    c_source::{self, SourceError},
    keys::Keys,
    line::Line,
    text,
};

/// A kind of book file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// C source with 8-byte rows.
    Array,
    /// C source with a packed bit stream.
    Packed,
    /// The Python editor's JSON.
    Session,
    /// Polyglot's binary format.
    Polyglot,
    /// PGN with variations.
    Pgn,
    /// EPD with `bm` operations.
    Epd,
}

/// A file that is no book, or a book that a format cannot hold.
#[derive(Debug, thiserror::Error)]
pub enum BookError {
    /// The file's name tells no format.
    #[error("the format goes by the extension: .c, .json, .bin, .pgn or .epd")]
    UnknownFormat,
    /// The file breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// It has more than [`MAX_ENTRIES`].
    #[error("it is over the limit of {MAX_ENTRIES} entries")]
    TooManyEntries,
    /// It would take more than 4 MiB packed.
    #[error("the book is over the packed format's limit of 4 MiB; use the array format")]
    TooLargeToPack,
}

impl BookError {
    pub(super) fn malformed(cause: impl Display) -> BookError {
        BookError::Malformed(cause.to_string())
    }
}

impl From<SourceError> for BookError {
    fn from(cause: SourceError) -> BookError {
        BookError::malformed(cause)
    }
}

impl Format {
    /// The format of a file so named. C source is packed if its name ends in `packed`; on
    /// reading, its content decides.
    pub fn of(path: &Path) -> Result<Format, BookError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "c" | "h" | "cpp")) if stem.ends_with("packed") => Ok(Format::Packed),
            Some((_, "c" | "h" | "cpp")) => Ok(Format::Array),
            Some((_, "json")) => Ok(Format::Session),
            Some((_, "bin")) => Ok(Format::Polyglot),
            Some((_, "pgn")) => Ok(Format::Pgn),
            Some((_, "epd" | "fen")) => Ok(Format::Epd),
            _ => Err(BookError::UnknownFormat),
        }
    }

    /// Whether it holds the device's 32-bit keys.
    pub fn has_device_keys(self) -> bool {
        matches!(self, Format::Array | Format::Packed | Format::Session)
    }
}

/// A book with what else its file said.
#[derive(Clone, Debug)]
pub struct Document {
    /// The format that it turned out to have.
    pub format: Format,
    /// The entries, in the file's order.
    pub book: Book,
    /// A session's own rows.
    pub session: Option<Session>,
    /// A C array's `debut_book_size`.
    pub(super) declared_size: Option<u64>,
}

/// The content of a file, and what did not get into it.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The file.
    pub bytes: Vec<u8>,
    /// The entries in it.
    pub entries: usize,
    /// Entries that this format cannot hold: their position is unknown, or their move illegal.
    pub unplaced: usize,
    /// Entries left out because another position has their 32-bit key.
    pub collided: usize,
}

impl Document {
    /// Reads a file, and finds its entries' positions by playing it from the start and `roots`.
    pub fn read(
        format: Format,
        bytes: &[u8],
        keys: &Keys,
        roots: &[Line],
    ) -> Result<Document, BookError> {
        let mut document = Document::parse(format, bytes)?;
        let book = &mut document.book;
        let mut known: rustc_hash::FxHashSet<_> = book.roots.iter().map(Line::end).collect();
        book.roots.extend(roots.iter().filter(|root| known.insert(root.end())).cloned());
        book.recover(keys);
        Ok(document)
    }

    /// Reads only what the file says, which is enough to probe it.
    pub fn parse(format: Format, bytes: &[u8]) -> Result<Document, BookError> {
        if bytes.trim_ascii().is_empty() {
            return Err(BookError::malformed("the file is empty"));
        }
        let mut document =
            Document { format, book: Book::default(), session: None, declared_size: None };
        match format {
            Format::Array | Format::Packed => document.read_c(&text::decode(bytes))?,
            Format::Session => document = Session::read(bytes)?.into(),
            Format::Polyglot => document.book.entries = polyglot::read(bytes)?,
            Format::Pgn => document.book = pgn::read(bytes)?,
            Format::Epd => document.book = epd::read(bytes)?,
        }
        if document.book.entries.len() > MAX_ENTRIES {
            return Err(BookError::TooManyEntries);
        }
        Ok(document)
    }

    fn read_c(&mut self, source: &str) -> Result<(), BookError> {
        let tokens = c_source::tokens(source)?;
        let definitions = c_source::definitions(&tokens);
        if let Some(array) = definitions.iter().find(|definition| definition.name == packed::SYMBOL)
        {
            let bytes = c_source::numbers(array.value)
                .into_iter()
                .map(u8::try_from)
                .collect::<Result<_, _>>();
            let bytes = bytes
                .map_err(|_| BookError::malformed("its packed array holds more than bytes"))?;
            (self.format, self.book.entries) = (Format::Packed, packed::decode(bytes)?);
        } else {
            self.format = Format::Array;
            (self.book.entries, self.declared_size) = array::read(&definitions)?;
        }
        Ok(())
    }

    /// As [`Book::write`], but a session that is written as a session keeps its own rows.
    pub fn write(&self, format: Format, keys: &Keys) -> Result<Written, BookError> {
        match &self.session {
            Some(session) if format == Format::Session => Ok(Written {
                bytes: session.write().into_bytes(),
                entries: session.book.len(),
                ..Written::default()
            }),
            _ => self.book.write(format, keys),
        }
    }
}

/// Entries with no line stay without a position until [`Book::recover`] is called.
impl From<Session> for Document {
    fn from(session: Session) -> Document {
        Document {
            format: Format::Session,
            book: session.to_book(),
            session: Some(session),
            declared_size: None,
        }
    }
}

impl Book {
    /// The book in `format`. Keys that came from a file are kept where the format has their kind,
    /// so entries of unknown position survive; other keys are computed.
    pub fn write(&self, format: Format, keys: &Keys) -> Result<Written, BookError> {
        let text = |(text, entries): (String, usize)| Written {
            bytes: text.into_bytes(),
            entries,
            unplaced: self.entries.len() - entries,
            collided: 0,
        };
        Ok(match format {
            Format::Array => {
                self.device_records(keys).written(|all| Ok(array::write(&all.rows).into()))?
            }
            Format::Packed => self
                .device_records(keys)
                .written(|all| Ok(packed::source(&packed::encode(&all.rows)?).into()))?,
            Format::Session => self
                .device_records(keys)
                .written(|all| Ok(Session::of(self, all).write().into()))?,
            Format::Polyglot => {
                self.polyglot_records().written(|all| Ok(polyglot::write(&all.rows)))?
            }
            Format::Pgn => text(pgn::write(self)),
            Format::Epd => text(epd::write(self)),
        })
    }

    /// The book as the rows of a session.
    pub fn to_session(&self, keys: &Keys) -> Session {
        Session::of(self, &self.device_records(keys))
    }
}

impl Written {
    /// What the file lacks and why, to follow its name in a sentence.
    pub fn loss(&self) -> Option<String> {
        let causes = [
            (
                self.unplaced,
                "whose position is unknown or move illegal, which its format cannot hold",
            ),
            (self.collided, "whose 32-bit key an earlier position has"),
        ];
        let causes = causes.iter().filter(|(count, _)| *count > 0);
        let causes: Vec<_> = causes.map(|(count, cause)| format!("{count} {cause}")).collect();
        (!causes.is_empty()).then(|| format!("lost entries: {}", causes.join("; ")))
    }
}
