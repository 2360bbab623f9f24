//! Why a book cannot be read or written.

use super::MAX_ENTRIES;
use crate::{error_enum, message::Message};

error_enum! {
    /// A file that is no book, or a book that a format cannot hold.
    #[derive(Debug)]
    pub enum BookError {
        UnknownFormat { endings: String, last: String } =
            ("book-unknown-format", "the format goes by the extension: {endings} or {last}"),
        ReadOnly { format: &'static str } =
            ("book-read-only", "{format} books can be read but not written; choose another format"),
        Malformed { cause: Message } = ("book-malformed", "{cause}"),
        TooManyEntries { limit: usize } =
            ("book-too-many-entries", "it is over the limit of {limit} entries"),
        TooLargeToPack = (
            "book-too-large-to-pack",
            "the book is over the packed format's limit of 4 MiB; use the array format"
        ),
    }
}

impl BookError {
    /// Whether the book is sound, but too large.
    pub fn is_over_limit(&self) -> bool {
        matches!(self, BookError::TooManyEntries { .. } | BookError::TooLargeToPack)
    }
}

impl From<Message> for BookError {
    fn from(cause: Message) -> BookError {
        BookError::Malformed { cause }
    }
}

pub(super) fn check_count(entries: usize) -> Result<(), BookError> {
    if entries > MAX_ENTRIES {
        return Err(BookError::TooManyEntries { limit: MAX_ENTRIES });
    }
    Ok(())
}
