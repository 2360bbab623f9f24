//! A [`Session`] as a book file.

use super::{Codec, Document, KeyKind};
use crate::book::{BookError, Session};

pub(super) const CODEC: Codec = Codec {
    label: "Session",
    endings: &["json"],
    file_name: "book_session.json",
    keys: Some(KeyKind::Device),
    has_positions: true,
    read,
    write: Some(|book, keys| {
        let records = book.device_records(keys);
        Ok(records.written(Session::of(book, &records).write()))
    }),
};

fn read(bytes: &[u8]) -> Result<Document, BookError> {
    let session = Session::read(bytes)?;
    Ok(Document { book: session.to_book(), session: Some(session), ..Document::default() })
}
