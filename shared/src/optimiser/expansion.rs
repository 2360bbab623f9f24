//! Lists the moves of a position, with how often people play each.

use rayon::{ThreadPool, prelude::*};
use shakmaty::{Chess, Move, Position};

use super::{
    graph::Graph,
    node::{Edge, Node, Turn},
    noise::Score,
    suitability::Suitability,
    worth,
};
use crate::{
    people::{MoveProbability, OpponentModel},
    preferences::Rules,
};

/// How many of people's moves are candidates at a turn of ours. The engine adds its own.
const CANDIDATES: usize = 5;
/// A rarer reply gets an edge only if its position might be expanded.
const RARE_REPLY: f32 = 0.01;
/// So many boards are held at a time.
const CHUNK: usize = 4096;

/// The moves that must be played in a position, with their weights; or none.
pub type FixedMoves<'a> = &'a dyn Fn(&Chess) -> Vec<(Move, u32)>;

pub struct Expander<'a> {
    pub opponent: OpponentModel<'a>,
    pub fixed: FixedMoves<'a>,
    pub rules: &'a Rules,
    pub suitability: Suitability,
    /// The reach from which a position is expanded.
    pub min_reach: f32,
    pub threads: ThreadPool,
}

impl Expander<'_> {
    /// Expands those of `nodes` that need it.
    pub fn expand(&self, graph: &mut Graph, nodes: &[usize]) {
        let nodes: Vec<_> =
            nodes.iter().copied().filter(|&at| graph[at].turn == Turn::Unexpanded).collect();
        for nodes in nodes.chunks(CHUNK) {
            let (opponent, boards) = (self.opponent, &*graph);
            let forecast = |&at: &usize| {
                let position = boards.position(at);
                (opponent.forecast(&position, None), position)
            };
            let all: Vec<_> = self.threads.install(|| nodes.par_iter().map(forecast).collect());
            for (&at, (likely, position)) in nodes.iter().zip(all) {
                self.list_moves(&mut graph[at], &position, &likely);
                graph.revalue(at);
                // A move that transposes into lines that are paid for is seen to be cheap.
                let candidates = if graph[at].is_ours { graph[at].edges.len() } else { 0 };
                (0..candidates).for_each(|edge| graph.link_from(at, &position, edge, false));
            }
        }
    }

    fn list_moves(&self, node: &mut Node, position: &Chess, likely: &[MoveProbability]) {
        node.suitability = self.suitability.of(position, node.side());
        if likely.is_empty() {
            let cp = if position.is_check() { -node.sign() * worth::MAX_CP } else { 0.0 };
            (node.turn, node.score) = (Turn::Over, Score { cp, nodes: 1e12 });
        } else if !node.is_ours {
            node.turn = Turn::Theirs;
            self.set_replies(node, likely);
        } else if let moves @ [_, ..] = &(self.fixed)(position)[..] {
            let total: f32 = moves.iter().map(|&(_, weight)| weight as f32).sum();
            let edge =
                |&(play, weight): &(Move, u32)| Edge::new(play.into(), weight as f32 / total);
            (node.turn, node.edges) = (Turn::Fixed, moves.iter().map(edge).collect());
            node.edges.iter_mut().for_each(|edge| edge.taken = edge.share);
        } else {
            let allowed = likely.iter().filter(|one| !self.rules.forbids(position, one.play));
            let edge = |one: &MoveProbability| Edge::new(one.play.into(), one.share as f32);
            (node.turn, node.edges) = (Turn::Ours, allowed.take(CANDIDATES).map(edge).collect());
            node.edges.shrink_to_fit();
        }
    }

    /// Says how likely each reply is, at a turn of the opponent's.
    pub fn set_replies(&self, node: &mut Node, replies: &[MoveProbability]) {
        let rare = RARE_REPLY.min(self.min_reach / node.flow.max_reach);
        let count = replies.iter().filter(|reply| reply.share as f32 >= rare).count();
        node.edges.reserve_exact(count.saturating_sub(node.edges.len()));
        (node.observed, node.rare_loss) = (0.0, 0.0);
        for reply in replies {
            let (play, share) = (reply.play.into(), reply.share as f32);
            node.observed += reply.counted as f32;
            if share >= rare || node.edge_of(play).is_some() {
                let (index, usual_loss) = (node.edge_for(play), Edge::new(play, share).usual_loss);
                let edge = &mut node.edges[index];
                (edge.share, edge.taken, edge.usual_loss) = (share, share, usual_loss);
            } else {
                node.rare_loss += share * worth::usual_loss(share);
            }
        }
    }
}
