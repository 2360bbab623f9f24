//! The nodes that have to be worked out again.

use std::collections::BTreeMap;

/// Every edge leads to a later ply, so the nodes of one ply do not depend on each other.
#[derive(Default)]
pub struct Agenda {
    by_ply: BTreeMap<u32, Vec<u32>>,
    is_listed: Vec<bool>,
}

impl Agenda {
    pub fn add(&mut self, ply: u32, at: usize) {
        if at >= self.is_listed.len() {
            self.is_listed.resize(at + 1, false);
        }
        if !std::mem::replace(&mut self.is_listed[at], true) {
            self.by_ply.entry(ply).or_default().push(at as u32);
        }
    }

    pub fn take_first_ply(&mut self) -> Option<Vec<usize>> {
        self.by_ply.pop_first().map(|(_, nodes)| self.strike_off(nodes))
    }

    pub fn take_last_ply(&mut self) -> Option<Vec<usize>> {
        self.by_ply.pop_last().map(|(_, nodes)| self.strike_off(nodes))
    }

    /// They are given in the order in which they lie in memory.
    fn strike_off(&mut self, mut nodes: Vec<u32>) -> Vec<usize> {
        nodes.sort_unstable();
        nodes.iter().for_each(|&at| self.is_listed[at as usize] = false);
        nodes.into_iter().map(|at| at as usize).collect()
    }
}
