//! Lends a planner the workers, the progress display and the engine.

use bytes::Bytes;
use shakmaty::{Chess, Move};
use tabiya_proto::{fold::FoldTask, v1::Attachment};
use tabiya_shared::{
    almanac::{self, Findings, Fold},
    solver::SolveError,
};

use super::Vetting;
use crate::{
    cache::loss::check_moves,
    context::Context,
    error::{Error, Result},
};

pub struct Runner<'a> {
    pub context: &'a Context,
    pub vetting: Option<Vetting>,
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Error {
        Error::invalid(error)
    }
}

impl almanac::Runner for Runner<'_> {
    type Error = Error;

    fn threads(&self) -> usize {
        self.context.jobs.threads()
    }

    fn stage(&self, name: tabiya_shared::message::Message, unit: &str, total: Option<u64>) {
        self.context.progress.stage(name, unit, total);
    }

    fn advance(&self, units: u64) -> Result<()> {
        self.context.progress.advance(units);
        self.context.progress.check()
    }

    fn run_folds(&self, excerpt: &Bytes, folds: Vec<Fold>) -> Result<Vec<Findings>> {
        let Context { jobs, progress, .. } = self.context;
        let excerpt = Attachment::new(excerpt.clone());
        let submit = |fold| jobs.submit(FoldTask { excerpt: excerpt.clone(), fold });
        let tickets: Vec<_> = folds.into_iter().map(submit).collect();
        tickets.into_iter().map(|ticket| ticket.wait().inspect(|_| progress.advance(1))).collect()
    }

    fn vets(&self) -> bool {
        self.vetting.is_some_and(|vetting| vetting.threshold_cp.is_some())
    }

    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>> {
        let Some(Vetting { effort, threshold_cp: Some(threshold) }) = self.vetting else {
            return Ok(vec![false; moves.len()]);
        };
        let (checks, _) = check_moves(self.context, moves, effort)?;
        Ok(checks.iter().map(|check| check.loss().0.unsigned_abs() > threshold).collect())
    }
}
