//! What a book or an almanac is prepared for: openings by name, and particular opponents.

mod blend;
mod focus;
mod game_file;
mod names;
mod openings;
mod trial;
mod weighing;

pub(crate) use blend::Blend;
pub use focus::Focus;
pub(crate) use game_file::read_rows;
pub(crate) use names::Names;
pub(crate) use openings::{Openings, check_names};
pub use trial::FocusReport;
