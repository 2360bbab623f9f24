//! What the optimiser knows of a position and of a move.
//!
//! A build has a hundred positions for each entry and goes over them hundreds of times, so its memory
//! and its time both follow their size. Single precision is far finer than any search's score.

use shakmaty::Move;

use super::{
    noise::{Disagreement, Gaussian, Score},
    worth,
};
use crate::{
    analysis::{Centipawns, Eval, Variation},
    position_graph,
};

pub type Node = position_graph::Node<PositionFacts, MoveFacts>;
pub type Edge = position_graph::Edge<MoveFacts>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    /// Its moves have not been listed.
    #[default]
    Unexpanded,
    /// The optimiser chooses.
    Ours,
    /// Ours, but the entries are settled and already paid for.
    Fixed,
    Theirs,
    /// The game is over.
    Over,
}

/// The number of one of a node's edges, or none, in a byte. No position has over 218 moves.
#[derive(Clone, Copy, Default)]
pub struct OptionalEdge(u8);

impl OptionalEdge {
    #[inline]
    pub fn get(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

impl From<Option<usize>> for OptionalEdge {
    fn from(edge: Option<usize>) -> OptionalEdge {
        OptionalEdge(edge.map_or(0, |edge| edge as u8 + 1))
    }
}

/// What the entries from a position on add to the expected result, less their price.
#[derive(Clone, Copy, Default)]
pub struct SubtreeValue {
    /// Its variance is as much as further searches could still settle.
    pub value: Gaussian,
    /// How many entries that takes.
    pub entries: f32,
}

/// Scores are for the device, whoever is to move. The fields that a node's parents read stand
/// together at the start, so that they share a line of the cache.
#[derive(Default)]
#[repr(C)]
pub struct PositionFacts {
    /// How often games would come here, if our moves all led this way.
    pub max_reach: f32,
    /// How often they do, over the books that might still turn out best.
    pub reach: f32,
    pub subtree_value: SubtreeValue,
    /// By the searches of the positions before it, its own searches and the ones below.
    pub score: Score,
    pub disagreement: Disagreement,
    /// That score, shrunk toward what the way here led one to expect.
    pub believed: Gaussian,
    pub turn: Turn,
    /// How many of the exploring searches it has had.
    pub stage: u8,
    /// The edge of its entry in the book that the solver last chose.
    pub chosen: OptionalEdge,
    /// The edge of the device's own move.
    pub own: OptionalEdge,
    /// The expected result at the believed score.
    pub result: f32,

    /// The centipawns that the book has given away on the way here, and not been given back.
    pub conceded: f32,
    /// The node and edge of the likeliest way here.
    pub way: Option<(u32, u8)>,
    pub ply: u32,
    /// What a book move here is worth, as a part of the bonus.
    pub support: f32,
    /// By the searches of the positions before it alone.
    pub seen: Score,
    pub seen_disagreement: Disagreement,
    /// The score and nodes of the longest search for the best move.
    pub longest: Option<(Eval, f32)>,
    /// No move that lacks a score loses less.
    pub least_unscored_loss: f32,
    /// The engine's move, by a search here or by the line of a search just before.
    pub best: Option<Move>,
    /// Whether the device was asked for its move.
    pub is_asked: bool,
}

#[derive(Default)]
pub struct MoveFacts {
    pub share: f32,
    /// What it tends to lose if it is not the best, from that share.
    pub usual_loss: f32,
    /// The part of the share that games bear out.
    pub observed_share: f32,
    /// The chance that games take it: by the share, by an entry or by the device's own choice.
    pub taken: f32,
    /// What the device's games say that it adds, beyond what the engine does.
    pub correction: f32,
    /// It is banned, goes back to an earlier ply, or would concede too much on some line.
    pub is_barred: bool,
    /// For a move of ours, its longest search.
    pub searched: Option<Box<Searched>>,
}

/// A move's score beside the best move's.
pub struct Searched {
    pub line: Variation,
    pub loss: Centipawns,
    pub nodes: f32,
}

impl MoveFacts {
    pub fn with_share(share: f32) -> MoveFacts {
        MoveFacts { share, usual_loss: worth::usual_loss(share), ..MoveFacts::default() }
    }
}

impl Node {
    /// 1 where a higher score suits the side to move, and -1 where a lower one does.
    pub fn sign(&self) -> f32 {
        if self.is_ours() { 1.0 } else { -1.0 }
    }

    pub fn has_entry(&self) -> bool {
        self.turn == Turn::Fixed || self.chosen.get().is_some()
    }

    /// The edge for `play`, which is added if there is none.
    pub fn edge_for(&mut self, play: Move) -> usize {
        self.edge_of(play).unwrap_or_else(|| {
            self.edges.reserve_exact(1);
            self.edges.push(Edge::new(play, MoveFacts::with_share(0.0)));
            self.edges.len() - 1
        })
    }

    /// What `edge` is expected to lose for the side that plays it, before its score is looked at.
    #[inline]
    pub fn expected_loss(&self, edge: &Edge) -> Gaussian {
        let is_own = self.own.get().is_some_and(|own| self.edges[own].play == edge.play);
        let mean = match self.best {
            Some(best) if best == edge.play => 0.0,
            _ if edge.searched.is_some() || is_own => worth::DEVICE_LOSS.mean,
            Some(_) => edge.usual_loss,
            None => edge.usual_loss * (1.0 - edge.share),
        };
        let least = if edge.searched.is_none() { self.least_unscored_loss } else { 0.0 };
        // Losses vary by about as much as they come to, and a search's best move is not always so.
        Gaussian::new(mean.max(least), mean + worth::DEVICE_LOSS.mean / 2.0)
    }

    /// The score shrunk toward what was `expected`, and the expected result there.
    #[inline]
    pub fn belief(&self, expected: Gaussian) -> (Gaussian, f32) {
        let believed = expected.given(self.score);
        (believed, worth::result(believed.mean))
    }

    /// Settles this turn of ours on `moves`, in proportion to their weights.
    pub fn fix(&mut self, moves: &[(Move, u32)]) {
        let total: f32 = moves.iter().map(|&(_, weight)| weight as f32).sum();
        self.edges.iter_mut().for_each(|edge| edge.taken = 0.0);
        for &(play, weight) in moves {
            let edge = self.edge_for(play);
            self.edges[edge].taken = weight as f32 / total;
        }
        (self.turn, self.chosen) = (Turn::Fixed, None.into());
    }
}
