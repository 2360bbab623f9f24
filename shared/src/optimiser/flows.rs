//! Sends games down the graph, to find how often each position is reached, and by which way.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{
    graph::{Graph, NODES_A_TASK},
    node::Turn,
    noise::Gaussian,
};

/// A position gets a node from this part of the reach at which it is expanded, as several thin
/// flows may meet in it.
const THIN: f32 = 0.25;
/// A line that could be reached only by fewer games is given up, and no longer valued.
const RAREST: f32 = 1e-20;

/// The games that take one edge.
struct Flow {
    from: u32,
    edge: u8,
    to: Option<u32>,
    reach: f32,
    max_reach: f32,
    /// What the position after it has, if this is the likeliest way there.
    belief: (Gaussian, f32),
    conceded: f32,
}

impl Graph<'_> {
    /// Sends games down by the edges' chances, layer by layer. Expands the positions that enough of
    /// them reach, and gives those. A node that is made on the way waits for the next pass.
    pub(super) fn follow(&mut self) -> Vec<usize> {
        let nodes = self.nodes.par_iter_mut().with_min_len(NODES_A_TASK);
        nodes.for_each(|node| (node.reach, node.max_reach) = (0.0, 0.0));
        // For each node, the reach and potential of the likeliest way to it so far.
        let mut likeliest = vec![(0.0, 0.0); self.nodes.len()];
        // By ply, the nodes that are to be expanded.
        let mut due: BTreeMap<_, _> = self.layers.keys().map(|&ply| (ply, Vec::new())).collect();
        let (flow, known) = (1.0 / self.roots.len() as f32, self.nodes.len());
        for root in self.roots.clone() {
            let node = &mut self[root];
            node.reach += flow;
            node.max_reach = node.reach;
            (node.believed, node.result) = node.belief(Gaussian::new(0.0, 1e3));
            likeliest[root] = (f32::INFINITY, 0.0);
            due.entry(node.ply).or_default().push(root);
        }
        let mut expanded = Vec::new();
        while let Some((ply, mut nodes)) = due.pop_first() {
            nodes.retain(|&at| at < known && self[at].turn == Turn::Unexpanded);
            nodes.sort_unstable();
            nodes.dedup();
            self.expand_all(&nodes);
            expanded.extend(nodes);
            let tasks =
                self.layers.get(&ply).map_or(&[][..], |layer| layer).par_chunks(NODES_A_TASK);
            let flows: Vec<Vec<Flow>> = tasks.map(|nodes| self.flows(nodes)).collect();
            for flow in flows.iter().flatten() {
                if let Some(at) = self.arrive(flow, &mut likeliest) {
                    due.entry(self[at].ply).or_default().push(at);
                }
            }
        }
        expanded
    }

    fn flows(&self, nodes: &[u32]) -> Vec<Flow> {
        self.warm(nodes);
        let mut flows = Vec::with_capacity(4 * nodes.len());
        for &from in nodes {
            let node = &self[from as usize];
            let edges = if node.max_reach > 0.0 { &node.edges[..] } else { &[] };
            for (index, edge) in edges.iter().enumerate() {
                let reach = node.reach * edge.taken;
                if edge.to.is_none() && (edge.is_barred || reach < THIN * self.params.min_reach) {
                    continue;
                }
                let is_option = node.turn == Turn::Ours
                    && (node.own.get() == Some(index) || self.is_open(node, edge));
                let max_reach = node.max_reach * if is_option { 1.0 } else { edge.taken };
                if max_reach < RAREST {
                    continue;
                }
                let loss = node.expected_loss(edge);
                let expected = Gaussian {
                    mean: node.believed.mean - node.sign() * loss.mean,
                    variance: node.believed.variance + loss.variance,
                };
                let belief = edge.child().map_or((expected, 0.0), |to| self[to].belief(expected));
                let conceded = self.conceded_after(node, edge, node.conceded);
                let (edge, to) = (index as u8, edge.to);
                flows.push(Flow { from, edge, to, reach, max_reach, belief, conceded });
            }
        }
        flows
    }

    /// Adds a flow to its position, and gives that if it is now to be expanded.
    fn arrive(&mut self, flow: &Flow, likeliest: &mut Vec<(f32, f32)>) -> Option<usize> {
        let (from, edge, min_reach) =
            (flow.from as usize, usize::from(flow.edge), self.params.min_reach);
        let (to, belief) = match flow.to {
            Some(to) => (to as usize, flow.belief),
            None => {
                let to = self.link(from, edge)?;
                likeliest.resize(self.nodes.len(), (0.0, 0.0));
                (to, self[to].belief(flow.belief.0))
            }
        };
        let child = &mut self[to];
        if (flow.reach, flow.max_reach) > likeliest[to] {
            likeliest[to] = (flow.reach, flow.max_reach);
            (child.way, child.conceded) = (Some((flow.from, flow.edge)), flow.conceded);
            (child.believed, child.result) = belief;
        }
        child.reach += flow.reach;
        child.max_reach = child.max_reach.max(flow.max_reach).max(child.reach);
        (child.turn == Turn::Unexpanded && child.reach >= min_reach).then_some(to)
    }
}
