//! Cuts a tree into parts for workers, and merges their curves. The cuts do not depend on the
//! workers, and the answer does not depend on the cuts.

use super::{Branch, Plan, SolveError, knapsack::Knapsack};

/// A tree is cut into about this many parts, if they are then within these sizes.
const PARTS: usize = 16;
const MIN_BRANCHES: usize = 2_000;
const MAX_BRANCHES: usize = 32_000;

/// Subtrees to solve, each by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    branches: Vec<Branch>,
    budget: usize,
}

impl Part {
    /// The part, if `branches` are whole subtrees with sound numbers.
    pub fn new(branches: Vec<Branch>, budget: usize) -> Option<Part> {
        let mut ends = vec![branches.len() as u64];
        for (at, branch) in (0..).zip(&branches) {
            while ends.pop_if(|end| *end == at).is_some() {}
            let sound = (1..=ends.last()? - at).contains(&branch.size)
                && (0.0..f64::INFINITY).contains(&branch.share)
                && (0.0..f64::INFINITY).contains(&branch.scale)
                && branch.advantage < f64::INFINITY;
            ends.push(sound.then(|| at + branch.size)?);
        }
        Some(Part { budget: budget.min(branches.len()), branches })
    }

    /// Its subtrees, one after another.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// The most instructions that any subtree may have.
    pub fn budget(&self) -> usize {
        self.budget
    }

    fn subtrees(&self) -> impl Iterator<Item = &[Branch]> {
        let mut rest = &self.branches[..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.size as usize))
    }

    /// A plan for each subtree.
    pub fn solve(&self) -> Vec<Plan> {
        self.subtrees().map(|tree| Knapsack::new(tree, self.budget, &[]).plan()).collect()
    }

    /// Whether `plans` have the shape of an answer to this part.
    pub fn admits(&self, plans: &[Plan]) -> bool {
        let fits = |(tree, plan): (&[Branch], &Plan)| {
            let open = |at: &u32| tree.get(*at as usize).is_some_and(|b| b.advantage.is_finite());
            (1..=self.budget + 1).contains(&plan.gains.len())
                && plan.gains.iter().all(|gain| gain.is_finite())
                && plan.ends.len() == plan.gains.len()
                && plan.ends.is_sorted()
                && plan.ends[0] == 0
                && plan.ends[plan.ends.len() - 1] as usize == plan.toggles.len()
                && plan.toggles.iter().all(open)
        };
        self.subtrees().count() == plans.len() && self.subtrees().zip(plans).all(fits)
    }
}

/// Whoever solves parts.
pub trait Workers {
    /// Why they might not.
    type Error: From<SolveError>;

    /// What [`Part::solve`] gives for each part, in order.
    fn solve(&self, parts: impl Iterator<Item = Part>) -> Result<Vec<Vec<Plan>>, Self::Error>;
}

/// The calling thread.
pub struct Local;

impl Workers for Local {
    type Error = SolveError;

    fn solve(&self, parts: impl Iterator<Item = Part>) -> Result<Vec<Vec<Plan>>, SolveError> {
        Ok(parts.map(|part| part.solve()).collect())
    }
}

/// The plan of a whole tree.
pub(super) fn plan<W: Workers>(
    tree: &[Branch],
    budget: usize,
    workers: &W,
) -> Result<Plan, W::Error> {
    let grain = (tree.len() / PARTS).clamp(MIN_BRANCHES, MAX_BRANCHES);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let (mut at, mut filled) = (0, grain);
    while let Some(branch) = tree.get(at) {
        let size = branch.size as usize;
        if size > grain || size == 1 {
            at += 1;
            continue;
        }
        if filled >= grain {
            groups.push(Vec::new());
            filled = 0;
        }
        groups.last_mut().expect("a group is open").push(at);
        (at, filled) = (at + size, filled + size);
    }
    let part = |group: &Vec<usize>| {
        let subtrees: Vec<_> =
            group.iter().map(|&at| &tree[at..][..tree[at].size as usize]).collect();
        Part { branches: subtrees.concat(), budget }
    };
    let plans = workers.solve(groups.iter().map(part))?;
    let given: Vec<_> = groups.into_iter().flatten().zip(plans.into_iter().flatten()).collect();
    Ok(Knapsack::new(tree, budget, &given).plan())
}
