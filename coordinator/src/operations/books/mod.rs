//! Books as files on disk.

mod firmware;
mod footprint;
mod gap;
mod keys;
pub(crate) mod merge;
mod name;
mod naming;
mod open;
mod render;
mod stranded;
pub(crate) mod trim;
mod write;

pub(crate) use firmware::named_source;
pub(crate) use footprint::Footprint;
pub use gap::ReportedGap;
pub(crate) use keys::KeyHints;
pub use name::BookName;
pub(crate) use naming::name_of;
pub use open::{Opened, load, read_roots};
pub(crate) use open::{parse, pgn_lines, starts};
pub use render::Files;
pub(crate) use render::render_named;
pub(crate) use stranded::Reachable;
use tabiya_shared::book::BookError;
pub use write::{write_file, write_files};

use crate::error::{Error, Kind};

impl From<BookError> for Error {
    fn from(cause: BookError) -> Error {
        if cause.is_over_limit() { Kind::Limit } else { Kind::Invalid }.error(cause)
    }
}
