//! The positions that might enter the book.
//!
//! Every edge leads to a later ply, so no line can repeat a position and none is rewarded for it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    OpponentModel,
    node::{Edge, Link, Node, Turn},
};
use crate::{packed_move::PackedMove, position::PositionId, preferences::Rules, side::Side};

/// How many of people's moves are candidates at a turn of ours. The engine may add its own.
const CANDIDATES: usize = 5;
/// The part of the model's guess that goes to the reply in the engine's main line.
const ENGINE_REPLY: f32 = 0.15;
/// With plenty of games, a reply that none of them shows is believed this far. Choosing the best
/// of many lines favours those that the model overrates.
const BLIND_TRUST: f64 = 0.2;
/// So many games are half-way to plenty.
const PLENTY: f64 = 5_000.0;
/// The model knows the positions that about this share of people's games reach.
const FAMILIAR: f64 = 1e-3;
/// A candidate is followed as far as its share, next to the likeliest's, to this power: with plenty
/// of games, and with none to end its lines.
const NARROWNESS: (f64, f64) = (0.75, 1.4);
/// With a floor this high, as for up to 175 entries, the graph is small.
const COARSE: f64 = 0.002;
/// Past this many nodes, each turn of ours has only one move followed, which bounds memory.
const ROOM: usize = 1_000_000;

/// The moves that must be played in a position, with their weights; or none.
pub type Fixed<'a> = &'a dyn Fn(&Chess) -> Vec<(Move, u32)>;

pub struct Graph<'a> {
    opponent: OpponentModel<'a>,
    fixed: Fixed<'a>,
    pub rules: &'a Rules,
    /// From 1 with no games to 0 with plenty.
    scarcity: f64,
    pub nodes: Vec<Node>,
    /// Each is as likely as the others.
    pub roots: Vec<usize>,
    /// The nodes in play this round, parents first.
    pub order: Vec<usize>,
    index: FxHashMap<(PositionId, Color), usize>,
}

impl<'a> Graph<'a> {
    pub fn new(
        roots: &[Chess],
        side: Side,
        opponent: OpponentModel<'a>,
        fixed: Fixed<'a>,
        rules: &'a Rules,
    ) -> Graph<'a> {
        let games: u64 = roots.iter().map(|root| opponent.distribution(root).games).sum();
        let scarcity = PLENTY / (PLENTY + games as f64 / roots.len() as f64);
        let (nodes, order, index) = Default::default();
        let mut graph =
            Graph { opponent, fixed, rules, scarcity, nodes, roots: Vec::new(), order, index };
        for &color in side.colors() {
            for root in roots {
                let root = graph.node(root.clone(), color);
                (graph.nodes[root].popularity, graph.nodes[root].usual) = (1.0, 1.0);
                graph.roots.push(root);
            }
        }
        graph
    }

    /// The node of `position` in the book for `color`, which is made if it is new.
    pub fn node(&mut self, position: Chess, color: Color) -> usize {
        *self.index.entry((PositionId::of(&position), color)).or_insert_with(|| {
            self.nodes.push(Node::new(position, color));
            self.nodes.len() - 1
        })
    }

    /// Puts in play the positions that a book could reach in `floor` of its games by `open` moves.
    /// The present book's own moves are followed that far, and other candidates less far the less
    /// they are played, which keeps the graph to a few dozen nodes an entry. Says whether a lower
    /// floor would add any.
    pub fn grow(&mut self, floor: f64, open: impl Fn(&Node, &Edge) -> bool) -> bool {
        // For each waiting node: its potential reach, and that weighted by our choices.
        let mut waiting: BTreeMap<(u32, usize), (f64, f64)> = BTreeMap::new();
        for &root in &self.roots {
            let start = waiting.entry((self.nodes[root].ply, root)).or_default();
            start.0 += 1.0 / self.roots.len() as f64;
            start.1 = start.0;
        }
        self.order.clear();
        let mut cut = false;
        let narrowness = NARROWNESS.0 + (NARROWNESS.1 - NARROWNESS.0) * self.scarcity;
        while let Some(((_, at), (potential, promise))) = waiting.pop_first() {
            self.expand(at);
            self.order.push(at);
            let (potential, promise) =
                (potential.max(self.nodes[at].reach), promise.max(self.nodes[at].reach));
            self.nodes[at].potential = potential;
            let node = &self.nodes[at];
            let candidates =
                node.edges.iter().filter(|edge| node.turn == Turn::Ours && open(node, edge));
            let top = candidates.fold(0.0, |top, edge| edge.share.max(top));
            for index in 0..node.edges.len() {
                let node = &self.nodes[at];
                let edge = &node.edges[index];
                let (odds, focus) = match node.turn {
                    Turn::Fixed | Turn::Theirs => (node.credit(edge), 1.0),
                    Turn::Ours if !open(node, edge) => continue,
                    Turn::Ours if node.chosen == Some(index) || edge.share == top => (1.0, 1.0),
                    Turn::Ours if self.nodes.len() > ROOM => (1.0, 0.0),
                    Turn::Ours => (1.0, libm::pow(f64::from(edge.share / top), narrowness)),
                };
                let (potential, promise) = (potential * odds, promise * odds * focus);
                // Thin flows are still linked in the present book, where several may add up, and
                // wherever the graph is small, since they may lead into that book for nothing.
                let slack = match node.reach {
                    _ if floor >= COARSE => 8.0,
                    0.0 => 1.0,
                    _ => 4.0,
                };
                let worth_linking = node.turn != Turn::Theirs || potential * slack >= floor;
                let child = if worth_linking { self.link(at, index) } else { edge.child() };
                let known = child.map_or(0.0, |child| self.nodes[child].reach);
                match child.filter(|_| potential.min(2.0 * promise).max(known) >= floor) {
                    Some(child) => {
                        let best = waiting.entry((self.nodes[child].ply, child)).or_default();
                        *best = (best.0.max(potential), best.1.max(promise));
                    }
                    None => cut |= potential < floor,
                }
            }
        }
        cut
    }

    fn link(&mut self, parent: usize, index: usize) -> Option<usize> {
        let Node { ref position, color, ply, popularity, ref edges, .. } = self.nodes[parent];
        let edge = edges[index];
        if edge.link == Link::Unknown {
            let mut next = position.clone();
            next.play_unchecked(edge.play);
            let at = self.node(next, color);
            let child = &mut self.nodes[at];
            child.popularity += popularity * f64::from(edge.share);
            child.usual = child.usual.max(edge.share.into());
            let link = if child.ply > ply { Link::To(at as u32) } else { Link::Back };
            self.nodes[parent].edges[index].link = link;
        }
        self.nodes[parent].edges[index].child()
    }

    fn expand(&mut self, at: usize) {
        let node = &mut self.nodes[at];
        if std::mem::replace(&mut node.expanded, true) {
            return;
        }
        let fixed = if node.turn == Turn::Ours { (self.fixed)(&node.position) } else { Vec::new() };
        if !fixed.is_empty() {
            return node.fix(&fixed);
        }
        let mut moves = self.opponent.distribution(&node.position).moves;
        if node.turn == Turn::Ours {
            let id = PositionId::of(&node.position);
            moves.retain(|likely| !self.rules.is_banned(id, likely.play));
            moves.truncate(CANDIDATES);
        } else {
            // The model is at its weakest after a strange move in a rare position.
            let strangeness = (1.0 - node.usual) * libm::exp(-node.popularity / FAMILIAR);
            node.trust = BLIND_TRUST + (1.0 - BLIND_TRUST) * (1.0 - strangeness) * self.scarcity;
            node.for_engine = ENGINE_REPLY;
        }
        node.edges = moves.iter().copied().map(Edge::from).collect();
    }

    /// Takes in a line that the engine gave for a turn of ours: its first move becomes a candidate,
    /// and its second a likelier reply.
    pub fn add_pv(&mut self, at: usize, play: Move, reply: Option<PackedMove>) {
        let node = &mut self.nodes[at];
        if node.turn == Turn::Ours && node.edges.iter().all(|edge| edge.play != play) {
            let moves = self.opponent.distribution(&node.position).moves.into_iter();
            node.edges.extend(moves.filter(|likely| likely.play == play).map(Edge::from));
        }
        let index = node.edges.iter().position(|edge| edge.play == play);
        if let Some((child, reply)) = index.and_then(|index| self.link(at, index)).zip(reply) {
            self.expand(child);
            self.nodes[child].expect(reply);
        }
    }

    /// Works out how often the chosen moves lead to each node.
    pub fn follow(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.reach = 0.0);
        for &root in &self.roots {
            self.nodes[root].reach += 1.0 / self.roots.len() as f64;
        }
        for &at in &self.order {
            let Node { reach, turn, chosen, .. } = self.nodes[at];
            for index in (0..self.nodes[at].edges.len()).take_while(|_| reach > 0.0) {
                let edge = self.nodes[at].edges[index];
                let share = match turn {
                    Turn::Ours => f64::from(chosen == Some(index)),
                    Turn::Fixed | Turn::Theirs => f64::from(edge.share),
                };
                if let Some(child) = edge.child() {
                    self.nodes[child].reach += reach * share;
                }
            }
        }
    }
}
