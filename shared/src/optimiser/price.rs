//! Narrows each of our turns to one move, by putting a price on entries.
//!
//! An entry's price is shared among all the games that reach it, so a move that transposes into
//! lines already paid for is seen to be cheap. The budget solver then spends the budget on what is
//! left, which is small enough to solve again after every round of searches.

use crate::almanac::solver::{self, Edge, Graph, Node};

const PASSES: usize = 8;
/// A graph of up to this many nodes is also solved whole, as a price fits small budgets badly.
const SMALL: usize = 35_000;

/// The node and edge of each of the best `budget` entries, and what they gain together. Edges must
/// lead to later nodes. `potential` is how often each node could be reached; `price` is a guess at
/// the gain of the last entry that the budget pays for, and is improved.
pub fn solve(
    graph: &Graph,
    potential: &[f64],
    budget: usize,
    price: &mut f64,
) -> (Vec<(usize, usize)>, f64) {
    let best = best_edges(graph, potential, budget, price);
    let reach = flow(graph, |at| best[at]);
    let origins: Vec<usize> = (0..reach.len()).filter(|&at| reach[at] > 0.0).collect();
    let renamed = |at: usize| origins.binary_search(&at).ok();
    let narrowed = |&at: &usize| {
        let edges = &graph.nodes[at].edges;
        let kept = best[at].map_or(&edges[..], |index| &edges[index..=index]).iter();
        Node::new(0.0, kept.map(|edge| Edge { to: edge.to.and_then(renamed), ..*edge }).collect())
    };
    let narrow = Graph {
        nodes: origins.iter().map(narrowed).collect(),
        roots: graph
            .roots
            .iter()
            .filter_map(|&(at, weight)| Some((renamed(at)?, weight)))
            .collect(),
    };
    let solve = |graph| solver::solve(graph, budget).expect("the graph is sound and has no pins");
    let narrowed = solve(&narrow);
    if let Some(whole) = (graph.nodes.len() <= SMALL).then(|| solve(graph))
        && whole.value > narrowed.value
    {
        return (whole.instructions.iter().map(|one| (one.node, one.edge)).collect(), whole.value);
    }
    let nodes = narrowed.instructions.iter().map(|one| origins[one.node]);
    (nodes.filter_map(|at| Some((at, best[at]?))).collect(), narrowed.value)
}

fn best_edges(
    graph: &Graph,
    potential: &[f64],
    budget: usize,
    price: &mut f64,
) -> Vec<Option<usize>> {
    let size = graph.nodes.len();
    let (mut best, mut paid) = (vec![None; size], vec![false; size]);
    let (mut values, mut reach) = (vec![0.0; size], vec![0.0_f64; size]);
    for _ in 0..PASSES {
        for (at, Node { edges, .. }) in graph.nodes.iter().enumerate().rev() {
            let (mut chance, mut choice) = (0.0, f64::NEG_INFINITY);
            for (index, edge) in edges.iter().enumerate() {
                let below = edge.to.map_or(0.0, |to| values[to]);
                match edge.bonus {
                    None => chance += edge.share * below,
                    Some(gain) if gain + below > choice => {
                        (choice, best[at]) = (gain + below, Some(index))
                    }
                    Some(_) => {}
                }
            }
            let profit = choice - *price / potential[at].max(reach[at]);
            paid[at] = profit > 0.0;
            values[at] = chance + profit.max(0.0);
        }
        reach = flow(graph, |at| best[at].filter(|_| paid[at]));
        let entries = (0..size).filter(|&at| paid[at] && reach[at] > 0.0).count();
        *price = (*price * ((entries + 1) as f64 / (budget + 1) as f64).clamp(0.5, 2.0)).max(1e-12);
    }
    best
}

fn flow(graph: &Graph, chosen: impl Fn(usize) -> Option<usize>) -> Vec<f64> {
    let mut reach = vec![0.0; graph.nodes.len()];
    graph.roots.iter().for_each(|&(root, weight)| reach[root] += weight);
    for (at, node) in graph.nodes.iter().enumerate() {
        let here = reach[at];
        for (index, edge) in node.edges.iter().enumerate().take_while(|_| here > 0.0) {
            if let Some(to) = edge.to {
                reach[to] += here * if chosen(at) == Some(index) { 1.0 } else { edge.share };
            }
        }
    }
    reach
}
