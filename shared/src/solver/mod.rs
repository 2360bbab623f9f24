//! Chooses the best instructions for a budget on a graph of chances and choices. It knows no
//! chess.
//!
//! On a tree the answer is exact. Elsewhere it is the best of several exact answers on spanning
//! trees, and every value reported is that of the whole graph. The arithmetic is sums, products
//! and quotients in a fixed order, so results are the same on any platform.
//!
//! ```
//! use tabiya_shared::solver::{Edge, Graph, Node, solve};
//!
//! // Our turn, in a connected book: with no instruction the walk stops, at 0.5.
//! let moves = vec![Edge::choice(Some(1), 0.5, 0.0), Edge::choice(None, 0.58, 0.0)];
//! let replies = vec![Edge::chance(0.8, None, 0.7), Edge::chance(0.2, None, 0.4)];
//! let graph = Graph {
//!     nodes: vec![Node::new(0.5, moves), Node::new(0.5, replies)],
//!     roots: vec![(0, 1.0)],
//! };
//! let solution = solve(&graph, 1).unwrap();
//! assert_eq!(solution.instructions[0].edge, 0);
//! assert!((solution.value - 0.64).abs() < 1e-12);
//! ```

mod convolution;
mod cycles;
mod dag;
mod graph;
mod knapsack;
mod lists;
mod pricing;
mod search;
mod shortlist;
mod spanning;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use dag::{Dag, FREE, Link};
pub use graph::{Edge, Graph, Instruction, Node, NodeId, Solution, SolveError};
pub(crate) use lists::{Lists, NOWHERE};
pub(crate) use search::{Goal, Search};

/// The best instructions, at most `budget` of them with the pins.
pub fn solve(graph: &Graph, budget: usize) -> Result<Solution, SolveError> {
    let dag = Dag::new(graph)?;
    Ok(Search::run(&dag, budget, Goal::WholeBudget)?.solution())
}

/// The same, with the best value for each budget from 0 to `budget`. Budgets too small for the pins
/// have the value of the pins alone.
pub fn solve_curve(graph: &Graph, budget: usize) -> Result<(Solution, Vec<f64>), SolveError> {
    let dag = Dag::new(graph)?;
    let search = Search::run(&dag, budget, Goal::Curve)?;
    Ok((search.solution(), search.curve()))
}

/// What the pins and the given pairs of a node and one of its edges are worth together.
pub fn evaluate(graph: &Graph, chosen: &[(NodeId, usize)]) -> Result<Solution, SolveError> {
    let dag = Dag::new(graph)?;
    let mut policy = dag.pins.clone();
    for &(node, edge) in chosen {
        graph.nodes.get(node).and_then(|n| n.edges.get(edge)).ok_or(SolveError::Node { node })?;
        policy[node] = edge as u32;
    }
    Ok(dag.solution(&policy))
}
