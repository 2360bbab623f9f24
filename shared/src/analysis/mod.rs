//! What is asked of an engine, and what it answers.

mod possible;

use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use crate::packed_move::PackedMove;

/// Hundredths of a pawn, on the engine's own scale.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Centipawns(pub i32);

/// An engine's score, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Eval {
    /// An advantage.
    Cp(Centipawns),
    /// Mate in so many moves; not positive when the side to move is the one mated.
    Mate(i32),
}

impl Eval {
    /// One scale for both kinds, on which a mate outranks any advantage and a nearer mate a later.
    pub fn centipawns(self) -> Centipawns {
        Centipawns(match self {
            Eval::Cp(cp) => cp.0.clamp(-9_000, 9_000),
            Eval::Mate(moves @ 1..) => 10_000 - moves.min(999),
            Eval::Mate(moves) => -10_000 - moves.max(-999),
        })
    }
}

/// The inverse of [`Eval::centipawns`].
impl From<Centipawns> for Eval {
    fn from(cp: Centipawns) -> Eval {
        match cp.0 {
            9_001.. => Eval::Mate(10_000 - cp.0),
            ..-9_000 => Eval::Mate(-10_000 - cp.0),
            _ => Eval::Cp(cp),
        }
    }
}

/// As UCI spells it.
impl std::fmt::Display for Eval {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Eval::Cp(cp) => write!(f, "cp {}", cp.0),
            Eval::Mate(moves) => write!(f, "mate {moves}"),
        }
    }
}

/// What a move that scores `played` loses against the `best` of its position. Two searches can
/// disagree, so a move may outscore the best; it then loses nothing.
pub fn centipawn_loss(best: Eval, played: Eval) -> Centipawns {
    Centipawns((best.centipawns().0 - played.centipawns().0).max(0))
}

/// Where a search stops. Time is not among the limits, as it would make results vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// After so many nodes.
    Nodes(u64),
    /// After so many plies.
    Depth(u32),
}

impl Effort {
    /// The nodes that it takes, which for a depth is a rough guess.
    pub fn work(self) -> u64 {
        match self {
            Effort::Nodes(nodes) => nodes,
            Effort::Depth(depth) => 50 << (depth.min(40) * 4 / 5),
        }
    }

    /// The effort with its nodes doubled `times` times, or with that many more plies.
    pub fn doubled(self, times: u8) -> Effort {
        match self {
            Effort::Nodes(nodes) => {
                Effort::Nodes(nodes.saturating_mul(2_u64.saturating_pow(times.into())))
            }
            Effort::Depth(depth) => Effort::Depth(depth.saturating_add(times.into())),
        }
    }
}

/// One search. With the engine, it is all that the result depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// The position; its move counters are ignored.
    pub position: Chess,
    pub effort: Effort,
    /// How many of the best moves to score (MultiPV).
    pub lines: u32,
    /// The moves to choose among, or all if empty. Their order does not matter.
    pub only: Vec<PackedMove>,
}

/// A move, its exact score, and the play that the engine expects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variation {
    /// The score of the first move, for the side that plays it.
    pub eval: Eval,
    /// At least one move, each legal after those before it.
    pub moves: Vec<PackedMove>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analysis {
    /// The last depth at which every line had an exact score.
    pub depth: u32,
    /// Nodes searched in all.
    pub nodes: u64,
    /// Best first. Empty for mate or stalemate on the board.
    pub variations: Vec<Variation>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_outscores_the_best_loses_nothing() {
        let [best, played] = [35, -20].map(|cp| Eval::Cp(Centipawns(cp)));
        assert_eq!(centipawn_loss(best, played), Centipawns(55));
        assert_eq!(centipawn_loss(played, best), Centipawns(0));
    }
}
