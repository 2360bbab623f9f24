//! The best book within the budget, by the values as they stand.
//!
//! Each position has its best plan at the present price. The book grows from the roots by the plan
//! of the largest surplus that its games reach, until the budget is spent. So the price need be
//! only about right.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    gains::{self, AGREEMENT},
    graph::Graph,
    node::{Node, Plan, Turn},
};

#[derive(Clone, Default)]
pub struct Draft {
    /// The nodes that have entries, in the order in which they were chosen.
    pub plans: Vec<(usize, Plan)>,
}

/// A node that the games of a draft come to.
pub struct Visit {
    pub at: usize,
    pub reach: f32,
    /// The most that the book has conceded on any way here.
    pub conceded: f32,
    /// Whether the move is an entry's, a given one's too.
    pub is_books: bool,
    /// The edges that games take, each with its share.
    pub moves: Vec<(usize, f32)>,
}

impl Draft {
    pub fn new(graph: &Graph, budget: usize) -> Draft {
        let (mut plans, mut left) = (Vec::new(), budget);
        let (mut reached, mut seen) = (graph.roots.clone(), FxHashSet::default());
        let mut candidates = BinaryHeap::new();
        loop {
            while let Some(at) = reached.pop() {
                let node = &graph[at];
                if node.flow.max_reach == 0.0 || !seen.insert(at) {
                    continue;
                }
                if node.plan == Plan::Device {
                    reached.extend(children(node, Plan::Device));
                } else {
                    candidates.push((sortable(node.surplus * node.flow.max_reach), !at));
                }
            }
            let Some(at) = candidates.pop().filter(|_| left > 0).map(|(_, at)| !at) else {
                return Draft { plans };
            };
            let plan = match graph[at].plan {
                Plan::Fork(first, _) if left == 1 => Plan::Entry(first),
                plan => plan,
            };
            left -= plan.entries().count();
            plans.push((at, plan));
            reached.extend(children(&graph[at], plan));
        }
    }

    /// The node, edge and weight of each entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, u32)> {
        let plans = self.plans.iter();
        plans.flat_map(|&(at, plan)| plan.entries().map(move |(edge, weight)| (at, edge, weight)))
    }

    /// Where its games go, parents first.
    pub fn visits(&self, graph: &Graph) -> Vec<Visit> {
        let plans: FxHashMap<usize, Plan> = self.plans.iter().copied().collect();
        let root = |&at: &usize| ((graph[at].ply, at), (graph[at].beginning, 0.0_f32));
        let mut due: BTreeMap<_, _> = graph.roots.iter().map(root).collect();
        let mut visits = Vec::new();
        while let Some(((_, at), (reach, conceded))) = due.pop_first() {
            let (node, plan) = (&graph[at], plans.get(&at).copied().unwrap_or_default());
            let is_books = plan != Plan::Device || node.turn == Turn::Fixed;
            let moves: Vec<_> = moves(node, plan).collect();
            for (edge, share) in moves.iter().map(|&(edge, share)| (&node.edges[edge], share)) {
                if let Some(child) = edge.child() {
                    let next = due.entry((graph[child].ply, child)).or_default();
                    let conceded = gains::conceded_after(graph, node, edge, is_books, conceded);
                    *next = (next.0 + reach * share, next.1.max(conceded));
                }
            }
            visits.push(Visit { at, reach, conceded, is_books, moves });
        }
        visits
    }
}

/// The edges that games take from a node with this plan, each with its share.
fn moves(node: &Node, plan: Plan) -> impl Iterator<Item = (usize, f32)> {
    let given = if node.turn == Turn::Ours { &[][..] } else { &node.edges[..] };
    let given = given.iter().map(|edge| edge.taken).enumerate().filter(|&(_, share)| share > 0.0);
    let own = node.own().filter(|_| plan == Plan::Device).map(|own| (own, AGREEMENT));
    given.chain(plan.shares()).chain(own)
}

fn children(node: &Node, plan: Plan) -> impl Iterator<Item = usize> {
    moves(node, plan).filter_map(|(edge, _)| node.edges[edge].child())
}

/// An integer that sorts as `value` does.
pub fn sortable(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
