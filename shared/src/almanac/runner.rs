//! What a planner asks of whoever runs it.

use shakmaty::{Chess, Move};

use super::{Findings, Fold};
use crate::{
    message::Message,
    solver::{Local, Workers},
};

/// Workers, threads, a watcher, and perhaps an engine. Only [`Runner::bars`] affects results.
pub trait Runner: Workers<Error: Send> + Sync {
    /// How many threads may count and cross-validate.
    fn threads(&self) -> usize {
        1
    }

    /// A stage of `total` units begins.
    fn stage(&self, _name: Message, _unit: &str, _total: Option<u64>) {}

    /// So many more units are done. An error stops the planner.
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
