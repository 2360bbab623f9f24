//! What a planner asks of whoever runs it.

use bytes::Bytes;
use shakmaty::{Chess, Move};

use super::{Findings, Fold};
use crate::{message::Message, solver::SolveError};

/// Workers, threads, a watcher, and perhaps an engine. Only [`Runner::bars`] affects results.
pub trait Runner {
    type Error: From<SolveError>;

    /// How many threads may look positions up.
    fn threads(&self) -> usize;

    /// A stage of `total` units begins.
    fn stage(&self, name: Message, unit: &str, total: Option<u64>);

    /// So many more units are done. An error stops the planner.
    fn advance(&self, units: u64) -> Result<(), Self::Error>;

    /// What [`Fold::run`] gives for each of `folds`, in order. Each is one unit of the stage.
    fn run_folds(&self, excerpt: &Bytes, folds: Vec<Fold>) -> Result<Vec<Findings>, Self::Error>;

    /// Whether some moves must not be advised, so that [`Runner::bars`] is worth asking.
    fn vets(&self) -> bool;

    /// For each move, whether it must not be advised.
    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>, Self::Error>;
}
