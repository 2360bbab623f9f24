//! The games that a build or an evaluation names, and no others.

use tabiya_shared::{games::SourceId, message};

use super::{Ingest, Ingested, pipeline};
use crate::{
    context::Context,
    error::Result,
    operations::source::{Location, Source},
    store::Games,
};

/// Adds `sources` to the store and gives just their games, so that the result does not depend on
/// what else the store holds. With no sources, gives all the store's games.
pub fn gather(context: &Context, sources: &[Source]) -> Result<Games> {
    if sources.is_empty() {
        return Ok(context.store.games());
    }
    let outcome = pipeline::run(&ingest(sources), context, None)?;
    announce(context, &outcome.total)?;
    if let added @ 1.. = outcome.total.added {
        context.progress.note(message!("games-stay", added));
    }
    let games = context.store.game_store().games();
    let held = games.held();
    // A source holds more than was read if it was once read with other flags, or is now cut short.
    let is_stale =
        |(source, read): (&SourceId, &u64)| held.get(source).is_some_and(|held| held > read);
    let can_read_again = |source: &Source| match &source.location {
        Location::File(path) => path.is_file(),
        location => *location != Location::Stdin,
    };
    if outcome.games.iter().any(is_stale) && sources.iter().all(can_read_again) {
        return apart(context, sources);
    }
    if held.keys().all(|source| outcome.games.contains_key(source)) {
        return Ok(games);
    }

    let (scratch, indexer) = (context.store.game_store().scratch()?, pipeline::indexer(context));
    let mut writer = scratch.writer(&indexer, &context.progress)?;

    let stage = message!("stage-games-apart");
    context.progress.stage(stage, "games", Some(outcome.total.games));
    for rows in games.rows(|source| outcome.games.contains_key(&source)) {
        let rows = rows?;
        context.progress.advance(rows.len() as u64);
        writer.add(rows)?;
    }
    writer.commit()?;
    Ok(scratch.games())
}

/// The games of `sources`, which the store does not keep: for judging a book on unseen games.
pub fn apart(context: &Context, sources: &[Source]) -> Result<Games> {
    let scratch = context.store.game_store().scratch()?;
    announce(context, &pipeline::run(&ingest(sources), context, Some(&scratch))?.total)?;
    Ok(scratch.games())
}

fn ingest(sources: &[Source]) -> Ingest {
    Ingest { sources: sources.to_vec(), ..Ingest::default() }
}

fn announce(context: &Context, read: &Ingested) -> Result<()> {
    if read.games == 0 {
        return Err(read.none_usable());
    }
    for warning in &read.warnings {
        context.progress.note(message!("warning", warning));
    }
    context.progress.note(read.with_skipped(message!("games-read", games = read.games)));
    Ok(())
}
