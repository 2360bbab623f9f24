//! What one move adds to the expected result, and whether it may be an entry.
//!
//! ```text
//! our move gains    slope × (device_loss − what it loses)
//! their turn gains  slope × (Σ share × what the reply loses − PEOPLES_LOSS)
//! ```

use super::{
    graph::Graph,
    node::{Edge, Node},
    noise::Gaussian,
    worth::{self, PEOPLES_LOSS},
};

/// How often the real device is taken to play its stand-in's move. Another depth, or another way
/// into the position, changes its mind; so an entry goes in wherever much hangs on the move.
pub const AGREEMENT: f32 = 0.9;
/// The part of a trap's gain that real replies bear out, when a model has picked the trap. It was
/// measured on positions with over 1,000 games each.
const BORNE_OUT: f32 = 0.83;

/// How far `edge` changes the expected result.
fn step(graph: &Graph, node: &Node, edge: &Edge) -> Gaussian {
    let (slope, child) = (worth::slope(node.result), edge.child().map(|child| &graph[child]));
    let (mean, variance) = match child {
        Some(child) if child.score.is_known() => {
            (child.result - node.result, child.believed.variance)
        }
        _ if edge.is_searched() => {
            let believed = node.expected_after(edge).given(node.searched(edge));
            (worth::result(believed.mean) - node.result, believed.variance)
        }
        _ => {
            let loss = node.expected_loss(edge);
            (-node.sign() * slope * loss.mean, loss.variance)
        }
    };
    let suits = child.map_or(0.0, |child| child.suitability - node.suitability + child.correction);
    Gaussian { mean: mean + suits, variance: variance * slope * slope }
}

/// What a move of ours adds, whether an entry or the device chooses it.
pub fn move_gain(graph: &Graph, node: &Node, edge: &Edge) -> Gaussian {
    let step = step(graph, node, edge);
    Gaussian { mean: step.mean + graph.settings.device_loss * worth::slope(node.result), ..step }
}

/// What people's mistakes add at a turn of theirs.
pub fn reply_gain(graph: &Graph, node: &Node) -> Gaussian {
    let mean = (node.rare_loss - PEOPLES_LOSS) * worth::slope(node.result);
    let mut gain = Gaussian { mean, variance: 0.0 };
    for edge in &node.edges {
        let step = step(graph, node, edge);
        gain.mean += edge.taken * step.mean;
        gain.variance += edge.taken * edge.taken * step.variance;
    }
    gain.mean *= node.observed + (1.0 - node.observed) * BORNE_OUT;
    gain
}

/// The centipawns that a move of ours loses, if any search says.
pub fn loss(graph: &Graph, node: &Node, edge: &Edge) -> Option<f32> {
    if edge.is_searched() { Some(edge.loss.into()) } else { loss_by_scores(graph, node, edge) }
}

/// What any move loses by the scores of the two positions, which take in the searches below them.
pub fn loss_by_scores(graph: &Graph, node: &Node, edge: &Edge) -> Option<f32> {
    let after = graph.score_after(node, edge);
    (node.score.is_known() && after.is_known())
        .then(|| (node.sign() * (node.score.cp - after.cp)).max(0.0))
}

/// Whether `edge` may be an entry, as far as is known.
pub fn is_open(graph: &Graph, node: &Node, edge: &Edge) -> bool {
    let left = (graph.settings.line_bound.0 as f32 - node.flow.conceded).max(0.0);
    let loss = loss(graph, node, edge).unwrap_or(node.least_unscored_loss);
    !edge.is_barred && loss <= left.min(graph.settings.threshold.0 as f32)
}

/// What the book has conceded after `edge`, if it had conceded `before`. People's mistakes pay it
/// back. A move of ours counts only if it `is_books`, and not the device's.
pub fn conceded_after(graph: &Graph, node: &Node, edge: &Edge, is_books: bool, before: f32) -> f32 {
    match (node.is_ours, is_books) {
        (false, _) => (before - loss_by_scores(graph, node, edge).unwrap_or(0.0)).max(0.0),
        (true, false) => before,
        (true, true) => before + loss(graph, node, edge).unwrap_or(0.0),
    }
}
