//! The positions that might enter the book, and how they grow.
//!
//! Every edge leads to a later ply, so no line can repeat a position and none is rewarded for it.

use std::ops::{Deref, DerefMut};

use shakmaty::{Chess, Move, Position};

use super::{
    OpponentModel,
    node::{Edge, MoveFacts, PositionFacts, Turn},
    noise::Score,
    opponent::Reply,
};
use crate::{line::Line, position, position_graph::PositionGraph, preferences::Rules, side::Side};

/// How many of people's moves are candidates at a turn of ours. The engine adds its own.
const CANDIDATES: usize = 5;
/// A reply that is rarer than this gets no edge.
pub const RAREST_REPLY: f64 = 0.003;
/// Scores are cut off here, which is as good as mate.
pub const MAX_CP: f64 = 1500.0;

/// The moves that must be played in a position, with their weights; or none.
pub type Fixed<'a> = &'a dyn Fn(&Chess) -> Vec<(Move, u32)>;

pub struct Graph<'a> {
    positions: PositionGraph<PositionFacts, MoveFacts>,
    pub opponent: OpponentModel<'a>,
    fixed: Fixed<'a>,
    pub rules: &'a Rules,
    /// The nodes, parents first. Those made since [`Graph::sort`] are missing.
    pub order: Vec<usize>,
}

impl<'a> Graph<'a> {
    pub fn new(
        roots: &[Chess],
        side: Side,
        opponent: OpponentModel<'a>,
        fixed: Fixed<'a>,
        rules: &'a Rules,
    ) -> Graph<'a> {
        let with = |&color| roots.iter().map(move |root| (root.clone(), color));
        let mut positions =
            PositionGraph::<PositionFacts, _>::new(side.colors().iter().flat_map(with));
        for root in &mut positions.nodes {
            (root.ply, root.support) = (position::ply(&root.position), 1.0);
        }
        Graph { positions, opponent, fixed, rules, order: Vec::new() }
    }

    pub fn sort(&mut self) {
        let nodes = &self.positions.nodes;
        let mut new: Vec<usize> = (self.order.len()..nodes.len()).collect();
        new.sort_by_key(|&at| nodes[at].ply);
        // Nodes are large, so most of them are not looked at again.
        for alike in new.chunk_by(|&a, &b| nodes[a].ply == nodes[b].ply) {
            let end = self.order.partition_point(|&at| nodes[at].ply <= nodes[alike[0]].ply);
            self.order.splice(end..end, alike.iter().copied());
        }
    }

    /// Has the CPU fetch what a pass will soon read, if it is at `place` in the order and goes on
    /// by `step`. Nodes lie in the order found, so a pass would otherwise mostly wait for memory.
    #[inline]
    pub fn read_ahead(&self, place: usize, step: isize) {
        let node = |by| self.order.get(place.wrapping_add_signed(by * step)).map(|&at| &self[at]);
        node(12).into_iter().for_each(prefetch);
        node(6).into_iter().for_each(|node| prefetch(&node.edges[..]));
        let children = node(2).into_iter().flat_map(|node| &node.edges).filter_map(Edge::child);
        children.for_each(|child| prefetch(&self[child].known));
    }

    /// The node that an edge leads to, which is made if it is new; or none if it is no later.
    pub fn link(&mut self, at: usize, index: usize) -> Option<usize> {
        let (count, node) = (self.nodes.len(), &self[at]);
        let (edge, side, ply) = (&node.edges[index], node.side, node.ply);
        if edge.to.is_none() && !edge.is_barred {
            let (play, next, borne_out) = (edge.play, node.after(edge.play), edge.borne_out);
            let to = self.insert(next, side);
            let child = &mut self[to];
            if to == count {
                (child.ply, child.way) = (ply + 1, Some((at as u32, play)));
            }
            child.support = child.support.max(borne_out);
            match child.ply > ply {
                true => self[at].edges[index].to = Some(to as u32),
                false => self[at].edges[index].is_barred = true,
            }
        }
        self[at].edges[index].child()
    }

    /// Lists the moves of a position, unless that is done.
    pub fn expand(&mut self, at: usize) {
        let (opponent, fixed, rules) = (self.opponent, self.fixed, self.rules);
        let node = &mut self[at];
        if node.turn != Turn::Unexpanded {
            return;
        }
        let likely = opponent.forecast(&node.position, None, |_| None);
        if likely.is_empty() {
            let cp = if node.position.is_check() { -node.sign() * MAX_CP } else { 0.0 };
            (node.turn, node.seen) = (Turn::Over, Score { cp, nodes: 1e12 });
        } else if node.is_ours() {
            let allowed = likely.iter().filter(|reply| !rules.forbids(&node.position, reply.play));
            let edge = |reply: &Reply| Edge::new(reply.play, MoveFacts::with_share(reply.share));
            (node.turn, node.edges) = (Turn::Ours, allowed.take(CANDIDATES).map(edge).collect());
            if let moves @ [_, ..] = &fixed(&node.position)[..] {
                node.fix(moves);
            }
        } else {
            node.turn = Turn::Theirs;
            self.set_replies(at, &likely);
        }
    }

    /// Says how likely each reply is, at a turn of the opponent's.
    pub fn set_replies(&mut self, at: usize, replies: &[Reply]) {
        let node = &mut self[at];
        for reply in replies {
            if reply.share >= RAREST_REPLY || node.edge_of(reply.play).is_some() {
                let index = node.edge_for(reply.play);
                let edge = &mut node.edges[index].known;
                *edge = MoveFacts {
                    taken: reply.share,
                    borne_out: reply.borne_out,
                    is_barred: edge.is_barred,
                    ..MoveFacts::with_share(reply.share)
                };
            }
        }
        node.edges.shrink_to_fit();
    }

    /// The likeliest way from a root to a node.
    pub fn line(&self, mut at: usize) -> Line {
        let mut moves = Vec::new();
        while let Some((parent, play)) = self[at].way {
            moves.push(play);
            at = parent as usize;
        }
        moves.reverse();
        Line { start: self[at].position.clone(), moves }
    }
}

#[inline]
fn prefetch<T: ?Sized>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(_value)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let address = std::ptr::from_ref(_value).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 has this instruction, and it is only a hint.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
    }
}

impl Deref for Graph<'_> {
    type Target = PositionGraph<PositionFacts, MoveFacts>;

    fn deref(&self) -> &Self::Target {
        &self.positions
    }
}

impl DerefMut for Graph<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.positions
    }
}
