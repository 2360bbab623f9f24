//! Books as files on disk.

mod firmware;
mod gap;
mod keys;
mod open;
mod render;
mod write;

pub use gap::ReportedGap;
pub(crate) use keys::KeyHints;
pub use open::{Opened, load, read_roots};
pub(crate) use open::{parse, pgn_lines, starts};
pub use render::{Files, render};
use tabiya_shared::book::BookError;
pub use write::{write_file, write_files};

use crate::error::{Error, Kind};

impl From<BookError> for Error {
    fn from(cause: BookError) -> Error {
        if cause.is_over_limit() { Kind::Limit } else { Kind::Invalid }.error(cause)
    }
}
