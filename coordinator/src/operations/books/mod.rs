//! Books as files on disk.

mod batch;
mod edits;
mod firmware;
mod folder;
mod gap;
mod hints;
mod keys;
pub mod merge;
mod name;
mod note;
mod open;
mod platform;
mod render;
pub mod trim;

pub use edits::{EditChoice, Edits, UsedEdits, located};
pub use firmware::{TABLE_HEADER, book_source};
pub use folder::{
    Folder, Relation, identity, own_files, write_another_book, write_file, write_files,
};
pub use gap::ReportedGap;
pub use hints::{KeyHints, Preset, SchemeArgs};
pub use keys::has_keys;
pub use name::{BookName, source_name};
pub use note::{KEYS_NOTE, RECIPE, name_of, platform_of, recipe_path};
pub use open::{Opened, load, parse, pgn_lines, read_roots, starts};
pub use platform::{Footprint, Platform};
pub use render::{Files, render};
use tabiya_shared::book::BookError;

use crate::error::{Error, Kind};

impl From<BookError> for Error {
    fn from(cause: BookError) -> Error {
        let kind = if cause.is_over_limit() { Kind::Limit } else { Kind::Invalid };
        Error { kind, message: cause.into() }
    }
}
