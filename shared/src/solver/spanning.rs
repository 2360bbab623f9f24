//! Stands a tree in for a graph. A state's parent link is the one with the largest flow into it,
//! so its instruction is paid for once; the other links see only what is already decided there.

use super::{
    dag::{Dag, FREE, Link},
    knapsack::Branch,
};

/// The weight of the most promising choice that the guide does not make, and of any other. They
/// give a place in the tree to nodes that no walk reaches yet.
const PROMISING: f64 = 1e-2;
const UNLIKELY: f64 = 1e-4;
/// A smaller advantage is a rounding error.
const NEGLIGIBLE: f64 = 1e-13;
const MAX_SCALE: f64 = 16.0;
const NO_LINK: u32 = u32::MAX;

/// What a spanning tree is built from.
pub(super) struct TreeBuilder<'a> {
    /// Instructions that stay, and are paid for already.
    pub kept: &'a [u32],
    /// The values of states under those alone.
    pub values: &'a [f64],
    /// A guess at the answer, which says where walks go.
    pub guide: &'a [u32],
    /// The values of states with no budget.
    pub unlimited: &'a [f64],
    /// Whether gains count for the walks that arrive by other links too.
    pub pooled: bool,
}

/// The part of a spanning tree in which instructions can gain anything.
pub(super) struct Spanning {
    pub branches: Vec<Branch>,
    /// The node and edge of each branch.
    pub labels: Vec<(u32, u32)>,
}

impl TreeBuilder<'_> {
    /// Calls `visit` with each link of a state, and the share that the guide would give it.
    #[inline]
    fn likely(&self, dag: &Dag, state: usize, mut visit: impl FnMut(usize, &Link, f64)) {
        let (node, links) = (dag.node[state] as usize, dag.links(state));
        if let Some(link) = links.get(self.kept[node] as usize) {
            return visit(self.kept[node] as usize, link, 1.0);
        }
        for (edge, link) in links.iter().enumerate() {
            let share = match self.guide[node] {
                FREE => link.share,
                chosen if chosen as usize == edge => 1.0,
                _ => link.share * UNLIKELY,
            };
            let least_share = match link.open {
                true if link.instructed(self.unlimited) >= self.unlimited[state] => PROMISING,
                true => UNLIKELY,
                false => 0.0,
            };
            visit(edge, link, share.max(least_share));
        }
    }

    /// For each state, its parent link and its scale; for each node, the one state in which it may
    /// be instructed. If gains are pooled, `scale = min(all flow in / parent's flow, MAX_SCALE)`.
    fn pick_parents(&self, dag: &Dag) -> (Vec<(u32, f64)>, Vec<u32>) {
        let mut flows = vec![0.0; dag.states()];
        flows[0] = 1.0;
        let mut main = vec![NO_LINK; dag.pins.len()];
        for state in 0..dag.sink() {
            let (flow, main) = (flows[state], &mut main[dag.node[state] as usize]);
            if flows.get(*main as usize).is_none_or(|most| flow > *most) {
                *main = state as u32;
            }
            self.likely(dag, state, |_, link, share| flows[link.to as usize] += flow * share);
        }
        let mut parents = vec![(NO_LINK, -1.0); dag.states()];
        for state in 0..dag.sink() {
            if state > 0 && parents[state].0 == NO_LINK {
                continue;
            }
            let node = dag.node[state] as usize;
            let decides = main[node] as usize == state || self.kept[node] != FREE;
            self.likely(dag, state, |edge, link, share| {
                let (flow, parent) = (flows[state] * share, &mut parents[link.to as usize]);
                if share > 0.0 && (decides || link.share > 0.0) && flow > parent.1 {
                    *parent = ((dag.span(state).start + edge) as u32, flow);
                }
            });
        }
        for ((_, own), all) in parents.iter_mut().zip(flows) {
            *own = if self.pooled && *own > 0.0 { (all / *own).min(MAX_SCALE) } else { 1.0 };
        }
        (parents, main)
    }

    pub fn span(&self, dag: &Dag) -> Spanning {
        let (parents, main) = self.pick_parents(dag);
        // Bottom up, the branches worth keeping, each with its edge and the state below it.
        let mut found: Vec<(Branch, u32, u32)> = Vec::new();
        let mut below = vec![(0..0, 0); dag.states()];
        for state in (0..dag.sink()).rev().filter(|&s| s == 0 || parents[s].0 != NO_LINK) {
            let node = dag.node[state] as usize;
            let decides = self.kept[node] == FREE && main[node] as usize == state;
            let (start, mut leaf) = (found.len(), None);
            for ((link, at), edge) in dag.links(state).iter().zip(dag.span(state)).zip(0..) {
                let advantage = match link.open && decides {
                    true => link.instructed(self.values) - self.values[state],
                    false => f64::NEG_INFINITY,
                };
                let share = if self.kept[node] == FREE { link.share } else { 1.0 };
                let ((from, scale), size) = (parents[link.to as usize], below[link.to as usize].1);
                if from as usize == at && size > 0 {
                    let advantage = if advantage.abs() < NEGLIGIBLE { 0.0 } else { advantage };
                    found.push((Branch { size: size + 1, share, scale, advantage }, edge, link.to));
                } else if advantage > leaf.map_or(NEGLIGIBLE, |(best, _)| best) {
                    leaf = Some((advantage, edge));
                }
            }
            found.extend(leaf.map(|(advantage, edge)| {
                (Branch { size: 1, share: 0.0, scale: 1.0, advantage }, edge, dag.sink() as u32)
            }));
            let size = found[start..].iter().map(|(branch, ..)| branch.size).sum::<u32>();
            below[state] = (start as u32..found.len() as u32, size);
        }

        let top =
            Branch { size: below[0].1 + 1, share: 1.0, scale: 1.0, advantage: f64::NEG_INFINITY };
        let mut tree = Spanning { branches: vec![top], labels: vec![(dag.node[0], FREE)] };
        let mut path = vec![(0, below[0].0.clone())];
        while let Some((state, children)) = path.last_mut() {
            match children.next().map(|child| found[child as usize]) {
                Some((branch, edge, to)) => {
                    tree.branches.push(branch);
                    tree.labels.push((dag.node[*state], edge));
                    path.push((to as usize, below[to as usize].0.clone()));
                }
                None => drop(path.pop()),
            }
        }
        tree
    }
}
