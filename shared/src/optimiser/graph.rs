//! The positions that might enter the book, and the moves between them.
//!
//! Every edge leads to a later ply, so no line can repeat a position and none is rewarded for it.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    agenda::Agenda,
    node::{Edge, Node, Way},
    noise::Score,
    settings::Settings,
};
use crate::{
    line::Line,
    packed_move::PackedMove,
    position::{self, PositionId, after},
};

pub struct Graph {
    pub settings: Settings,
    pub nodes: Vec<Node>,
    pub roots: Vec<usize>,
    /// For each side that the device may play, the node of each position.
    ids: [FxHashMap<PositionId, u32>; 2],
    /// The boards of the nodes that have no origin. A board is as large as a node.
    given: FxHashMap<usize, Chess>,
    /// The nodes whose children or searches have changed.
    pub stale_values: Agenda,
    /// The nodes whose parents have changed.
    pub stale_flows: Agenda,
}

impl Index<usize> for Graph {
    type Output = Node;

    fn index(&self, at: usize) -> &Node {
        &self.nodes[at]
    }
}

impl IndexMut<usize> for Graph {
    fn index_mut(&mut self, at: usize) -> &mut Node {
        &mut self.nodes[at]
    }
}

impl Graph {
    pub fn new(settings: Settings) -> Graph {
        let (roots, colors) = (settings.roots.clone(), settings.side.colors());
        let mut graph = Graph {
            settings,
            nodes: Vec::new(),
            roots: Vec::new(),
            ids: Default::default(),
            given: FxHashMap::default(),
            stale_values: Agenda::default(),
            stale_flows: Agenda::default(),
        };
        for &color in colors {
            for root in &roots {
                let at = graph.add(root, color);
                graph[at].beginning += 1.0 / (roots.len() * colors.len()) as f32;
            }
        }
        graph.roots = (0..graph.nodes.len()).collect();
        graph
    }

    pub fn find(&self, id: PositionId, side: Color) -> Option<usize> {
        self.ids[side as usize].get(&id).map(|&at| at as usize)
    }

    /// The node of a position, which need not be reached by any edge.
    pub fn add(&mut self, position: &Chess, side: Color) -> usize {
        self.find(PositionId::of(position), side).unwrap_or_else(|| {
            self.given.insert(self.nodes.len(), position.clone());
            self.insert(position, side, position::ply(position), None)
        })
    }

    fn insert(&mut self, position: &Chess, side: Color, ply: u32, origin: Option<Move>) -> usize {
        let (at, is_white, is_ours) = (self.nodes.len(), side.is_white(), position.turn() == side);
        self.ids[side as usize].insert(PositionId::of(position), at as u32);
        self.nodes.push(Node { is_white, is_ours, ply, origin, ..Node::default() });
        self.stale_flows.add(ply, at);
        at
    }

    /// The node that an edge leads to, which is made if it is new; or none if it is no later.
    pub fn link(&mut self, at: usize, edge: usize) -> Option<usize> {
        if self[at].edges[edge].child().is_none() {
            self.link_from(at, &self.position(at), edge, true);
        }
        self[at].edges[edge].child()
    }

    /// Joins an edge to the node of its position, if there is one or `may_add`.
    pub fn link_from(&mut self, at: usize, position: &Chess, edge: usize, may_add: bool) {
        let (side, ply, play) =
            (self[at].side(), self[at].ply, legal(position, &self[at].edges[edge]));
        let next = after(position, play);
        match self.find(PositionId::of(&next), side) {
            Some(child) if self[child].ply <= ply => self[at].edges[edge].is_barred = true,
            Some(child) => self.join(at, edge, child),
            None if may_add => {
                let child = self.insert(&next, side, ply + 1, Some(play));
                self.join(at, edge, child);
            }
            None => {}
        }
    }

    fn join(&mut self, at: usize, edge: usize, child: usize) {
        self[at].edges[edge].lead_to(child);
        self[child].ways.reserve_exact(1);
        self[child].ways.push(Way { parent: at as u32, edge: edge as u8 });
        self.stale_flows.add(self.nodes[child].ply, child);
        self.pass_on_search(at, edge);
    }

    /// Tells the node after an edge what the edge's search says of it.
    pub fn pass_on_search(&mut self, at: usize, edge: usize) {
        let edge = self[at].edges[edge];
        if let Some(child) = edge.child() {
            if !self[child].longest.is_known() && edge.reply != PackedMove::NONE {
                self[child].best = edge.reply;
            }
            self.revalue(child);
        }
    }

    /// Has a node and its ancestors valued again.
    pub fn revalue(&mut self, at: usize) {
        self.stale_values.add(self.nodes[at].ply, at);
    }

    pub fn revalue_all(&mut self) {
        (0..self.nodes.len()).for_each(|at| self.revalue(at));
    }

    pub fn follow(&self, way: Way) -> (&Node, &Edge) {
        let parent = &self[way.parent as usize];
        (parent, &parent.edges[usize::from(way.edge)])
    }

    /// The board of a node, by playing the moves that first led to it.
    pub fn position(&self, mut at: usize) -> Chess {
        let mut moves = Vec::with_capacity(32);
        while let Some(play) = self[at].origin {
            moves.push(play);
            at = self[at].ways[0].parent as usize;
        }
        let mut position = self.given[&at].clone();
        moves.into_iter().rev().for_each(|play| position.play_unchecked(play));
        position
    }

    /// The likeliest way from a root to a node.
    pub fn line(&self, mut at: usize) -> Line {
        let mut edges = Vec::new();
        while let Some(way) = self[at].flow.way {
            edges.push(self.follow(way).1);
            at = way.parent as usize;
        }
        let mut line = Line::at(self.position(at));
        let mut position = line.start.clone();
        for edge in edges.into_iter().rev() {
            let play = legal(&position, edge);
            position.play_unchecked(play);
            line.moves.push(play);
        }
        line
    }

    /// All that is known of the score after `edge`.
    pub fn score_after(&self, node: &Node, edge: &Edge) -> Score {
        let below = edge.child().map(|child| self[child].score);
        below.filter(|score| score.is_known()).unwrap_or_else(|| node.searched(edge))
    }
}

/// The move of an edge that leaves `position`.
pub fn legal(position: &Chess, edge: &Edge) -> Move {
    edge.play.to_move(position).expect("an edge is a legal move")
}
