//! Games that people played, and what they add up to.
//!
//! Each game is kept as a [`GameRow`]. An [`Index`] sorts a batch of them and finds the games that
//! reach any position, so counts are exact and a position that occurs once costs four bytes at
//! most.

mod admission;
mod counts;
mod filter;
mod index;
mod meta;
pub mod openings;
mod row;

pub use admission::{Admitted, admit};
pub use counts::{Counts, FOLDS, Folded, GameCounts, HELD_OUT_FOLD, MoveCounts, Split, Tally};
pub use filter::{Filter, Month, RatingBand, Speed};
pub use index::{Counting, GuideBuilder, Header as IndexHeader, Index};
pub use meta::GameMeta;
pub use row::{GameId, GameRow, GameRows, SourceId};
