//! What the editor asks the engine. Someone is waiting, so searches are short.

use std::time::{Duration, Instant};

use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::{Effort, Eval},
    line::Line,
    notation,
};

use super::records::Check;
use crate::{
    cache::{
        analyses::analyse,
        loss::{MoveCheck, check_moves, search},
    },
    context::Context,
    error::{Error, Kind, Result},
};

const EFFORT: Effort = Effort::Nodes(150_000);
/// Workers that are busy with a build must not hold the editor up for long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Checks the last moves of `lines` for as long as the user can wait, and says why if it stopped
/// before the end.
pub fn check(context: &Context, lines: &[Line]) -> (Vec<Check>, Option<Error>) {
    let mut checks = Vec::new();
    let check_all = || {
        for lines in lines.chunks(4 * context.jobs.slots()) {
            let steps: Vec<_> = lines.iter().filter_map(|line| line.steps().last()).collect();
            let found = check_moves(context, &steps, EFFORT)?.0;
            let found = lines.iter().zip(&steps).zip(&found);
            checks.extend(found.map(|((line, step), found)| noted(line, &step.0, found)));
        }
        Ok(())
    };
    let error = if lines.is_empty() { None } else { promptly(context, check_all).err() };
    (checks, error)
}

fn noted(line: &Line, position: &Chess, found: &MoveCheck) -> Check {
    let best = found.best.moves[0].to_move(position);
    let mate = match (found.played.eval, found.best.eval) {
        (Eval::Mate(moves @ ..=0), _) | (Eval::Cp(_), Eval::Mate(moves @ 1..)) => Some(moves),
        _ => None,
    };
    let best = best.map(|best| notation::san(position, best)).unwrap_or_default();
    Check { line: line.clone(), loss_cp: found.loss().0, best, mate }
}

/// The engine's choice among `allowed`, or with no engine the one that people play most. The flag
/// says whether it is the engine's.
pub fn choose(context: &Context, position: &Chess, allowed: &[Move]) -> Result<(Move, bool)> {
    if allowed.is_empty() {
        bail!(Invalid, "editor-all-banned");
    }
    match promptly(context, || analyse(context, &[search(position, EFFORT, allowed)])) {
        Ok(best) => (best.analyses[0].variations.first())
            .and_then(|line| Some((line.moves[0].to_move(position)?, true)))
            .ok_or_else(|| error!(Job, "editor-engine-silent")),
        Err(error) => {
            let played = context.store.games().counts(position)?.moves;
            let commonest = played.iter().map(|counts| counts.play).find(|m| allowed.contains(m));
            commonest.map(|m| (m, false)).ok_or(error)
        }
    }
}

fn promptly<T>(context: &Context, work: impl FnOnce() -> Result<T>) -> Result<T> {
    context.jobs.require_workers()?;
    context.progress.allow(None, Some(Instant::now() + TIMEOUT));
    let answer = work();
    context.progress.allow(None, None);
    answer.map_err(|error| match error.kind {
        Kind::Cancelled => error!(Unavailable, "editor-engine-slow", seconds = TIMEOUT.as_secs()),
        _ => error,
    })
}
