//! One piece of cross-validation, which a thread or a worker does by itself.

use serde::{Deserialize, Serialize};

use super::{Smoothing, excerpt, model::Model, sample::Folds};
use crate::{
    games::FOLDS,
    solver::{FREE, Local, Search, SolveError},
};

/// Something to find out with some of the games left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fold {
    /// How well each smoothing forecasts the folds that it was not given.
    Tune {
        /// Two folds, or one twice.
        without: [usize; 2],
        /// The smoothings.
        candidates: Vec<Smoothing>,
    },
    /// The best instructions for each of some budgets.
    Choose {
        /// The fold that has no part in that.
        without: usize,
        /// The smoothing.
        smoothing: Smoothing,
        /// The budgets, ascending.
        budgets: Vec<usize>,
    },
}

/// What a [`Fold`] found out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// For each candidate, the squared error that it removes in each of the two folds.
    pub(super) merits: Vec<[f64; 2]>,
    /// For each budget, its instructions.
    pub(super) chosen: Vec<Vec<Chosen>>,
}

/// An instruction's node, edge and reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Chosen(pub usize, pub usize, pub f64);

impl Fold {
    /// Does it on the excerpt that a [`Runner`](super::Runner) was given. `None` if that, or the
    /// fold itself, makes no sense.
    pub fn run(&self, excerpt: &[u8]) -> Option<Findings> {
        let (survey, engine) = excerpt::read(excerpt)?;
        let is_sound = match self {
            Fold::Tune { without, .. } => without.iter().all(|&fold| fold < FOLDS),
            Fold::Choose { without, budgets, .. } => *without < FOLDS && !budgets.is_empty(),
        };
        is_sound.then(|| self.run_on(Model::new(&survey, usize::MAX, &engine).ok()?).ok())?
    }

    /// Whether `findings` have the shape of an answer to it.
    pub fn admits(&self, Findings { merits, chosen }: &Findings) -> bool {
        match self {
            Fold::Tune { candidates, .. } => merits.len() == candidates.len(),
            Fold::Choose { budgets, .. } => {
                chosen.len() == budgets.len()
                    && chosen.iter().flatten().all(|one| (0.0..f64::INFINITY).contains(&one.2))
            }
        }
    }

    pub(super) fn run_on(&self, mut model: Model) -> Result<Findings, SolveError> {
        let mut findings = Findings::default();
        match *self {
            Fold::Tune { without: [a, b], ref candidates } => {
                model.count(Folds::ALL.without(a).without(b));
                for &smoothing in candidates {
                    model.smooth(smoothing);
                    findings.merits.push(explained(&model, [a, b]));
                }
            }
            Fold::Choose { without, smoothing, ref budgets } => {
                model.count(Folds::ALL.without(without));
                model.smooth(smoothing);
                findings.chosen = choose(&model, budgets)?.1;
            }
        }
        Ok(findings)
    }
}

impl Findings {
    /// Whether all its instructions are edges of `model`.
    pub(super) fn fits(&self, model: &Model) -> bool {
        let nodes = &model.survey.graph.nodes[..model.size];
        let is_edge =
            |&Chosen(at, edge, _): &_| nodes.get(at).is_some_and(|n| edge < n.edges.len());
        self.chosen.iter().flatten().all(is_edge)
    }
}

/// The nodes and edges that an answer rests on.
pub(super) type Considered = Vec<(u32, u32)>;

/// The instructions for each of `budgets`, of which there is one at least.
pub(super) fn choose(
    model: &Model,
    budgets: &[usize],
) -> Result<(Considered, Vec<Vec<Chosen>>), SolveError> {
    let search = Search::new(&model.dag, budgets[budgets.len() - 1])?;
    let search = search.run((budgets.len() > 1).then_some(&Local))?;
    let chosen = |&budget: &usize| {
        let instructions = model.dag.solution(&search.policy(budget)).instructions;
        instructions.iter().map(|one| Chosen(one.node, one.edge, one.reach)).collect()
    };
    Ok((search.considered(), budgets.iter().map(chosen).collect()))
}

/// For each of two folds, how much squared error a model removes from the advantages that our
/// moves have there, against forecasting no advantage at all.
fn explained(model: &Model, folds: [usize; 2]) -> [f64; 2] {
    let dag = &model.dag;
    let values = dag.values(&vec![FREE; dag.pins.len()]);
    let mut sums = [0.0; 2];
    for state in 1..dag.sink() {
        let node = model.node(state);
        for (link, edge) in dag.links(state).iter().zip(&node.edges).filter(|(link, _)| link.open) {
            let forecast = link.taken(&values) - values[state];
            for (sum, fold) in sums.iter_mut().zip(folds.map(Folds::only)) {
                let own = edge.games.of(fold);
                let surplus = own.points - own.games * node.games.of(fold).score().unwrap_or(0.0);
                *sum += forecast * (2.0 * surplus - own.games * forecast);
            }
        }
    }
    sums
}
