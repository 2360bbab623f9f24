//! Does the folds of cross-validation, here or by way of workers.

use rayon::prelude::*;

use super::{Findings, Fold, Runner, excerpt, fold::Chosen, model::Model, sample::Folds};
use crate::{
    games::FOLDS,
    solver::{FREE, Local, Search, SolveError},
    threads,
};

/// The findings of each fold, from the runner's workers or its threads.
pub(super) fn cross_validate<R: Runner>(
    runner: &R,
    model: &Model,
    folds: &[Fold],
) -> Result<Vec<Findings>, R::Error> {
    let found = runner.folds(folds, &|| excerpt::write(model));
    if let Some(found) = found.filter(|all| all.iter().all(|findings| findings.fits(model))) {
        return runner.advance(folds.len() as u64).map(|()| found);
    }
    let each = |fold: &Fold| {
        let findings = fold.run_on(model.clone())?;
        runner.advance(1).map(|()| findings)
    };
    threads::pool(runner.threads()).install(|| folds.par_iter().map(each).collect())
}

impl Fold {
    /// Does it on the excerpt that a [`Runner`] was given. `None` if that, or the
    /// fold itself, makes no sense.
    pub fn run(&self, excerpt: &[u8]) -> Option<Findings> {
        let (survey, engine) = excerpt::read(excerpt)?;
        let is_sound = match self {
            Fold::Tune { without, .. } => without.iter().all(|&fold| fold < FOLDS),
            Fold::Choose { without, budgets, .. } => *without < FOLDS && !budgets.is_empty(),
        };
        is_sound.then(|| self.run_on(Model::new(&survey, usize::MAX, &engine).ok()?).ok())?
    }

    fn run_on(&self, mut model: Model) -> Result<Findings, SolveError> {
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
    fn fits(&self, model: &Model) -> bool {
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
