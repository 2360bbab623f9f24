//! A graph with its cycles unfolded, laid out so that one pass values it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    Graph, SolveError,
    cycles::{Cycles, State},
    lists::Lists,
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
        let unfolded = Unfolded::new(graph);
        let order = unfolded.sorted();
        let mut place = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&state, at)| place[state as usize] = at);

        let (sink, nowhere) = (order.len() as u32, graph.nodes.len() as u32);
        let pins = graph.nodes.iter().map(|node| node.pin.map_or(FREE, |pin| pin as u32));
        let mut dag = Dag {
            node: vec![nowhere],
            rest: vec![0.0],
            links: Vec::with_capacity(unfolded.targets.items.len()),
            first: vec![0],
            pins: pins.chain([FREE]).collect(),
        };
        for (&(_, share), &to) in graph.roots.iter().zip(unfolded.targets.get(0)) {
            let to = place[to as usize];
            dag.links.push(Link { to, open: false, share, value: 0.0, bonus: 0.0 });
        }
        for &state in &order[1..] {
            let id = unfolded.states[state as usize].0;
            let node = &graph.nodes[id];
            let shares: f64 = node.edges.iter().map(|edge| edge.share).sum();
            dag.node.push(id as u32);
            dag.rest.push(node.stop * (1.0 - shares).max(0.0));
            dag.first.push(dag.links.len() as u32);
            for (edge, &to) in node.edges.iter().zip(unfolded.targets.get(state as usize)) {
                let repeats = to == ENDS && edge.to.is_some();
                dag.links.push(Link {
                    to: if to == ENDS { sink } else { place[to as usize] },
                    open: edge.bonus.is_some(),
                    share: edge.share,
                    value: if to == ENDS { edge.end } else { 0.0 },
                    bonus: edge.bonus.filter(|_| !repeats).unwrap_or(0.0),
                });
            }
        }
        dag.node.push(nowhere);
        dag.rest.push(0.0);
        dag.first.extend([dag.links.len() as u32; 2]);
        Ok(dag)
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

const ENDS: u32 = u32::MAX;

/// The states that walks can be in, in the order found. The first is the source.
struct Unfolded {
    states: Vec<State>,
    targets: Lists,
}

impl Unfolded {
    fn new(graph: &Graph) -> Unfolded {
        let cycles = Cycles::new(graph);
        let mut fresh = vec![ENDS; graph.nodes.len()];
        let mut within = FxHashMap::default();
        let mut number = |states: &mut Vec<State>, state: State| {
            let slot = match state {
                (node, 0) => &mut fresh[node],
                _ => within.entry(state).or_insert(ENDS),
            };
            if *slot == ENDS {
                *slot = states.len() as u32;
                states.push(state);
            }
            *slot
        };
        let mut states = vec![(0, 0)];
        let mut targets = Lists::new();
        targets.push(graph.roots.iter().map(|root| number(&mut states, (root.0, 0))));
        while let Some(&state) = states.get(targets.keys()) {
            targets.push(graph.nodes[state.0].edges.iter().map(|edge| {
                let next = edge.to.and_then(|to| cycles.step(state, to));
                next.map_or(ENDS, |next| number(&mut states, next))
            }));
        }
        Unfolded { states, targets }
    }

    /// Parents before children, and depth first where possible, which keeps kin close in memory.
    fn sorted(&self) -> Vec<u32> {
        let mut waiting = vec![0_u32; self.states.len()];
        for &to in self.targets.items.iter().filter(|&&to| to != ENDS) {
            waiting[to as usize] += 1;
        }
        let (mut order, mut ready) = (Vec::with_capacity(self.states.len()), vec![0]);
        while let Some(state) = ready.pop() {
            order.push(state);
            for &to in self.targets.get(state as usize).iter().rev().filter(|&&to| to != ENDS) {
                waiting[to as usize] -= 1;
                if waiting[to as usize] == 0 {
                    ready.push(to);
                }
            }
        }
        order
    }
}
