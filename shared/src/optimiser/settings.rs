//! What is wanted of a book.

use shakmaty::Chess;

use crate::{
    analysis::{Centipawns, Effort},
    side::Side,
};

/// The default worth of a book move in itself: a tenth of a point in a hundred games, for the
/// thinking that it saves.
pub const BONUS: f64 = 0.001;
/// No search has its nodes doubled more often.
pub const TOP_LEVEL: u8 = 4;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Whom it plays.
    pub side: Side,
    /// Where games begin; each is as likely as the others.
    pub roots: Vec<Chess>,
    /// The shortest search that checks an entry, which is level 0. Each level doubles the nodes.
    pub effort: Effort,
    /// The most that a move may lose against the engine's best.
    pub threshold: Centipawns,
    /// The most that the book's moves may lose together on one line, less what the opponent has
    /// given back.
    pub line_bound: Centipawns,
    /// The score that playing a move from the book is worth in itself.
    pub bonus: f64,
    /// About the part of the book's gain to give up for second moves.
    pub variety: f64,
    /// What the device loses in a typical move, and so what an entry spares it.
    pub device_loss: f32,
    /// Whether there is a device to ask for its own moves.
    pub has_device: bool,
    /// Whether there is a network to ask for people's moves.
    pub has_network: bool,
    /// How many threads expand positions. The book is the same with any number.
    pub threads: usize,
}

impl Settings {
    /// The nodes of a search of `level`.
    pub fn nodes_at(&self, level: i8) -> f32 {
        self.effort.work() as f32 * (1 << (level + 8)) as f32 / 256.0
    }
}
