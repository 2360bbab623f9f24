//! Leaves out the games that a book may have been built on.
//!
//! A build puts all of its games into the store, and uses none that is held out. So a game is
//! unseen if it is held out, or if the store does not have it.

use rustc_hash::FxHashSet;
use tabiya_proto::games::Count;
use tabiya_shared::{
    games::{GameId, GameRows, HELD_OUT_FOLD},
    message,
};

use crate::{context::Context, error::Result, store::Games};

/// The most memory for the filter by which a writer knows its games.
const FILTER_BYTES: usize = 64 << 20;

/// Those of `games` that no build from this store has seen.
pub fn among(context: &Context, games: Games) -> Result<Games> {
    let seen = seen(context, &games)?;
    if seen.is_empty() {
        return Ok(games);
    }
    context.progress.note(message!("evaluate-left-out", games = seen.len()));
    let scratch = context.store.game_store().scratch()?;
    let indexer = |rows: GameRows| context.jobs.submit(Count::from(rows)).wait();
    let mut writer = scratch.writer(&indexer, &context.progress)?;
    for rows in games.rows(|_| true) {
        let (rows, mut unseen) = (rows?, GameRows::new(games.max_ply() as usize));
        rows.iter().filter(|game| !seen.contains(&game.id)).for_each(|game| unseen.add(game));
        writer.add(&unseen, FILTER_BYTES)?;
    }
    writer.commit()?;
    Ok(scratch.games())
}

fn seen(context: &Context, games: &Games) -> Result<FxHashSet<GameId>> {
    let (mut suspects, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for rows in games.rows(|_| true) {
        suspects.extend(rows?.iter().map(|game| game.id).filter(|id| id.fold() != HELD_OUT_FOLD));
    }
    for rows in context.store.games().rows(|_| true) {
        context.progress.check()?;
        seen.extend(rows?.iter().map(|game| game.id).filter(|id| suspects.contains(id)));
    }
    Ok(seen)
}
