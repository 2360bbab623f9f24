//! The exact answer on a tree, for every budget at once: a knapsack over subtrees.

use std::ops::Range;

use super::convolution::convolve;

const NOBODY: u32 = u32::MAX;

/// An edge of a tree with the node below it. A tree lists each branch before its descendants.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    /// How many places it fills with its descendants.
    pub size: u32,
    /// How often it is taken with no instruction.
    pub share: f64,
    /// What gains below it are multiplied by, for the walks that arrive by other ways.
    pub scale: f64,
    /// What an instruction to take it gains with none below; minus infinity if there can be none.
    pub advantage: f64,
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
    spending: Vec<Spending>,
    /// A child, and where `choices` has its part of each budget.
    merges: Vec<(u32, Range<u32>)>,
    choices: Vec<u32>,
}

impl<'a> Knapsack<'a> {
    pub fn new(tree: &'a [Branch], budget: usize) -> Knapsack<'a> {
        let spending = vec![Spending::default(); tree.len()];
        let mut knapsack = Knapsack { tree, spending, merges: Vec::new(), choices: Vec::new() };
        // Finished branches wait here for their parent, the first child on top.
        let mut done: Vec<(usize, Vec<f64>)> = Vec::new();
        for at in (0..tree.len()).rev() {
            let end = at + tree[at].size as usize;
            let others = done.iter().rposition(|(branch, _)| *branch >= end).map_or(0, |i| i + 1);
            let gains = knapsack.combine(at, &mut done[others..], budget);
            knapsack.spending[at].most = gains.len() as u32 - 1;
            done.truncate(others);
            done.push((at, gains));
        }
        knapsack
    }

    /// The budget beyond which more would gain nothing.
    pub fn most(&self) -> usize {
        self.spending[0].most as usize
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
}
