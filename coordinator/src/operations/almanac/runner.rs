//! Lends a planner the workers, the progress display and the engine.

use std::collections::VecDeque;

use shakmaty::{Chess, Move};
use tabiya_proto::{fold::FoldTask, v1::Attachment};
use tabiya_shared::{
    almanac::{self, Findings, Fold},
    solver::{Part, Plan, SolveError, Workers},
};

use super::Vetting;
use crate::{
    cache::loss::check_moves,
    context::Context,
    error::{Error, Result},
    jobs::Ticket,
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

impl Workers for Runner<'_> {
    type Error = Error;

    fn solve(&self, parts: impl Iterator<Item = Part>) -> Result<Vec<Vec<Plan>>> {
        let Context { jobs, progress, .. } = self.context;
        let finish = |ticket: Ticket<_>| ticket.wait().inspect(|_| progress.advance(1));
        let (mut waiting, mut plans) = (VecDeque::new(), Vec::new());
        for part in parts {
            waiting.push_back(jobs.submit(part));
            // Parts are bulky, so only enough are made to keep every worker busy.
            if waiting.len() > 4 * jobs.slots() {
                plans.extend(waiting.pop_front().map(finish).transpose()?);
            }
        }
        for ticket in waiting {
            plans.push(finish(ticket)?);
        }
        Ok(plans)
    }
}

impl almanac::Runner for Runner<'_> {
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

    /// What the workers fail at is left to the threads.
    fn folds(&self, folds: &[Fold], excerpt: &dyn Fn() -> Vec<u8>) -> Option<Vec<Findings>> {
        let jobs = Some(&self.context.jobs).filter(|jobs| jobs.has_remote_workers())?;
        let excerpt = Attachment::new(excerpt());
        let task = |fold: &Fold| FoldTask { excerpt: excerpt.clone(), fold: fold.clone() };
        jobs.run_all(folds.iter().map(task)).ok()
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
