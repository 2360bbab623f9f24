//! One piece of cross-validation. It is the almanac's job for workers: it goes over an excerpt many
//! times, and its answer is small.

use serde::{Deserialize, Serialize};

use super::{Smoothing, excerpt, model::Model, sample::Folds};
use crate::{
    games::FOLDS,
    solver::{FREE, Goal, Search, SolveError},
};

/// Something to find out with some of the games left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    /// How well each smoothing forecasts the folds that it was not given.
    Tune {
        /// Two folds, or one twice.
        without: [usize; 2],
        candidates: Vec<Smoothing>,
    },
    /// The best instructions for each of some budgets.
    Choose {
        /// The fold that has no part in that.
        without: usize,
        smoothing: Smoothing,
        /// The budgets, ascending.
        budgets: Vec<usize>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// For each candidate, the squared error that it removes in each of the two folds.
    pub(super) merits: Vec<[f64; 2]>,
    /// For each budget, its instructions.
    pub(super) chosen: Vec<Vec<Chosen>>,
}

/// An instruction's node, the place of its edge there, and its reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Chosen(pub usize, pub usize, pub f64);

impl Fold {
    /// Finds it out. `None` if it makes no sense for `excerpt`.
    pub fn run(&self, excerpt: &[u8]) -> Option<Findings> {
        let (graph, engine) = excerpt::read(excerpt)?;
        let mut findings = Findings::default();
        match *self {
            Fold::Tune { without: [a, b], ref candidates } if a.max(b) < FOLDS => {
                let mut model = Model::new(&graph, Folds::ALL.without(a).without(b), &engine);
                for &smoothing in candidates {
                    model.smooth(smoothing);
                    findings.merits.push(explained(&model, [a, b]));
                }
            }
            Fold::Choose { without, smoothing, ref budgets } if without < FOLDS => {
                let mut model = Model::new(&graph, Folds::ALL.without(without), &engine);
                model.smooth(smoothing);
                findings.chosen = choose(&model, budgets).ok()?.1;
            }
            _ => return None,
        }
        Some(findings)
    }

    /// Whether `findings` have the shape of an answer to it.
    pub fn admits(&self, excerpt: &[u8], Findings { merits, chosen }: &Findings) -> bool {
        match self {
            Fold::Tune { candidates, .. } => merits.len() == candidates.len(),
            Fold::Choose { budgets, .. } => {
                let Some((graph, _)) = excerpt::read(excerpt) else { return false };
                let is_sound = |&Chosen(node, place, reach): &Chosen| {
                    graph.nodes.get(node).is_some_and(|node| place < node.edges().len())
                        && (0.0..f64::INFINITY).contains(&reach)
                };
                chosen.len() == budgets.len() && chosen.iter().flatten().all(is_sound)
            }
        }
    }
}

/// The nodes and edges that an answer rests on.
pub(super) type Considered = Vec<(u32, u32)>;

/// The instructions for each of `budgets`, which ascend.
pub(super) fn choose(
    model: &Model,
    budgets: &[usize],
) -> Result<(Considered, Vec<Vec<Chosen>>), SolveError> {
    let goal = if budgets.len() > 1 { Goal::Curve } else { Goal::WholeBudget };
    let search = Search::run(&model.dag, budgets.last().copied().unwrap_or(0), goal)?;
    let chosen = |&budget: &usize| {
        let instructions = model.dag.solution(&search.policy(budget)).instructions;
        instructions.iter().map(|one| Chosen(one.node, one.edge, one.reach)).collect()
    };
    Ok((search.considered(), budgets.iter().map(chosen).collect()))
}

/// For each of two folds, how much squared error a model removes from the advantages that our
/// moves have there, against forecasting no advantage at all.
fn explained(model: &Model, folds: [usize; 2]) -> [f64; 2] {
    let (dag, graph) = (&model.dag, model.graph);
    let values = dag.values(&vec![FREE; dag.pins.len()]);
    let mut sums = [0.0; 2];
    for state in 1..dag.sink() {
        let links = dag.links(state).iter().zip(model.edges(state));
        for (link, edge) in links.filter(|(link, _)| link.open) {
            let forecast = link.taken(&values) - values[state];
            for (sum, fold) in sums.iter_mut().zip(folds) {
                let own = graph.edge_folds[edge].0[fold];
                let all = graph.node_folds[model.node(state)].0[fold];
                let surplus = own.points - own.games * all.score().unwrap_or(0.0);
                *sum += forecast * (2.0 * surplus - own.games * forecast);
            }
        }
    }
    sums
}
