//! Particular opponents, whose games count for more in a book or an almanac than the store's.

mod blend;
mod game_file;
mod games;
mod trial;
mod weighing;

pub use blend::Blend;
pub use game_file::read_rows;
pub use games::Focus;
pub use trial::FocusReport;
