//! Why a book cannot be read or written.

use std::fmt::Display;

use super::MAX_ENTRIES;
use crate::c_source::SourceError;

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
    /// Whether the book is sound, but too large.
    pub fn is_over_limit(&self) -> bool {
        matches!(self, BookError::TooManyEntries | BookError::TooLargeToPack)
    }

    pub(super) fn malformed(cause: impl Display) -> BookError {
        BookError::Malformed(cause.to_string())
    }
}

impl From<SourceError> for BookError {
    fn from(cause: SourceError) -> BookError {
        BookError::malformed(cause)
    }
}
