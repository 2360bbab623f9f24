//! Games that people played, and what they add up to.
//!
//! Each game is kept as a [`GameRow`]. An [`Index`] sorts a batch of them and finds the games that
//! reach any position, so counts are exact and a position that occurs once costs four bytes at most.

mod counts;
mod digest;
mod filter;
mod index;
mod meta;
pub mod openings;

pub use counts::{Counts, FOLDS, Folded, GameCounts, MoveCounts, Tally};
pub use digest::{Digests, GameId, GameRow, SourceId};
pub use filter::{Filter, FilterError, Month, RatingBand, Speed};
pub use index::{Counting, GuideBuilder, Header as IndexHeader, Index, IndexError, count};
pub use meta::GameMeta;
