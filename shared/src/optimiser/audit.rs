//! How long a search must be before an entry is trusted.
//!
//! A longer search may find that the move loses more. That is likelier the nearer its loss is to
//! the threshold, the larger the lead, and the more its searches have disagreed:
//!
//! ```text
//! nodes  = DEPTH × --nodes × variance_ratio × (lead_factor × BLUNDER / margin)²
//! margin = threshold + allowance / (1 + max_reach / COMMON) − loss
//! ```

use std::f32::consts::SQRT_2;

use super::{
    gains,
    graph::Graph,
    node::{Edge, Node},
    noise,
    searches::Request,
    settings::TOP_LEVEL,
    worth::MAX_CP,
};

/// The engine's best move in a calm and level position gets this many times `--nodes`.
const DEPTH: f32 = 1.5;
/// The loss in centipawns that the audit is to rule out, at the default threshold or a lower one.
const BLUNDER: f32 = 60.0;
/// A rare entry may pass the threshold unnoticed by this much.
const ALLOWANCE: f32 = 20.0;
/// At this reach, it may do so by half as much.
const COMMON: f32 = 0.02;
/// About one loss in a thousand is off by more than so many standard errors of its search.
const SAFETY: f32 = 5.0;

/// The nodes that an entry for `edge` needs, in those of the shortest search.
fn needed(graph: &Graph, node: &Node, edge: &Edge) -> f32 {
    if edge.loss == 0 && f32::from(edge.cp) > MAX_CP {
        return 1.0;
    }
    let threshold = graph.settings.threshold.0 as f32;
    let allowance = ALLOWANCE.max(BLUNDER - threshold) / (1.0 + node.flow.max_reach / COMMON);
    let loss = gains::loss_by_scores(graph, node, edge).unwrap_or(0.0).max(edge.loss.into());
    let margin = (threshold + allowance - loss).max(1.0);
    let below = edge.child().map(|child| graph[child].disagreement).unwrap_or_default();
    let errors = noise::lead_factor(node.believed.mean) * BLUNDER / margin;
    (DEPTH * (node.disagreement + below).variance_ratio() * errors * errors).max(1.0)
}

/// The level that is nearest to so many times the shortest search.
fn level(needed: f32) -> i8 {
    (((needed * SQRT_2) as u32).ilog2() as i8).min(TOP_LEVEL as i8)
}

/// The searches that an entry for the edge `index` still needs. If the engine prefers another move,
/// the two are searched side by side.
pub fn requests(graph: &Graph, node: &Node, index: usize) -> impl Iterator<Item = Request> + use<> {
    let edge = &node.edges[index];
    // A longer search that has preferred another move is answered by one as long.
    let longest = ((node.longest.nodes / graph.settings.nodes_at(0)) as u32).max(1).ilog2();
    let level = level(needed(graph, node, edge)).max(longest as i8);
    let nodes = graph.settings.nodes_at(level);
    let lacks_best = node.longest.nodes < nodes;
    let lacks_own = edge.nodes < nodes && !(lacks_best && node.best == edge.play);
    let own = lacks_own.then_some(Request::Move(level, index as u8));
    lacks_best.then_some(Request::Best(level)).into_iter().chain(own)
}

/// What an entry still needs, as a part of the longest search. Counting that against it keeps
/// entries of little worth out of positions that are too sharp to audit.
pub fn work_left(graph: &Graph, node: &Node, index: usize) -> f32 {
    let edge = &node.edges[index];
    let needed = needed(graph, node, edge);
    let is_paid = edge.nodes >= graph.settings.nodes_at(level(needed))
        || node.waiting > 0 && node.plan.share(index).is_some();
    let part = needed / (1 << TOP_LEVEL) as f32;
    if is_paid { (part - 1.0).max(0.0) } else { part }
}

/// How much more an entry may turn out to lose in a far longer search, in centipawns.
pub fn loss_error(node: &Node, edge: &Edge) -> f32 {
    SAFETY * noise::error(0.0, edge.nodes.min(node.longest.nodes).max(1.0))
}
