//! Finds the cycles of a graph, and says what a walk must remember to notice a repetition.

use rustc_hash::FxHashSet;

use super::{
    NodeId,
    lists::{Lists, NOWHERE},
};

const UNSEEN: u32 = u32::MAX;
/// Unfolding may add this many states for each node of a component, and no more than
/// [`SPARE_STATES`] and the size of the graph in all.
const STATES_A_NODE: usize = 512;
const SPARE_STATES: usize = 20_000;

/// A node, and a bit for each node of its component that the walk has already left.
pub(super) type State = (NodeId, u64);

/// The strongly connected components that the roots reach.
pub(super) struct Cycles {
    component: Vec<u32>,
    /// A node's place in its component, nearest to the roots first.
    rank: Vec<u32>,
    /// Components in which only edges to a later rank are followed.
    tangled: Vec<bool>,
}

impl Cycles {
    pub fn new(graph: &Lists, roots: &[NodeId]) -> Cycles {
        let graph = &toward_cycles(graph);
        let (component, count) = components(graph, roots);
        let mut rank = vec![0; graph.keys()];
        let mut sizes = vec![0; count];
        let mut order = breadth_first(graph, roots);
        for &node in &order {
            rank[node] = sizes[component[node] as usize];
            sizes[component[node] as usize] += 1;
        }
        let mut cycles = Cycles { component, rank, tangled: vec![false; count] };

        order.retain(|&node| sizes[cycles.component[node] as usize] > 1);
        order.sort_by_key(|&node| cycles.component[node]);
        let mut spare = SPARE_STATES + graph.keys();
        for members in order.chunk_by(|&a, &b| cycles.component[a] == cycles.component[b]) {
            let states = cycles.unfolded(graph, members, spare.min(STATES_A_NODE * members.len()));
            cycles.tangled[cycles.component[members[0]] as usize] = states.is_none();
            spare -= states.unwrap_or(0);
        }
        cycles
    }

    /// The state after a step to `to`, or `None` if the step repeats.
    pub fn step(&self, (from, left): State, to: NodeId) -> Option<State> {
        if self.component[from] == UNSEEN || self.component[from] != self.component[to] {
            return Some((to, 0));
        }
        if self.tangled[self.component[to] as usize] {
            return (self.rank[to] > self.rank[from]).then_some((to, 0));
        }
        let left = left | 1 << self.rank[from];
        (left & 1 << self.rank[to] == 0).then_some((to, left))
    }

    /// How many more states a component has when unfolded, unless that is over `limit`.
    fn unfolded(&self, graph: &Lists, members: &[NodeId], limit: usize) -> Option<usize> {
        if members.len() > u64::BITS as usize {
            return None;
        }
        let mut pending: Vec<State> = members.iter().map(|&node| (node, 0)).collect();
        let mut seen = FxHashSet::default();
        while let Some(state) = pending.pop() {
            let next = targets(graph, state.0).filter_map(|to| self.step(state, to));
            pending.extend(next.filter(|&next| next.1 != 0 && seen.insert(next)));
            if seen.len() > limit {
                return None;
            }
        }
        Some(seen.len())
    }
}

fn targets(graph: &Lists, node: NodeId) -> impl Iterator<Item = NodeId> {
    graph.get(node).iter().filter(|&&to| to != NOWHERE).map(|&to| to as usize)
}

/// Only the edges that may lead to a cycle. Every cycle has an edge back to a node that is no later,
/// and where parents mostly come first, few nodes lead to such an edge.
fn toward_cycles(graph: &Lists) -> Lists {
    let mut leads_back = vec![false; graph.keys()];
    for node in (0..graph.keys()).rev() {
        leads_back[node] = targets(graph, node).any(|to| to <= node || leads_back[to]);
    }
    let mut kept = Lists::new();
    for node in 0..graph.keys() {
        kept.push(targets(graph, node).filter(|&to| leads_back[to]).map(|to| to as u32));
    }
    kept
}

fn breadth_first(graph: &Lists, roots: &[NodeId]) -> Vec<NodeId> {
    let mut seen = vec![false; graph.keys()];
    let mut fresh = |node: &NodeId| !std::mem::replace(&mut seen[*node], true);
    let mut order: Vec<NodeId> = roots.iter().copied().filter(&mut fresh).collect();
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        order.extend(targets(graph, node).filter(&mut fresh));
        done += 1;
    }
    order
}

/// Kosaraju's algorithm: each node's component, numbered from the roots, and how many there are.
fn components(graph: &Lists, roots: &[NodeId]) -> (Vec<u32>, usize) {
    let (mut seen, mut finished) = (vec![false; graph.keys()], Vec::new());
    let mut fresh = |node: &NodeId| !std::mem::replace(&mut seen[*node], true);
    for &root in roots {
        let mut path = Vec::from_iter(fresh(&root).then(|| (root, targets(graph, root))));
        while let Some((_, edges)) = path.last_mut() {
            match edges.find(&mut fresh) {
                Some(next) => path.push((next, targets(graph, next))),
                None => finished.extend(path.pop().map(|(node, _)| node as u32)),
            }
        }
    }
    let edges = |&from: &u32| graph.get(from as usize).iter().map(move |&to| (to, from));
    let parents = Lists::of(graph.keys(), finished.iter().flat_map(edges));
    let (mut component, mut count) = (vec![UNSEEN; graph.keys()], 0);
    let mut pending = Vec::new();
    for &first in finished.iter().rev() {
        count += u32::from(component[first as usize] == UNSEEN);
        pending.push(first);
        while let Some(node) = pending.pop() {
            if component[node as usize] == UNSEEN {
                component[node as usize] = count - 1;
                pending.extend(parents.get(node as usize));
            }
        }
    }
    (component, count as usize)
}
