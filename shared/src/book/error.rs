//! Why a book cannot be read or written.

use super::MAX_ENTRIES;
use crate::{error_enum, message::Message};

error_enum! {
    /// A file that is no book, or a book that a format cannot hold.
    #[derive(Debug)]
    pub enum BookError {
        UnknownFormat { endings: String, last: String } = "book-unknown-format",
        ReadOnly { format: &'static str } = "book-read-only",
        Malformed { cause: Message } = "book-malformed",
        TooManyEntries { limit: usize } = "book-too-many-entries",
        TooLargeToPack = "book-too-large-to-pack",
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
