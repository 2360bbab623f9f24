//! What a planner asks of whoever runs it.

use shakmaty::{Chess, Move};

use super::{Findings, Fold};
use crate::{message::Message, solver::Workers};

/// Workers, threads, a watcher, and perhaps an engine. Only [`Runner::bars`] affects results.
pub trait Runner: Workers<Error: Send> + Sync {
    /// How many threads may count and cross-validate.
    fn threads(&self) -> usize;

    /// A stage of `total` units begins.
    fn stage(&self, name: Message, unit: &str, total: Option<u64>);

    /// So many more units are done. An error stops the planner.
    fn advance(&self, units: u64) -> Result<(), Self::Error>;

    /// What [`Fold::run`] gives for each of `folds` on the `excerpt`, if workers can find that out
    /// sooner than the threads.
    fn folds(&self, folds: &[Fold], excerpt: &dyn Fn() -> Vec<u8>) -> Option<Vec<Findings>>;

    /// Whether some moves must not be advised, so that [`Runner::bars`] is worth asking.
    fn vets(&self) -> bool;

    /// For each move, whether it must not be advised.
    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>, Self::Error>;
}
