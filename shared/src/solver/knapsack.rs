//! The exact answer on a tree, for every budget at once: a knapsack over subtrees.

use std::ops::Range;

use super::convolution::convolve;

const NOBODY: u32 = u32::MAX;

/// An edge of a tree with the node below it. A tree lists each branch before its descendants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// How many places it fills with its descendants.
    pub size: u64,
    /// How often it is taken with no instruction.
    pub share: f64,
    /// What gains below it are multiplied by, for the walks that arrive by other ways.
    pub scale: f64,
    /// What an instruction to take it gains with none below; minus infinity if there can be none.
    pub advantage: f64,
}

/// The best instructions below a branch, for each budget until more would gain nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// The gain for each budget from 0.
    pub gains: Vec<f64>,
    /// For each budget, how many of `toggles` lead to its instructions.
    pub ends: Vec<u32>,
    /// Branches, counted from the top one, that become instructed or cease to be.
    pub toggles: Vec<u32>,
}

impl Plan {
    /// The toggles that lead from one budget to another.
    pub(crate) fn between(&self, from: usize, to: usize) -> &[u32] {
        &self.toggles[self.ends[from.min(to)] as usize..self.ends[from.max(to)] as usize]
    }
}

/// How a node spends each budget, and which it is spending now.
#[derive(Clone, Default)]
struct Spending {
    /// The most that it can use.
    most: u32,
    now: u32,
    /// Where `choices` has the child to instruct for each budget, if there ever is one.
    picks: Option<u32>,
    /// The children that share the budget when none is instructed, in `merges`.
    merges: Range<u32>,
}

/// A solved tree, which can be moved from one budget's instructions to another's.
pub(super) struct Knapsack<'a> {
    tree: &'a [Branch],
    given: &'a [(usize, Plan)],
    gains: Vec<f64>,
    spending: Vec<Spending>,
    /// A child, and where `choices` has its part of each budget.
    merges: Vec<(u32, Range<u32>)>,
    choices: Vec<u32>,
}

impl<'a> Knapsack<'a> {
    /// Solves `tree`, but for the branches whose plans are `given`, which are in rising order.
    pub fn new(tree: &'a [Branch], budget: usize, given: &'a [(usize, Plan)]) -> Knapsack<'a> {
        let mut knapsack = Knapsack {
            tree,
            given,
            gains: Vec::new(),
            spending: vec![Spending::default(); tree.len()],
            merges: Vec::new(),
            choices: Vec::new(),
        };
        let mut order = Vec::new();
        let (mut at, mut plans) = (0, given.iter().peekable());
        while at < tree.len() {
            let plan = plans.next_if(|(branch, _)| *branch == at).map(|(_, plan)| plan);
            order.push((at, plan));
            at += if plan.is_some() { tree[at].size as usize } else { 1 };
        }
        // Finished branches wait here for their parent, the first child on top.
        let mut done: Vec<(usize, Vec<f64>)> = Vec::new();
        for (at, plan) in order.into_iter().rev() {
            let end = at + tree[at].size as usize;
            let others = done.iter().rposition(|(branch, _)| *branch >= end).map_or(0, |i| i + 1);
            let gains = match plan {
                Some(plan) => plan.gains.clone(),
                None => knapsack.combine(at, &mut done[others..], budget),
            };
            knapsack.spending[at].most = gains.len() as u32 - 1;
            done.truncate(others);
            done.push((at, gains));
        }
        knapsack.gains = done.swap_remove(0).1;
        knapsack
    }

    /// A node's curve from those of its children. At budget `n` it is the larger of:
    /// - with no instruction, the (max, +) convolution of `share × scale × gains` of all children;
    /// - with one, the largest `advantage + scale × gains[n − 1]` of any child.
    fn combine(&mut self, at: usize, children: &mut [(usize, Vec<f64>)], limit: usize) -> Vec<f64> {
        // Short curves first, as each merge costs the length of all before it.
        children.sort_unstable_by_key(|(child, gains)| (gains.len(), *child));
        let mut best = vec![0.0];
        let first_merge = self.merges.len() as u32;
        for (child, gains) in children.iter().filter(|(_, gains)| gains.len() > 1) {
            let weight = self.tree[*child].share * self.tree[*child].scale;
            if weight > 0.0 {
                let weighted: Vec<f64> = gains.iter().map(|gain| weight * gain).collect();
                let start = self.choices.len() as u32;
                best = convolve(&best, &weighted, limit, &mut self.choices);
                self.merges.push((*child as u32, start..self.choices.len() as u32));
            }
        }
        self.spending[at].merges = first_merge..self.merges.len() as u32;

        let tree = self.tree;
        let open = children.iter().filter(|(child, _)| tree[*child].advantage.is_finite());
        if let Some((_, longest)) = open.clone().next_back() {
            best.resize(best.len().max(longest.len().min(limit) + 1), best[best.len() - 1]);
            let start = self.choices.len();
            self.spending[at].picks = Some(start as u32);
            self.choices.resize(start + best.len(), NOBODY);
            for (child, gains) in open {
                let Branch { scale, advantage, .. } = tree[*child];
                for budget in 1..best.len() {
                    let gain = advantage + scale * gains[budget.min(gains.len()) - 1];
                    if gain > best[budget] {
                        (best[budget], self.choices[start + budget]) = (gain, *child as u32);
                    } else if budget >= gains.len() {
                        break;
                    }
                }
            }
        }
        while matches!(best[..], [.., before, last] if last <= before) {
            best.pop();
        }
        best
    }

    /// Moves to the instructions for `budget`, and returns the branches that change.
    pub fn spend(&mut self, budget: usize) -> Vec<u32> {
        let mut toggles = Vec::new();
        let mut pending = vec![(0, budget as u32)];
        while let Some((at, budget)) = pending.pop() {
            let spending = &mut self.spending[at as usize];
            let budget = budget.min(spending.most);
            let before = std::mem::replace(&mut spending.now, budget);
            if before == budget {
                continue;
            }
            if let Ok(found) = self.given.binary_search_by_key(&(at as usize), |given| given.0) {
                let changes = self.given[found].1.between(before as usize, budget as usize);
                toggles.extend(changes.iter().map(|branch| at + branch));
                continue;
            }
            let pick = |budget| {
                spending.picks.map_or(NOBODY, |start| self.choices[(start + budget) as usize])
            };
            let (old, new) = (pick(before), pick(budget));
            if old != new {
                toggles.extend([old, new].into_iter().filter(|&child| child != NOBODY));
            }
            let merges = &self.merges[spending.merges.start as usize..spending.merges.end as usize];
            if old != new && old != NOBODY && (new != NOBODY || merges.iter().all(|m| m.0 != old)) {
                pending.push((old, 0));
            }
            let mut left = if new == NOBODY { budget } else { 0 };
            for (child, splits) in merges.iter().rev().filter(|(child, _)| *child != new) {
                left = left.min(splits.len() as u32 - 1);
                let part = self.choices[(splits.start + left) as usize];
                pending.push((*child, part));
                left -= part;
            }
            if new != NOBODY {
                pending.push((new, budget - 1));
            }
        }
        toggles.sort_unstable();
        toggles.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect()
    }

    /// The instructions for every budget.
    pub fn plan(mut self) -> Plan {
        let mut plan = Plan { gains: std::mem::take(&mut self.gains), ..Plan::default() };
        for budget in 0..plan.gains.len() {
            plan.toggles.extend(self.spend(budget));
            plan.ends.push(plan.toggles.len() as u32);
        }
        plan
    }
}
