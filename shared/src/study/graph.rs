//! One side's repertoire as positions and the moves between them.

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Move, Position};

use crate::{
    line::Line,
    position::{PositionId, after},
};

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The nodes that lines start from, the initial position first.
    pub starts: Vec<usize>,
    index: FxHashMap<PositionId, usize>,
}

#[derive(Clone)]
pub struct Node {
    pub position: Chess,
    pub edges: Vec<Edge>,
    pub is_root: bool,
    is_start: bool,
}

#[derive(Clone)]
pub struct Edge {
    pub play: Move,
    pub to: usize,
    /// Its weight, if it is a move to know.
    pub weight: Option<u32>,
    pub is_device: bool,
    /// Whether it lies on no line that was given.
    pub is_found: bool,
    pub comment: String,
}

impl Edge {
    fn new(play: Move, to: usize, is_found: bool) -> Edge {
        Edge { play, to, weight: None, is_device: false, is_found, comment: String::new() }
    }

    /// Whether it is written for its own sake, and not only for where it leads.
    pub fn is_marked(&self) -> bool {
        self.weight.is_some() || self.is_device
    }
}

impl Graph {
    /// Adds `line`, and gives its last move.
    pub fn last_edge(&mut self, line: &Line) -> Option<&mut Edge> {
        let (node, edge) = self.add(line).1?;
        Some(&mut self.nodes[node].edges[edge])
    }

    pub fn add_root(&mut self, line: &Line) {
        let end = self.add(line).0;
        self.nodes[end].is_root = true;
    }

    /// The same, with every other reply that leads to a move of `color`'s repertoire.
    pub fn with_transpositions(&self, color: Color) -> Graph {
        let mut graph = self.clone();
        for node in graph.nodes.iter_mut().filter(|node| node.position.turn() != color) {
            for play in node.position.legal_moves() {
                if let Some(&to) = self.index.get(&PositionId::of(&after(&node.position, play)))
                    && self.nodes[to].edges.iter().any(Edge::is_marked)
                    && node.edges.iter().all(|edge| edge.play != play)
                {
                    node.edges.push(Edge::new(play, to, true));
                }
            }
        }
        graph
    }

    /// Gives the line's last node, and where its last edge is.
    fn add(&mut self, line: &Line) -> (usize, Option<(usize, usize)>) {
        let (mut node, mut last) = (self.node(line.start.clone()), None);
        if !std::mem::replace(&mut self.nodes[node].is_start, true) {
            let is_initial = line.start == Chess::default();
            self.starts.insert(if is_initial { 0 } else { self.starts.len() }, node);
        }
        for &play in &line.moves {
            let known = self.nodes[node].edges.iter().position(|edge| edge.play == play);
            let edge = known.unwrap_or_else(|| {
                let to = self.node(after(&self.nodes[node].position, play));
                self.nodes[node].edges.push(Edge::new(play, to, false));
                self.nodes[node].edges.len() - 1
            });
            (last, node) = (Some((node, edge)), self.nodes[node].edges[edge].to);
        }
        (node, last)
    }

    fn node(&mut self, position: Chess) -> usize {
        *self.index.entry(PositionId::of(&position)).or_insert_with(|| {
            self.nodes.push(Node { position, edges: Vec::new(), is_root: false, is_start: false });
            self.nodes.len() - 1
        })
    }
}
