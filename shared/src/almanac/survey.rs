//! The positions that an almanac looks at, likeliest first, with their games.

use shakmaty::{Chess, Color, Move};

use super::graph::{Graph, NO_PIN};
use crate::{line::Line, preferences::Rules};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Where games begin, and the colour that we have in them. All weigh the same.
    pub roots: Vec<(Line, Color)>,
    /// A move is followed only if so many games played it.
    pub min_games: u64,
    /// The most positions to look at.
    pub max_positions: usize,
    /// Whether scores are taken relative to what the ratings predict.
    pub relative: bool,
    /// Pins and bans. Only the first pin of a position counts.
    pub rules: Rules,
    /// Lines to follow however rare they are, such as those of the pins.
    pub guides: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub(super) scope: Scope,
    pub(super) graph: Graph,
    /// The position of each node.
    pub positions: Vec<Chess>,
    /// How many of the first nodes hold the roots and the guides.
    pub(super) required: usize,
    /// Whether the limit on positions left any out.
    pub truncated: bool,
}

impl Survey {
    /// How many games reach the roots.
    pub fn games(&self) -> u64 {
        self.graph
            .roots
            .iter()
            .map(|&root| self.graph.nodes[root as usize].games.games as u64)
            .sum()
    }

    /// How many pinned moves it came upon.
    pub fn pins(&self) -> usize {
        self.graph.nodes.iter().filter(|node| node.pin != NO_PIN).count()
    }

    /// The move at `place` among the edges of `node`.
    pub(super) fn play(&self, node: usize, place: usize) -> Move {
        let play = self.graph.edges[self.graph.edge(node, place)].play;
        play.to_move(&self.positions[node]).expect("the move was legal when it was counted")
    }
}
