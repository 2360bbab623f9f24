//! The positions that might enter the book, and how they grow.
//!
//! Every edge leads to a later ply, so no line can repeat a position and none is rewarded for it.

use std::{
    collections::{BTreeMap, BTreeSet},
    hint::black_box,
};

use rayon::prelude::*;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    node::{Edge, MoveFacts, Node, PositionFacts, Turn},
    noise::Score,
    params::Params,
};
use crate::{
    line::Line,
    people::{OpponentModel, Reply},
    position::{self, PositionId},
    position_graph::{PositionGraph, derefs_to},
    preferences::Rules,
};

/// How many of people's moves are candidates at a turn of ours. The engine adds its own.
const CANDIDATES: usize = 5;
/// A reply that is rarer than this gets no edge.
pub const RAREST_REPLY: f64 = 0.003;
/// Scores are cut off here, which is as good as mate.
pub const MAX_CP: f32 = 1500.0;
/// A thread takes so many nodes at a time. With their edges and children, they fit a core's cache.
pub const NODES_A_TASK: usize = 128;

/// The moves that must be played in a position, with their weights; or none.
pub type FixedMoves<'a> = &'a dyn Fn(&Chess) -> Vec<(Move, u32)>;

pub struct Graph<'a> {
    positions: PositionGraph<PositionFacts, MoveFacts>,
    /// Where each node's board comes from. A board is larger than all else that is known of it.
    origins: Vec<Origin>,
    given: Vec<Chess>,
    pub params: Params,
    pub opponent: OpponentModel<'a>,
    pub rules: &'a Rules,
    /// The nodes that are expanded, by ply.
    pub layers: BTreeMap<u32, Vec<u32>>,
    /// The plies and nodes that a search has said something of.
    pub scored: BTreeSet<(u32, u32)>,
    /// Whether a score has changed since the scores were backed up.
    pub has_new_scores: bool,
}

derefs_to!(Graph<'a>.positions: PositionGraph<PositionFacts, MoveFacts>);

#[derive(Clone, Copy)]
enum Origin {
    Given(u32),
    After(u32, Move),
}

impl<'a> Graph<'a> {
    pub fn new(params: Params, opponent: OpponentModel<'a>, rules: &'a Rules) -> Graph<'a> {
        let (roots, side) = (params.settings.roots.clone(), params.settings.side);
        let mut graph = Graph {
            positions: PositionGraph::default(),
            origins: Vec::new(),
            given: Vec::new(),
            params,
            opponent,
            rules,
            layers: BTreeMap::new(),
            scored: BTreeSet::new(),
            has_new_scores: false,
        };
        for &color in side.colors() {
            for root in &roots {
                let at = graph.add(root, color);
                graph[at].support = 1.0;
                graph.roots.push(at);
            }
        }
        graph
    }

    /// The node of a position, which need not be reached by any edge.
    pub fn add(&mut self, position: &Chess, side: Color) -> usize {
        let at = self.insert(PositionId::of(position), position.turn(), side);
        if at == self.origins.len() {
            self[at].ply = position::ply(position);
            self.origins.push(Origin::Given(self.given.len() as u32));
            self.given.push(position.clone());
        }
        at
    }

    /// The board of a node, by playing the moves that first led to it.
    pub fn position(&self, mut at: usize) -> Chess {
        let mut moves = Vec::with_capacity(32);
        let mut position = loop {
            match self.origins[at] {
                Origin::Given(given) => break self.given[given as usize].clone(),
                Origin::After(parent, play) => {
                    moves.push(play);
                    at = parent as usize;
                }
            }
        };
        moves.into_iter().rev().for_each(|play| position.play_unchecked(play));
        position
    }

    /// The nodes that are expanded, parents first.
    pub fn order(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.layers.values().flatten().map(|&at| at as usize)
    }

    /// Those of them that games reach.
    pub fn reached(&self) -> impl DoubleEndedIterator<Item = (usize, &Node)> {
        self.order().map(|at| (at, &self[at])).filter(|(_, node)| node.reach > 0.0)
    }

    /// Reads a little of some nodes, their edges and their children. Those lie all over memory. The
    /// CPU waits for many such plain reads at once, and for those of a valuation one by one.
    pub fn warm(&self, nodes: &[u32]) {
        let nodes = || nodes.iter().map(|&at| &self[at as usize]);
        let whole = |node: &Node| node.max_reach + node.conceded + node.least_unscored_loss;
        let read = |node: &Node| whole(node).to_bits() as usize + node.edges.len();
        black_box(nodes().map(read).sum::<usize>());
        let mut children = Vec::with_capacity(8 * NODES_A_TASK);
        for edge in nodes().filter(|node| node.max_reach > 0.0).flat_map(|node| &node.edges) {
            children.push(edge.to.unwrap_or(u32::MAX));
        }
        children.retain(|&child| child != u32::MAX);
        let children = children.into_iter().map(|child| &self[child as usize]);
        let read = |child: &Node| (child.max_reach + child.result).to_bits();
        black_box(children.fold(0, |bits, child| bits ^ read(child)));
    }

    /// The node that an edge leads to, which is made if it is new; or none if it is no later.
    pub fn link(&mut self, at: usize, index: usize) -> Option<usize> {
        let node = &self[at];
        let (edge, side, ply) = (&node.edges[index], node.side, node.ply);
        if edge.to.is_none() && !edge.is_barred {
            let (play, observed_share) = (edge.play, edge.observed_share);
            let mut next = self.position(at);
            next.play_unchecked(play);
            let to = self.insert(PositionId::of(&next), next.turn(), side);
            let child = &mut self.positions[to];
            if to == self.origins.len() {
                (child.ply, child.way) = (ply + 1, Some((at as u32, index as u8)));
                self.origins.push(Origin::After(at as u32, play));
            }
            child.support = child.support.max(observed_share);
            match child.ply > ply {
                true => self[at].edges[index].to = Some(to as u32),
                false => self[at].edges[index].is_barred = true,
            }
        }
        self[at].edges[index].child()
    }

    /// Lists the moves of a node that has no list yet.
    pub fn expand(&mut self, at: usize) {
        self.set_moves(at, &self.moves(at));
    }

    /// The same for many, in parallel.
    pub fn expand_all(&mut self, nodes: &[usize]) {
        for nodes in nodes.chunks(32 * NODES_A_TASK) {
            let all: Vec<_> = nodes.par_iter().map(|&at| self.moves(at)).collect();
            nodes.iter().zip(all).for_each(|(&at, moves)| self.set_moves(at, &moves));
        }
    }

    /// A node's turn with the moves to give edges, and whether its mover is in check.
    fn moves(&self, at: usize) -> (Turn, Vec<Reply>, bool) {
        let position = self.position(at);
        let likely = self.opponent.forecast(&position, None, |_| None);
        if likely.is_empty() {
            (Turn::Over, likely, position.is_check())
        } else if self[at].is_ours() {
            let allowed = likely.into_iter().filter(|one| !self.rules.forbids(&position, one.play));
            (Turn::Ours, allowed.take(CANDIDATES).collect(), false)
        } else {
            (Turn::Theirs, likely, false)
        }
    }

    fn set_moves(&mut self, at: usize, &(turn, ref likely, is_check): &(Turn, Vec<Reply>, bool)) {
        let node = &mut self.positions[at];
        node.turn = turn;
        self.layers.entry(node.ply).or_default().push(at as u32);
        if turn == Turn::Over {
            let cp = if is_check { -node.sign() * MAX_CP } else { 0.0 };
            node.seen = Score { cp, nodes: 1e12 };
            self.note_score(at);
        } else if turn == Turn::Ours {
            let edge = |one: &Reply| Edge::new(one.play, MoveFacts::with_share(one.share as f32));
            node.edges = likely.iter().map(edge).collect();
        } else {
            self.set_replies(at, likely);
        }
    }

    /// Notes that a node's score is to be backed up.
    pub fn note_score(&mut self, at: usize) {
        self.scored.insert((self.positions[at].ply, at as u32));
        self.has_new_scores = true;
    }

    /// Says how likely each reply is, at a turn of the opponent's.
    pub fn set_replies(&mut self, at: usize, replies: &[Reply]) {
        let node = &mut self[at];
        let count = replies.iter().filter(|reply| reply.share >= RAREST_REPLY).count();
        let known = node.edges.len();
        node.edges.reserve_exact(count.saturating_sub(known));
        for reply in replies {
            if reply.share >= RAREST_REPLY || node.edge_of(reply.play).is_some() {
                let (index, share) = (node.edge_for(reply.play), reply.share as f32);
                let edge = &mut node.edges[index].known;
                *edge = MoveFacts {
                    taken: share,
                    observed_share: reply.observed_share as f32,
                    is_barred: edge.is_barred,
                    ..MoveFacts::with_share(share)
                };
            }
        }
    }

    /// The likeliest way from a root to a node.
    pub fn line(&self, mut at: usize) -> Line {
        let mut moves = Vec::new();
        while let Some((parent, edge)) = self[at].way {
            at = parent as usize;
            moves.push(self[at].edges[usize::from(edge)].play);
        }
        moves.reverse();
        Line { start: self.position(at), moves }
    }
}
