//! A book file in any format.

use super::{Format, Layout, abk, array, epd, packed, pgn, polyglot};
use crate::{
    book::{Book, BookError, Roots, Session, Written, error::check_count},
    keys::Keys,
    message,
    pgn::Skipped,
};

/// A book with what else its file said.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The format that it turned out to have.
    pub format: Format,
    /// The entries, in the file's order.
    pub book: Book,
    /// A session's own rows.
    pub session: Option<Session>,
    /// A C array's `debut_book_size`.
    pub(in crate::book) declared_size: Option<u64>,
    pub(super) skipped: Vec<Skipped>,
}

impl Document {
    /// Reads a file, and finds its entries' positions by playing it from the start and `roots`.
    pub fn read(
        format: Format,
        bytes: &[u8],
        keys: &Keys,
        roots: &Roots,
    ) -> Result<Self, BookError> {
        let mut document = Document::parse(format, bytes)?;
        document.locate(keys, roots);
        Ok(document)
    }

    /// Finds the entries' positions by playing the book from the start and `roots`.
    pub fn locate(&mut self, keys: &Keys, roots: &Roots) {
        self.book.roots.join(roots.clone());
        self.book.recover(keys);
    }

    /// Reads only what the file says, which is enough to probe it.
    pub fn parse(format: Format, bytes: &[u8]) -> Result<Document, BookError> {
        if bytes.trim_ascii().is_empty() {
            return Err(message!("book-file-empty").into());
        }
        // The content of C source tells its layout, whatever its name.
        let format = format.layout().map_or(format, |_| Layout::of_source(bytes).into());
        let of_entries = |entries| Document::from(Book { entries, ..Book::default() });
        let in_part = |(book, skipped)| Document { book, skipped, ..Document::default() };
        let document = match format {
            Format::Array => {
                let (book, declared_size) = array::read(bytes)?;
                Document { declared_size, ..book.into() }
            }
            Format::Packed => of_entries(packed::read(bytes)?),
            Format::Session => {
                let session = Session::read(bytes)?;
                Document { book: session.to_book(), session: Some(session), ..Document::default() }
            }
            Format::Polyglot => of_entries(polyglot::read(bytes)?),
            Format::Pgn => in_part(pgn::read(bytes)?),
            Format::Epd => in_part(epd::read(bytes)?),
            Format::Abk => abk::read(bytes)?.into(),
        };
        check_count(document.book.entries.len())?;
        Ok(Document { format, ..document })
    }

    /// The parts of a PGN or EPD file that could not be read, which the user should be told of.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// As [`Book::write`], but a session that is written as a session keeps its own rows.
    pub fn write(&self, format: Format, keys: &Keys) -> Result<Written, BookError> {
        let Some(session) = self.session.as_ref().filter(|_| format == Format::Session) else {
            return self.book.write(format, keys);
        };
        let bytes = session.write().into_bytes();
        Ok(Written { bytes, entries: session.book.len(), ..Written::default() })
    }
}

/// A book with no file counts as a session, which may be in any order.
impl From<Book> for Document {
    fn from(book: Book) -> Document {
        Document { book, ..Document::default() }
    }
}
