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
pub(crate) use footprint::Footprint;
pub use gap::ReportedGap;
pub(crate) use keys::KeyHints;
pub use name::BookName;
pub use note::{KEYS_NOTE, name_of};
pub use open::{Opened, load, parse, pgn_lines, read_roots, starts};
pub use render::{Files, render, render as render_named}; // SHIM: replace `render_named` by `render`.
use tabiya_shared::book::BookError;
pub use tabiya_shared::book::Reachable; // SHIM: import it from there.
pub use write::{write_file, write_files};

use crate::error::{Error, Kind};

impl From<BookError> for Error {
    fn from(cause: BookError) -> Error {
        let kind = if cause.is_over_limit() { Kind::Limit } else { Kind::Invalid };
        Error { kind, message: cause.into() }
    }
}
