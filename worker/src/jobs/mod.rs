//! What a worker does for each kind of job.

mod almanac;
pub mod games;
mod play;
mod predict;
mod search;
pub mod solve;

use std::{error::Error, sync::atomic::AtomicBool};

pub(crate) use play::Players;
pub(crate) use search::Searcher;
use tabiya_proto::{
    Malformed,
    v1::{Job, JobResult, job, job_result::Kind},
};

/// Runs one job. A search or a game ends early once `withdrawn` is set.
pub(crate) fn run(
    job: &Job,
    searcher: &mut Searcher,
    players: &mut Players,
    withdrawn: &AtomicBool,
) -> Result<JobResult, Box<dyn Error>> {
    let kind = match job.kind.as_ref().ok_or(Malformed("a job of no known kind".into()))? {
        job::Kind::Search(job) => Kind::Search(searcher.search(job, withdrawn)?),
        job::Kind::Parse(job) => Kind::Parse(games::parse(job)?),
        job::Kind::Count(job) => Kind::Count(games::count(job)?),
        job::Kind::Solve(job) => Kind::Solve(solve::solve(job)?),
        job::Kind::LookUp(job) => Kind::LookUp(almanac::look_up(job)?),
        job::Kind::Fold(job) => Kind::Fold(almanac::fold(job)?),
        job::Kind::Play(job) => Kind::Play(players.play(job, withdrawn)?),
        job::Kind::Predict(job) => Kind::Predict(predict::predict(job, players, withdrawn)?),
    };
    Ok(JobResult { kind: Some(kind) })
}
