//! The true value and reach of a policy.

use std::collections::BinaryHeap;

use super::{
    Instruction, Solution,
    dag::{Dag, FREE, Link, Policy},
    lists::Lists,
};

impl Link {
    /// Its value when taken by chance.
    #[inline]
    pub fn taken(&self, values: &[f64]) -> f64 {
        self.value + values[self.to as usize]
    }

    /// Its value when taken by instruction.
    #[inline]
    pub fn instructed(&self, values: &[f64]) -> f64 {
        self.bonus + self.taken(values)
    }
}

impl Dag {
    /// The value of a state with no instruction: `rest + Σ share × (link.value + values[to])`.
    #[inline]
    pub fn unprepared(&self, state: usize, values: &[f64]) -> f64 {
        let links = self.links(state).iter();
        links.fold(self.rest[state], |sum, link| sum + link.share * link.taken(values))
    }

    #[inline]
    fn value(&self, state: usize, policy: &[u32], values: &[f64]) -> f64 {
        match policy[self.node[state] as usize] {
            FREE => self.unprepared(state, values),
            edge => self.links(state)[edge as usize].instructed(values),
        }
    }

    /// The value of each state.
    pub fn values(&self, policy: &[u32]) -> Vec<f64> {
        let mut values = vec![0.0; self.states()];
        for state in (0..self.states()).rev() {
            values[state] = self.value(state, policy, &values);
        }
        values
    }

    /// The value of each state if instructions cost nothing.
    pub fn unlimited(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.states()];
        for state in (0..self.states()).rev() {
            let mut best = self.value(state, &self.pins, &values);
            if self.pins[self.node[state] as usize] == FREE {
                let open = self.links(state).iter().filter(|link| link.open);
                best = open.fold(best, |best, link| best.max(link.instructed(&values)));
            }
            values[state] = best;
        }
        values
    }

    /// The weight of the walks through each state.
    pub fn flows(&self, policy: &[u32]) -> Vec<f64> {
        let mut flows = vec![0.0; self.states()];
        flows[0] = 1.0;
        for state in 0..self.states() {
            let (flow, links) = (flows[state], self.links(state));
            match policy[self.node[state] as usize] {
                _ if flow == 0.0 => {}
                FREE => links.iter().for_each(|link| flows[link.to as usize] += flow * link.share),
                edge => flows[links[edge as usize].to as usize] += flow,
            }
        }
        flows
    }

    /// An instruction gains `Σ flow × (value − unprepared)` over the states of its node.
    /// No walk passes two states of one node, so their reaches and gains add up exactly.
    pub fn solution(&self, policy: &[u32]) -> Solution {
        let (values, flows) = (self.values(policy), self.flows(policy));
        let (mut reach, mut gain) = (vec![0.0; policy.len()], vec![0.0; policy.len()]);
        for (state, &flow) in flows.iter().enumerate().filter(|(_, flow)| **flow > 0.0) {
            let node = self.node[state] as usize;
            reach[node] += flow;
            if policy[node] != FREE {
                gain[node] += flow * (values[state] - self.unprepared(state, &values));
            }
        }
        let mut instructions = Vec::new();
        for (node, &edge) in policy.iter().enumerate().filter(|(_, edge)| **edge != FREE) {
            let edge = edge as usize;
            instructions.push(Instruction { node, edge, reach: reach[node], gain: gain[node] });
        }
        reach.pop();
        Solution { value: values[0], instructions, reach }
    }
}

/// Revalues only what lies above a change, to the same bits as a whole pass would.
pub(super) struct Revaluer<'a> {
    dag: &'a Dag,
    states: Lists,
    parents: Lists,
}

impl<'a> Revaluer<'a> {
    pub fn new(dag: &'a Dag) -> Revaluer<'a> {
        let links = (0..dag.states())
            .flat_map(|state| dag.links(state).iter().map(move |link| (link.to, state as u32)));
        Revaluer {
            dag,
            states: Lists::of(dag.pins.len(), dag.node.iter().copied().zip(0..)),
            parents: Lists::of(dag.states(), links.filter(|link| link.0 as usize != dag.sink())),
        }
    }

    /// Brings `values` up to date with a policy that has changed at `nodes`.
    pub fn update(&self, policy: &Policy, nodes: impl Iterator<Item = u32>, values: &mut [f64]) {
        let mut stale: BinaryHeap<u32> =
            nodes.flat_map(|node| self.states.get(node as usize)).copied().collect();
        let mut last = None;
        while let Some(state) = stale.pop() {
            if last.replace(state) != Some(state) {
                let value = self.dag.value(state as usize, policy, values);
                if std::mem::replace(&mut values[state as usize], value) != value {
                    stale.extend(self.parents.get(state as usize));
                }
            }
        }
    }
}
