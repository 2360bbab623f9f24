//! What the editor asks the engine. Someone is waiting, so searches are short and few.

use std::time::Duration;

use serde::Serialize;
use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::{Effort, Search},
    games::{Filter, GameCounts},
    line::Line,
    notation,
    packed_move::PackedMove,
};

use crate::{
    context::Context,
    daemon::{Daemon, blocking, web::explore::require_workers},
    engines::analyses::analyse,
    error::{Error, Kind, Result},
    operations::edit::listing::Shown,
};

/// The most new moves of one edit that are checked.
pub const MAX_CHECKED: usize = 40;
const EFFORT: Effort = Effort::Nodes(150_000);
/// A move that loses more than this is warned of.
const LOSS_CP: i32 = 60;
/// Workers that are busy with a build must not hold the editor up for long.
const PATIENCE: Duration = Duration::from_secs(30);

/// A new move that is much worse than the engine's.
#[derive(Serialize)]
pub struct Loss {
    #[serde(flatten)]
    line: Shown,
    loss_cp: i32,
    best: String,
}

/// The losing moves among the last moves of `lines`.
pub async fn losses(daemon: &Daemon, lines: &[Line]) -> Result<Vec<Loss>> {
    let lines: Vec<Line> = lines.iter().take(MAX_CHECKED).cloned().collect();
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    ask(daemon, move |context| {
        let steps: Vec<_> = lines.iter().filter_map(|line| line.steps().last()).collect();
        let both = |(at, m): &(Chess, Move)| [search(at, &[]), search(at, &[*m])];
        let analyses = analyse(context, &steps.iter().flat_map(both).collect::<Vec<_>>())?.analyses;
        let pairs = lines.iter().zip(&steps).zip(analyses.chunks(2));
        let losses = pairs.filter_map(|((line, (position, m)), pair)| {
            let (best, own) = (pair[0].variations.first()?, pair[1].variations.first()?);
            let loss_cp = best.eval.centipawns().0 - own.eval.centipawns().0;
            let best =
                best.moves[0].to_move(position).filter(|best| best != m && loss_cp > LOSS_CP)?;
            Some(Loss { line: Shown::new(line), loss_cp, best: notation::san(position, best) })
        });
        Ok(losses.collect())
    })
    .await
}

/// The engine's choice among `allowed`, or with no engine the one that people play most.
pub async fn choose(daemon: &Daemon, position: Chess, allowed: Vec<Move>) -> Result<Move> {
    if allowed.is_empty() {
        return Err(Error::invalid("this position has no move that is legal and not banned"));
    }
    let (asked, store) = (search(&position, &allowed), daemon.store.clone());
    let best = ask(daemon, move |context| analyse(context, &[asked])).await;
    blocking(move || match best {
        Ok(best) => {
            let first = best.analyses[0].variations.first();
            first
                .and_then(|line| line.moves[0].to_move(&position))
                .ok_or_else(|| Kind::Job.error("the engine gave no move"))
        }
        Err(error) => {
            let played = store.games().filtered(&Filter::default()).counts(&position).moves;
            played.iter().map(|counts| counts.play).find(|m| allowed.contains(m)).ok_or(error)
        }
    })
    .await
}

fn search(position: &Chess, only: &[Move]) -> Search {
    let only = only.iter().copied().map(PackedMove::from).collect();
    Search { position: position.clone(), effort: EFFORT, lines: 1, only }
}

async fn ask<T: Send + 'static>(
    daemon: &Daemon,
    work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
) -> Result<T> {
    require_workers(daemon).await?;
    let answer = tokio::time::timeout(PATIENCE, daemon.run_cancellable(work)).await;
    answer.map_err(|_| Kind::Unavailable.error("the workers are too busy to answer"))?
}
