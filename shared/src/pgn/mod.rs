//! Portable Game Notation, as people and programs really write it.
//!
//! One lexer serves two readers. [`Collection`] keeps variations and comments, and names the games
//! that it skips; [`GameCutter`] feeds it a long text game by game. [`GameStream`] keeps the
//! opening of each main line, and counts those that it skips.

mod clock;
mod cutter;
mod extent;
mod game;
mod players;
mod report;
mod sniff;
mod stream;
mod tags;
#[cfg(test)]
mod tests;
mod tree;
mod tree_reader;
mod tree_writer;

pub use cutter::{GameCutter, GameText};
pub use game::{Ending, Selection};
pub use players::{Player, players};
pub use report::{ParsedGames, Skip, SkippedGame};
pub use sniff::is_pgn;
pub use stream::{GameStream, Slice, SliceReader};
pub use tree::{Node, NodeId, Tree};
pub use tree_reader::{Collection, Part, Skipped};

/// The most bytes that one game may take in a [`GameStream`].
pub const MAX_GAME_BYTES: usize = 1 << 20;

/// How deep variations may nest.
pub const MAX_NESTING: usize = 256;
