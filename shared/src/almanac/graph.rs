//! An almanac's graph: positions joined by moves, with their games. It holds no boards, and is
//! flat, so that a million positions take a few allocations and its bytes can go to a worker.

use std::ops::Range;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::sample::{Sample, Samples};
use crate::{
    packed_move::PackedMove,
    solver::{Dag, FREE, Lists},
};

/// The most positions that cross-validation looks at, unless the pins need more.
pub(super) const MAX_TRIAL_POSITIONS: usize = 50_000;
/// No position has so many moves.
pub(super) const NO_PIN: u8 = u8::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    /// A move may be advised only if so many games played it.
    pub min_games: u64,
    /// Where games begin; each is as likely as the others.
    pub roots: Vec<u32>,
    /// Likeliest first.
    pub nodes: Vec<Node>,
    /// In the order of their nodes.
    pub edges: Vec<Edge>,
    /// The games of each fold, for only the first nodes and edges: those that may be cross-validated.
    pub node_folds: Vec<Samples>,
    pub edge_folds: Vec<Samples>,
}

#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Node {
    pub games: Sample,
    /// The variance of one game's result.
    pub variance: f64,
    pub first_edge: u32,
    pub edge_count: u16,
    /// The place of its pin among its edges, or [`NO_PIN`].
    pub pin: u8,
    pub ours: bool,
}

#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Edge {
    pub games: Sample,
    /// The node that it leads to, or [`NOWHERE`](crate::solver::NOWHERE).
    pub to: u32,
    pub play: PackedMove,
    pub banned: bool,
    /// Whether it is on a line that is followed however rare it is.
    pub guided: bool,
}

impl Node {
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }
}

impl Graph {
    /// The number of the edge at `place` among those of `node`.
    pub fn edge(&self, node: usize, place: usize) -> usize {
        self.nodes[node].first_edge as usize + place
    }

    /// Adds the nodes of `more`, whose edges lead nowhere yet.
    pub fn append(&mut self, more: Graph) {
        let shift = self.edges.len() as u32;
        let shifted = |node: Node| Node { first_edge: node.first_edge + shift, ..node };
        self.nodes.extend(more.nodes.into_iter().map(shifted));
        self.edges.extend(more.edges);
        self.node_folds.extend(more.node_folds);
        self.edge_folds.extend(more.edge_folds);
    }

    /// The solver's states and links, as yet with no numbers on them.
    pub fn unfold(&self) -> Dag {
        let (mut targets, mut pins) = (Lists::new(), Vec::new());
        for node in &self.nodes {
            targets.push(self.edges[node.edges()].iter().map(|edge| edge.to));
            pins.push(if node.pin == NO_PIN { FREE } else { node.pin.into() });
        }
        let weight = 1.0 / self.roots.len() as f64;
        let roots: Vec<_> = self.roots.iter().map(|&root| (root as usize, weight)).collect();
        Dag::unfold(&targets, &roots, &pins)
    }
}
