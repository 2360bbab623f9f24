//! Books as files on disk.

mod firmware;
mod footprint;
mod gap;
mod keys;
pub mod merge;
mod name;
mod note;
mod open;
mod render;
pub mod trim;
mod write;

pub use firmware::named_source;
pub use footprint::Footprint;
pub use gap::ReportedGap;
pub use keys::KeyHints;
pub use name::BookName;
pub use note::{KEYS_NOTE, name_of};
pub use open::{Opened, load, parse, pgn_lines, read_roots, starts};
pub use render::{Files, render};
use tabiya_shared::book::BookError;
pub use write::{write_file, write_files};

use crate::error::{Error, Kind};

impl From<BookError> for Error {
    fn from(cause: BookError) -> Error {
        let kind = if cause.is_over_limit() { Kind::Limit } else { Kind::Invalid };
        Error { kind, message: cause.into() }
    }
}
