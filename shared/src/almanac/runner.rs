//! What a study asks of whoever runs it.

use rayon::prelude::*;
use shakmaty::{Chess, Move};

use super::{Findings, Fold, excerpt, model::Model};
use crate::{
    solver::{Local, Workers},
    threads,
};

/// Workers, threads, a watcher, and perhaps an engine. Only [`Runner::bars`] affects results.
pub trait Runner: Workers<Error: Send> + Sync {
    /// How many threads may count and cross-validate.
    fn threads(&self) -> usize {
        1
    }

    /// A stage of `total` units begins.
    fn stage(&self, _name: &str, _unit: &str, _total: Option<u64>) {}

    /// So many more units are done. An error stops the study.
    fn advance(&self, _units: u64) -> Result<(), Self::Error> {
        Ok(())
    }

    /// What [`Fold::run`] gives for each of `folds` on the `excerpt`, if workers can find that out
    /// sooner than the threads.
    fn folds(&self, _folds: &[Fold], _excerpt: &dyn Fn() -> Vec<u8>) -> Option<Vec<Findings>> {
        None
    }

    /// Whether some moves must not be advised, so that [`Runner::bars`] is worth asking.
    fn vets(&self) -> bool {
        false
    }

    /// For each move, whether it must not be advised.
    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>, Self::Error> {
        Ok(vec![false; moves.len()])
    }
}

impl Runner for Local {}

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
