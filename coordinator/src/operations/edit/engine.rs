//! What the editor asks the engine. Someone is waiting, so searches are short and few.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};
use tabiya_shared::{analysis::Effort, line::Line, notation};

use super::listing::Shown;
use crate::{
    context::Context,
    engines::{
        analyses::analyse,
        loss::{check_moves, search},
    },
    error::{Error, Kind, Result},
};

/// The most new moves of one edit that are checked.
pub const MAX_CHECKED: usize = 40;
const EFFORT: Effort = Effort::Nodes(150_000);
/// A move that loses more than this is warned of.
const LOSS_CP: i32 = 60;
/// Workers that are busy with a build must not hold the editor up for long.
const PATIENCE: Duration = Duration::from_secs(30);

/// A new move that is much worse than the engine's.
#[derive(Serialize, Deserialize)]
pub struct Loss {
    #[serde(flatten)]
    line: Shown,
    loss_cp: i32,
    best: String,
}

/// The losing moves among the last moves of `lines`.
pub fn losses(context: &Context, lines: &[Line]) -> Result<Vec<Loss>> {
    let lines = &lines[..lines.len().min(MAX_CHECKED)];
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let steps: Vec<_> = lines.iter().filter_map(|line| line.steps().last()).collect();
    let (checks, _) = promptly(context, || check_moves(context, &steps, EFFORT))?;
    let losses =
        lines.iter().zip(&steps).zip(checks).filter_map(|((line, (position, _)), check)| {
            let loss_cp = check.loss().0;
            let best = check.best.moves[0].to_move(position).filter(|_| loss_cp > LOSS_CP)?;
            Some(Loss { line: Shown::new(line), loss_cp, best: notation::san(position, best) })
        });
    Ok(losses.collect())
}

/// The engine's choice among `allowed`, or with no engine the one that people play most.
pub fn choose(context: &Context, position: &Chess, allowed: &[Move]) -> Result<Move> {
    if allowed.is_empty() {
        return Err(Error::invalid("this position has no move that is legal and not banned"));
    }
    match promptly(context, || analyse(context, &[search(position, EFFORT, allowed)])) {
        Ok(best) => (best.analyses[0].variations.first())
            .and_then(|line| line.moves[0].to_move(position))
            .ok_or_else(|| Kind::Job.error("the engine gave no move")),
        Err(error) => {
            let played = context.store.games().counts(position)?.moves;
            played.iter().map(|counts| counts.play).find(|m| allowed.contains(m)).ok_or(error)
        }
    }
}

fn promptly<T>(context: &Context, work: impl FnOnce() -> Result<T>) -> Result<T> {
    context.jobs.require_workers()?;
    context.progress.allow(None, Some(Instant::now() + PATIENCE));
    let answer = work();
    context.progress.allow(None, None);
    answer.map_err(|error| match error.kind {
        Kind::Cancelled => Kind::Unavailable.error("the workers are too busy to answer"),
        _ => error,
    })
}
