//! A graph with its cycles unfolded, laid out so that one pass values it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    Graph, NodeId, SolveError,
    cycles::{Cycles, State},
    lists::{Lists, NOWHERE},
};

/// In a policy, no instruction.
pub(crate) const FREE: u32 = u32::MAX;

/// The instructed edge of each node, or [`FREE`]. A last entry stands for the source and the sink.
pub(crate) type Policy = Vec<u32>;

/// An edge out of one state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub to: u32,
    /// Whether the solver may choose it.
    pub open: bool,
    pub share: f64,
    /// Added to the value of `to`, however the link is taken.
    pub value: f64,
    pub bonus: f64,
}

/// States in an order in which every link leads forward: first a source that links to the roots,
/// last a sink where walks end. A node on a cycle has a state for each way to arrive at it.
#[derive(Clone, Debug)]
pub(crate) struct Dag {
    /// Each state's node.
    pub node: Vec<u32>,
    /// What the walks that stop in a state add to its value when it has no instruction.
    pub rest: Vec<f64>,
    /// Each state's links, one for each edge of its node.
    pub links: Vec<Link>,
    first: Vec<u32>,
    pub pins: Policy,
}

impl Dag {
    pub fn new(graph: &Graph) -> Result<Dag, SolveError> {
        graph.check()?;
        let (mut targets, mut pins) = (Lists::new(), Vec::new());
        for node in &graph.nodes {
            targets.push(node.edges.iter().map(|edge| edge.to.map_or(NOWHERE, |to| to as u32)));
            pins.push(node.pin.map_or(FREE, |pin| pin as u32));
        }
        let mut dag = Dag::unfold(&targets, &graph.roots, &pins);
        let sink = dag.sink();
        for state in 1..sink {
            let node = &graph.nodes[dag.node[state] as usize];
            let shares: f64 = node.edges.iter().map(|edge| edge.share).sum();
            dag.rest[state] = node.stop * (1.0 - shares).max(0.0);
            for (at, edge) in dag.span(state).zip(&node.edges) {
                let link = &mut dag.links[at];
                let ends = link.to as usize == sink;
                let repeats = ends && edge.to.is_some();
                link.open = edge.bonus.is_some();
                link.share = edge.share;
                link.value = if ends { edge.end } else { 0.0 };
                link.bonus = edge.bonus.filter(|_| !repeats).unwrap_or(0.0);
            }
        }
        Ok(dag)
    }

    /// The states and links of a graph with these `targets` for each node's edges. Only the
    /// source's links have shares; all other numbers are 0.
    pub fn unfold(targets: &Lists, roots: &[(NodeId, f64)], pins: &[u32]) -> Dag {
        let (states, targets) =
            reachable(targets, &Vec::from_iter(roots.iter().map(|root| root.0)));
        let mut waiting = vec![0_u32; states.len()];
        for &to in targets.items.iter().filter(|&&to| to != NOWHERE) {
            waiting[to as usize] += 1;
        }
        // Kahn's algorithm, depth first where possible, which keeps kin close in memory.
        let (mut node, mut first, mut links) = (Vec::new(), vec![0], Vec::new());
        let (mut place, mut ready) = (vec![0; states.len()], vec![0]);
        while let Some(state) = ready.pop() {
            place[state] = node.len() as u32;
            node.push(states[state].0 as u32);
            let link = |&to| Link { to, open: false, share: 0.0, value: 0.0, bonus: 0.0 };
            links.extend(targets.get(state).iter().map(link));
            first.push(links.len() as u32);
            for &to in targets.get(state).iter().rev().filter(|&&to| to != NOWHERE) {
                waiting[to as usize] -= 1;
                if waiting[to as usize] == 0 {
                    ready.push(to as usize);
                }
            }
        }
        for link in &mut links {
            link.to = *place.get(link.to as usize).unwrap_or(&(states.len() as u32));
        }
        links.iter_mut().zip(roots).for_each(|(link, root)| link.share = root.1);
        node.push(pins.len() as u32);
        first.push(links.len() as u32);
        Dag { rest: vec![0.0; node.len()], node, links, first, pins: [pins, &[FREE]].concat() }
    }

    /// The states of the nodes that are marked, which must include the source's. A link to any
    /// other state ends there, at that state's place in `values`.
    pub fn only(&self, is_kept: &[bool], values: &[f64]) -> Dag {
        let states: Vec<usize> =
            (0..self.states()).filter(|&state| is_kept[self.node[state] as usize]).collect();
        let (mut place, sink) = (vec![None; self.states()], states.len() as u32 - 1);
        states.iter().zip(0..).for_each(|(&state, at)| place[state] = Some(at));
        let (mut links, mut first) = (Vec::new(), vec![0]);
        for &state in &states {
            links.extend(self.links(state).iter().map(|link| match place[link.to as usize] {
                Some(to) => Link { to, ..*link },
                None => Link { to: sink, value: link.taken(values), ..*link },
            }));
            first.push(links.len() as u32);
        }
        let node = states.iter().map(|&state| self.node[state]).collect();
        let rest = states.iter().map(|&state| self.rest[state]).collect();
        Dag { node, rest, links, first, pins: self.pins.clone() }
    }

    pub fn states(&self) -> usize {
        self.node.len()
    }

    pub fn sink(&self) -> usize {
        self.node.len() - 1
    }

    #[inline]
    pub fn span(&self, state: usize) -> Range<usize> {
        self.first[state] as usize..self.first[state + 1] as usize
    }

    #[inline]
    pub fn links(&self, state: usize) -> &[Link] {
        &self.links[self.span(state)]
    }

    /// Whether there is just one way to each node.
    pub fn is_tree(&self) -> bool {
        let mut seen = vec![false; self.pins.len()];
        let mut inner = self.links.iter().filter(|link| link.to as usize != self.sink());
        inner.all(|link| !std::mem::replace(&mut seen[self.node[link.to as usize] as usize], true))
    }
}

/// The states that walks can be in, and the states that each leads to. The first is the source.
fn reachable(graph: &Lists, roots: &[NodeId]) -> (Vec<State>, Lists) {
    let cycles = Cycles::new(graph, roots);
    let mut fresh = vec![NOWHERE; graph.keys()];
    let mut within = FxHashMap::default();
    let mut number = |states: &mut Vec<State>, state: State| {
        let slot = match state {
            (node, 0) => &mut fresh[node],
            _ => within.entry(state).or_insert(NOWHERE),
        };
        if *slot == NOWHERE {
            *slot = states.len() as u32;
            states.push(state);
        }
        *slot
    };
    let mut states = vec![(graph.keys(), 0)];
    let mut targets = Lists::new();
    targets.push(roots.iter().map(|&root| number(&mut states, (root, 0))));
    while let Some(&state) = states.get(targets.keys()) {
        targets.push(graph.get(state.0).iter().map(|&to| {
            let next = if to == NOWHERE { None } else { cycles.step(state, to as usize) };
            next.map_or(NOWHERE, |next| number(&mut states, next))
        }));
    }
    (states, targets)
}
