//! Games that people played, and what they add up to.

mod counts;
mod filter;
pub mod openings;

pub use counts::{Counts, FOLDS, Folded, GameCounts, MoveCounts, Tally};
pub use filter::{Filter, FilterError, Month, RatingBand, Speed};
