//! Sends games down the graph, and grows it where they go.
//!
//! ```text
//! reach(s)     = Σ reach(parent) × taken(edge)
//! max_reach(s) = max of max_reach(parent) × the most that edge could be taken
//! ```
//!
//! A change is passed on only if it is large enough to matter, so most of the graph is left alone.

use super::{
    expansion::Expander,
    gains,
    graph::Graph,
    node::{Flow, Node, Turn, Way},
    noise::Gaussian,
};

/// A flow counts as the same within this part of itself.
const REACH_TOLERANCE: f32 = 0.1;
/// A score counts as the same within so many centipawns, a fraction of any search's error.
pub const SCORE_TOLERANCE: f32 = 4.0;
/// An edge is joined to a node that exists from this part of the reach that would make one.
const THIN: f32 = 0.25;
/// A line that could be reached only by fewer games is given up, and no longer valued.
const RAREST: f32 = 1e-20;

/// Whether two flows differ by enough to matter. Those far below `min_reach` do not.
pub fn differ(a: f32, b: f32, min_reach: f32) -> bool {
    (a - b).abs() > REACH_TOLERANCE * a.max(b).max(min_reach)
}

/// Works out the flows that are stale, parents first.
pub fn update(graph: &mut Graph, expander: &Expander) {
    let min_reach = expander.min_reach;
    while let Some(mut nodes) = graph.stale_flows.take_first_ply() {
        nodes.retain(|&at| {
            let (new, old) = (arriving(graph, &graph[at]), graph[at].flow);
            let has_changed = graph[at].turn == Turn::Unexpanded
                || differ(new.reach, old.reach, min_reach)
                || differ(new.max_reach, old.max_reach, 0.0)
                || differ(new.repeated, old.repeated, 0.0)
                || (new.conceded - old.conceded).abs() > SCORE_TOLERANCE
                || (new.expected.mean - old.expected.mean).abs() > SCORE_TOLERANCE;
            if has_changed {
                graph[at].flow = new;
                graph.revalue(at);
            }
            has_changed
        });
        expander.expand(graph, &nodes);
        for at in nodes {
            let node = &mut graph[at];
            node.believed = node.flow.expected.given(node.score);
            pass_on(graph, at, min_reach);
        }
    }
}

/// Has the flows to a node's children worked out again, and adds those that games now reach.
pub fn pass_on(graph: &mut Graph, at: usize, min_reach: f32) {
    let mut position = None;
    for index in 0..graph[at].edges.len() {
        let edge = &graph[at].edges[index];
        let reach = graph[at].flow.reach * edge.taken;
        if let Some(child) = edge.child() {
            graph.stale_flows.add(graph.nodes[child].ply, child);
        } else if reach >= THIN * min_reach && !edge.is_barred {
            let position = position.get_or_insert_with(|| graph.position(at));
            graph.link_from(at, position, index, reach >= min_reach);
        }
    }
}

/// The part of the games at a node that would take an edge, if our moves led that way.
pub fn potential(graph: &Graph, node: &Node, index: usize) -> f32 {
    let edge = &node.edges[index];
    if node.turn != Turn::Ours {
        return edge.taken;
    }
    let is_option = node.own() == Some(index) || gains::is_open(graph, node, edge);
    if is_option { node.plan.share(index).unwrap_or(1.0) } else { 0.0 }
}

fn arriving(graph: &Graph, node: &Node) -> Flow {
    let (mut reach, mut max_reach) = (node.beginning, node.beginning);
    let mut likeliest: Option<((f32, f32), Way)> = None;
    for &way in &node.ways {
        let (parent, edge) = graph.follow(way);
        let most = parent.flow.max_reach * potential(graph, parent, way.edge.into());
        let flows = (parent.flow.reach * edge.taken, if most < RAREST { 0.0 } else { most });
        (reach, max_reach) = (reach + flows.0, max_reach.max(flows.1));
        if node.beginning == 0.0 && likeliest.is_none_or(|(best, _)| flows > best) {
            likeliest = Some((flows, way));
        }
    }
    let max_reach = max_reach.max(reach);
    let Some((_, way)) = likeliest else {
        let expected = Gaussian::new(0.0, 1e3);
        return Flow { reach, max_reach, repeated: 1.0, conceded: 0.0, expected, way: None };
    };
    let (parent, edge) = graph.follow(way);
    let (index, before) = (usize::from(way.edge), parent.flow);
    let again = if parent.is_ours { potential(graph, parent, index) } else { 1.0 };
    let is_books = parent.own() != Some(index) || parent.surplus > 0.0;
    Flow {
        reach,
        max_reach,
        repeated: before.repeated * again,
        conceded: gains::conceded_after(graph, parent, edge, is_books, before.conceded),
        expected: parent.expected_after(edge),
        way: Some(way),
    }
}
