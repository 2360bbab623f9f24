//! Improves an answer in rounds. A round keeps some of the best instructions so far, spends the
//! rest of the budget on a spanning tree, and values the result on the whole graph.

use super::{
    Solution, SolveError,
    dag::{Dag, FREE, Link, Policy},
    knapsack::Knapsack,
    pricing::priced,
    shortlist::shortlist,
    spanning::TreeBuilder,
    walk::Revaluer,
};

/// An answer has spent its budget if it has this part, since transpositions may leave a little over.
const SPENT_PART: f64 = 0.95;
/// The part of the Lagrangian relaxation's answer that is kept.
const PRICED_PART: f64 = 0.9;
/// The rounds that polish an answer: the part of the budget whose best answer is the guide, and
/// the part of that answer to keep, strongest first.
const ROUNDS: [(f64, f64); 3] = [(1.0, 0.5), (1.0, 0.8), (1.0, 0.95)];
/// More for a curve, whose small budgets may want other lines than its largest.
const CURVE_ROUNDS: [(f64, f64); 3] = [(0.03, 0.5), (0.1, 0.7), (0.3, 0.7)];
/// A small graph also gets random rounds, until it has had this many or walked this many links.
const RANDOM_ROUNDS: usize = 60;
const RANDOM_LINKS: usize = 200_000;
/// A smaller improvement is a rounding error.
const SLACK: f64 = 1e-14;

/// Nodes and edges that enter or leave. Each answer of a round is a prefix of one such list.
type Toggles = Vec<(u32, u32)>;

/// Which budgets' answers are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    WholeBudget,
    Curve,
}

/// The best known answer for one budget.
#[derive(Clone, Copy)]
struct Best {
    value: f64,
    round: usize,
    toggles: usize,
}

pub(crate) struct Search<'a> {
    dag: &'a Dag,
    unlimited: Vec<f64>,
    /// Only a search for the curve has one.
    revaluer: Option<Revaluer<'a>>,
    pins: usize,
    rounds: Vec<Toggles>,
    /// By budget; never falling.
    best: Vec<Best>,
    budget: usize,
}

impl<'a> Search<'a> {
    pub fn run(dag: &'a Dag, budget: usize, goal: Goal) -> Result<Search<'a>, SolveError> {
        let mut search = Search::new(dag, budget)?;
        if let Some(shortlist) = shortlist(dag, budget) {
            let mut found = Search::new(&shortlist, budget)?;
            found.improve(goal);
            // Rival lines can fill a shortlist, and then the rest of the budget belongs elsewhere.
            let spent = found.policy(budget).iter().filter(|&&edge| edge != FREE).count();
            if spent as f64 >= SPENT_PART * budget as f64 {
                return Ok(Search { rounds: found.rounds, best: found.best, ..search });
            }
        }
        search.improve(goal);
        Ok(search)
    }

    fn new(dag: &'a Dag, budget: usize) -> Result<Search<'a>, SolveError> {
        let pins = dag.pins.iter().filter(|&&pin| pin != FREE).count();
        if pins > budget {
            return Err(SolveError::Pins { pins, budget });
        }
        let start = Best { value: dag.values(&dag.pins)[0], round: 0, toggles: 0 };
        let best = vec![start; budget.min(dag.pins.len()) + 1];
        let rounds = vec![Vec::new()];
        Ok(Search { dag, unlimited: Vec::new(), revaluer: None, pins, rounds, best, budget })
    }

    fn improve(&mut self, goal: Goal) {
        let (dag, most) = (self.dag, self.best.len() - 1);
        self.unlimited = dag.unlimited();
        self.revaluer = (goal == Goal::Curve).then(|| Revaluer::new(dag));
        self.round(&dag.pins, &dag.pins, false);
        if dag.is_tree() || most == self.pins {
            return;
        }
        let ideal = self.ideal();
        self.round(&ideal, &ideal, true);
        let guide = self.policy(most);
        self.round(&dag.pins, &guide, true);
        let guide = priced(dag, self.policy(most), most - self.pins, self.price(&guide));
        self.round(&self.strongest(&guide, PRICED_PART), &guide, true);
        let small = if goal == Goal::Curve { &CURVE_ROUNDS[..] } else { &[] };
        for &(budget, keep) in ROUNDS.iter().chain(small) {
            let guide = self.policy((budget * most as f64) as usize);
            self.round(&self.strongest(&guide, keep), &guide, true);
        }
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..RANDOM_ROUNDS.min(RANDOM_LINKS / dag.links.len()) {
            let lower = goal == Goal::Curve && rng.bool();
            let guide = self.policy(if lower { rng.u32(..=most as u32) as usize } else { most });
            let (kept, guide) = self.perturb(guide, &mut rng);
            self.round(&kept, &guide, rng.bool());
        }
    }

    fn round(&mut self, kept: &Policy, guide: &Policy, pooled: bool) {
        let dag = self.dag;
        let unpinned = |&(node, &edge): &(u32, &u32)| edge != dag.pins[node as usize];
        let mut toggles: Toggles =
            (0..).zip(kept).filter(unpinned).map(|(node, &edge)| (node, edge)).collect();
        let spent = self.pins + toggles.len();
        let Some(left) = (self.best.len() - 1).checked_sub(spent) else { return };
        let mut values = dag.values(kept);
        let tree = TreeBuilder { kept, values: &values, guide, unlimited: &self.unlimited, pooled }
            .span(dag);

        let round = self.rounds.len();
        let mut policy = kept.clone();
        let mut apply = |policy: &mut Policy, branches: &[u32]| {
            let start = toggles.len();
            toggles.extend(branches.iter().map(|&branch| tree.labels[branch as usize]));
            // A node may change its edge, so those that leave go first.
            toggles[start..].sort_by_key(|&(node, edge)| policy[node as usize] != edge);
            toggle(policy, &toggles[start..]);
            toggles.len()
        };
        let mut offer = |budget: usize, value: f64, toggles: usize| {
            if value > self.best[budget].value + SLACK {
                self.best[budget] = Best { value, round, toggles };
            }
        };
        let mut knapsack = Knapsack::new(&tree.branches, left);
        if let Some(revaluer) = &self.revaluer {
            for budget in 0..=knapsack.most() {
                let branches = knapsack.spend(budget);
                let length = apply(&mut policy, &branches);
                let nodes = branches.iter().map(|&branch| tree.labels[branch as usize].0);
                revaluer.update(&policy, nodes, &mut values);
                offer(spent + budget, values[0], length);
            }
        } else {
            let length = apply(&mut policy, &knapsack.spend(left));
            offer(spent + left, dag.values(&policy)[0], length);
        }
        self.rounds.push(toggles);
        for budget in 1..self.best.len() {
            if self.best[budget].value <= self.best[budget - 1].value + SLACK {
                self.best[budget] = self.best[budget - 1];
            }
        }
    }

    /// The best instructions found for a budget.
    pub fn policy(&self, budget: usize) -> Policy {
        let best = self.best[budget.min(self.best.len() - 1)];
        let mut policy = self.dag.pins.clone();
        toggle(&mut policy, &self.rounds[best.round][..best.toggles]);
        policy
    }

    /// Every instruction that helps and is reached. Where the budget allows it, nothing is better.
    fn ideal(&self) -> Policy {
        let (dag, values) = (self.dag, &self.unlimited);
        let mut policy = dag.pins.clone();
        let mut reached = vec![false; dag.states()];
        reached[0] = true;
        for state in 0..dag.sink() {
            if !reached[state] {
                continue;
            }
            let (links, edge) = (dag.links(state), &mut policy[dag.node[state] as usize]);
            if *edge == FREE && values[state] > dag.unprepared(state, values) + SLACK {
                let best = |link: &Link| link.open && link.instructed(values) == values[state];
                *edge = links.iter().position(best).map_or(FREE, |best| best as u32);
            }
            for (link, at) in links.iter().zip(0..) {
                reached[link.to as usize] |= *edge == at || *edge == FREE && link.share > 0.0;
            }
        }
        policy
    }

    /// A first guess at the Lagrange multiplier: the 5th percentile of the gains in `policy`.
    fn price(&self, policy: &Policy) -> f64 {
        let gains = self.dag.solution(policy).instructions.into_iter().map(|one| one.gain);
        let mut gains: Vec<f64> = gains.filter(|&gain| gain > SLACK).collect();
        gains.sort_by(f64::total_cmp);
        gains.get(gains.len() / 20).copied().unwrap_or(SLACK)
    }

    /// The pins, and the given part of the other instructions that would be missed most.
    fn strongest(&self, policy: &Policy, part: f64) -> Policy {
        let mut kept = self.dag.pins.clone();
        let mut all = self.dag.solution(policy).instructions;
        all.retain(|one| kept[one.node] == FREE && one.gain > 0.0);
        // Of a chain of equal gains, the head is reached most.
        all.sort_by(|a, b| b.gain.total_cmp(&a.gain).then(b.reach.total_cmp(&a.reach)));
        all.truncate((part * all.len().min(self.budget - self.pins) as f64) as usize);
        all.iter().for_each(|one| kept[one.node] = one.edge as u32);
        kept
    }

    /// A random part of `guide` to keep, and the guide with one other choice, drawn by its flow.
    fn perturb(&self, mut guide: Policy, rng: &mut fastrand::Rng) -> (Policy, Policy) {
        let (dag, odds) = (self.dag, rng.u8(..));
        let mut kept = dag.pins.clone();
        for (kept, &edge) in kept.iter_mut().zip(&guide) {
            if edge != FREE && rng.u8(..) < odds {
                *kept = edge;
            }
        }
        let (flows, mut total) = (dag.flows(&guide), 0.0);
        let mut turn = None;
        for (state, &flow) in flows.iter().enumerate().filter(|(_, flow)| **flow > 0.0) {
            let node = dag.node[state] as usize;
            for (edge, link) in (0..).zip(dag.links(state)) {
                if link.open && dag.pins[node] == FREE && guide[node] != edge {
                    total += flow;
                    turn = if rng.f64() * total < flow { Some((node, edge)) } else { turn };
                }
            }
        }
        if let Some((node, edge)) = turn {
            guide[node] = edge;
            kept[node] = if rng.bool() { edge } else { FREE };
        }
        (kept, guide)
    }

    /// The best answer, less any instruction that no walk reaches.
    pub fn solution(&self) -> Solution {
        let mut solution = self.dag.solution(&self.policy(self.budget));
        solution.instructions.retain(|one| one.reach > 0.0 || self.dag.pins[one.node] != FREE);
        solution
    }

    /// The nodes and edges, pins apart, that lead to the best answer of any budget.
    pub fn considered(&self) -> Vec<(u32, u32)> {
        let mut lengths = vec![0; self.rounds.len()];
        for best in &self.best {
            lengths[best.round] = best.toggles.max(lengths[best.round]);
        }
        let used = self.rounds.iter().zip(lengths).flat_map(|(toggles, used)| &toggles[..used]);
        let mut used: Vec<_> = used.copied().collect();
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The best value for each budget.
    pub fn curve(&self) -> Vec<f64> {
        (0..=self.budget).map(|budget| self.best[budget.min(self.best.len() - 1)].value).collect()
    }
}

fn toggle(policy: &mut Policy, toggles: &[(u32, u32)]) {
    for &(node, edge) in toggles {
        let slot = &mut policy[node as usize];
        *slot = if *slot == edge { FREE } else { edge };
    }
}
