//! A book file in any format.

use super::{
    Book, BookError, Format, Layout, MAX_ENTRIES, Roots, Session, Written, epd, pgn, polyglot,
};
use crate::{
    keys::Keys,
    pgn::{Collection, Skipped},
    text,
};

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
    skipped: Vec<Skipped>,
}

impl Document {
    /// Reads a file, and finds its entries' positions by playing it from the start and `roots`.
    pub fn read(
        format: Format,
        bytes: &[u8],
        keys: &Keys,
        roots: &Roots,
    ) -> Result<Document, BookError> {
        let mut document = Document::parse(format, bytes)?;
        document.locate(keys, roots);
        Ok(document)
    }

    /// Finds the entries' positions by playing the book from the start and `roots`.
    pub fn locate(&mut self, keys: &Keys, roots: &Roots) {
        let book = &mut self.book;
        book.roots.join(roots.clone());
        book.recover(keys);
    }

    /// Reads only what the file says, which is enough to probe it.
    pub fn parse(format: Format, bytes: &[u8]) -> Result<Document, BookError> {
        if bytes.trim_ascii().is_empty() {
            return Err(BookError::malformed("the file is empty"));
        }
        let mut document = Document {
            format,
            book: Book::default(),
            session: None,
            declared_size: None,
            skipped: Vec::new(),
        };
        match format {
            Format::Session => document = Session::read(bytes)?.into(),
            Format::Polyglot => document.book.entries = polyglot::read(bytes)?,
            Format::Pgn => {
                let games = Collection::read(bytes).map_err(BookError::malformed)?;
                if games.trees.is_empty() {
                    return Err(BookError::malformed("the file holds no game in PGN"));
                }
                (document.book, document.skipped) = (pgn::read(&games.trees)?, games.skipped);
            }
            Format::Epd => document.book = epd::read(bytes)?,
            _ => {
                let (layout, (entries, size)) = Layout::read(&text::decode(bytes))?;
                (document.format, document.declared_size) = (layout.into(), size);
                document.book.entries = entries;
            }
        }
        if document.book.entries.len() > MAX_ENTRIES {
            return Err(BookError::TooManyEntries);
        }
        Ok(document)
    }

    /// The games of a PGN file that could not be read, which the user should be told of.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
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
            skipped: Vec::new(),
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
            Format::Session => self
                .device_records(keys)
                .written(|all| Ok(Session::of(self, all).write().into()))?,
            Format::Polyglot => {
                self.polyglot_records().written(|all| Ok(polyglot::write(&all.rows)))?
            }
            Format::Pgn => text(pgn::write(self)),
            Format::Epd => text(epd::write(self)),
            _ => format.layout().expect("the other formats are C source").write(self, keys)?,
        })
    }

    /// The book as the rows of a session.
    pub fn to_session(&self, keys: &Keys) -> Session {
        Session::of(self, &self.device_records(keys))
    }
}
