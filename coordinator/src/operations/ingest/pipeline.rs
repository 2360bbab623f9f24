//! Runs the threads of an ingest, and commits what they gather.

use std::{panic::resume_unwind, sync::mpsc, thread};

use rustc_hash::FxHashMap;
use tabiya_proto::games::Count;
use tabiya_shared::{
    games::{GameRows, Index, SourceId},
    message,
    pgn::Selection,
};

use super::{
    Ingest,
    collecting::{Batch, Collector, Outcome},
    memory::Memory,
    reading,
    revisions::Revisions,
    slicing::Link,
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::source::Source,
    store::{FormerIds, Games, games::GameStore, sources::SourceRecord},
};

/// Indexes a batch as a job.
pub fn indexer(context: &Context) -> impl Fn(GameRows) -> Result<Index> + Sync {
    |rows| context.jobs.submit(Count::from(rows)).wait()
}

/// Reads the sources into the store, or only into `scratch` if that is given. If a part of one
/// cannot be read, it keeps the rest and fails.
pub fn run(ingest: &Ingest, context: &Context, scratch: Option<&GameStore>) -> Result<Outcome> {
    let (game_store, indexer) = (scratch.unwrap_or(context.store.game_store()), indexer(context));
    let mut writer = game_store.writer(&indexer, &context.progress)?;
    let selection = Selection {
        plies: plies(ingest, &game_store.games())?,
        player: ingest.player.clone(),
        bots: ingest.bots,
    };
    let memory = Memory::plan(ingest.memory, selection.plies);
    let known = if scratch.is_some() { Vec::new() } else { context.store.all_sources()? };
    writer.filter_bytes = memory.filter_bytes;
    let mut former_ids = FormerIds::of(&known);
    let (records, last) = records(ingest, known);
    let mut revisions = Revisions::new(&writer, memory.unnamed_games, last);
    if let Some(min_games) = ingest.min_games {
        writer.set_min_games(min_games);
        writer.commit()?;
    }

    let (event_sender, events) = mpsc::sync_channel(memory.slices);
    let (done_sender, done) = mpsc::channel();
    let link = Link { events: event_sender, done, under_way: 0 };
    let (batch_sender, batches) = mpsc::sync_channel(0);
    let stamps = records.iter().map(|record| {
        let (stamp, _) = record.complete.as_ref().filter(|_| ingest.max_games.is_none())?;
        Some(stamp.clone())
    });
    let sources: Vec<_> = ingest.sources.iter().cloned().zip(stamps).collect();

    let collector = Collector {
        ingest,
        context,
        selection: selection.clone(),
        memory,
        is_permanent: scratch.is_none(),
        events,
        done: done_sender,
        batches: batch_sender,
        batch: Batch::new(selection.plies),
        faults: 0,
    };
    let reader_context = context.clone();
    let read = move || reading::read(&reader_context, &selection, &sources, link);
    // Not scoped, so that an ingest that has its games need not wait for a silent pipe.
    let reader = thread::Builder::new().spawn(read).map_err(Error::no_thread)?;

    thread::scope(|scope| {
        let collector = thread::Builder::new()
            .spawn_scoped(scope, || collector.run(&records))
            .map_err(Error::no_thread)?;
        let (mut games, mut added, mut skipped) = (0, 0, 0);
        for Batch { rows, more_skipped, finished, whole } in batches {
            // Only the last batch is not full. With nothing left to parse, all workers index it.
            if rows.len() < memory.batch {
                writer.jobs = memory.count_jobs.min(context.jobs.slots());
            }
            former_ids.renew(&rows, &mut writer)?;
            revisions.note(&rows);
            (games, skipped) = (games + rows.len() as u64, skipped + more_skipped);
            added += writer.add(rows)?;
            revisions.settle(whole, &mut writer, context)?;
            writer.commit()?;
            let known = games - added;
            context.progress.rename(message!("stage-games-so-far", added, known, skipped));
            context.progress.advance(0);
            let finished = finished.into_iter().map(|(name, record)| (name, Some(record)));
            context.store.sources().apply(finished)?;
        }
        let Some(mut outcome) = collector.join().unwrap_or_else(|panic| resume_unwind(panic))?
        else {
            let read = reader.join().unwrap_or_else(|panic| resume_unwind(panic));
            return Err(read.expect_err("it ends every source for a collector that listens"));
        };

        (outcome.total.added, outcome.total.known) = (added, outcome.total.games - added);
        context.store.flush()?;
        let verdict = outcome.total.require_whole(scratch.is_none());
        if let Err(cause) = writer.sort(memory.sorting, &context.progress) {
            context.progress.check()?;
            outcome.total.warnings.push(message!("ingest-unsorted", cause));
        }
        verdict.map(|()| outcome)
    })
}

fn plies(ingest: &Ingest, games: &Games) -> Result<usize> {
    match (ingest.max_ply, games.max_ply() as usize) {
        (asked, 0) => Ok(asked.unwrap_or(Selection::default().plies)),
        (Some(asked), kept) if asked != kept => bail!(Invalid, "ingest-other-plies", kept, asked),
        (_, kept) => Ok(kept),
    }
}

/// The record of each source to be read, with a new number for one that is not known, and the
/// highest number of all.
fn records(ingest: &Ingest, known: Vec<(String, SourceRecord)>) -> (Vec<SourceRecord>, SourceId) {
    let mut last = known.iter().map(|(_, record)| record.id.0).max().unwrap_or(0);
    let mut known = FxHashMap::from_iter(known);
    let mut new = || {
        last += 1;
        SourceRecord::new(SourceId(last))
    };
    let record = |source: &Source| {
        let mut record = known.entry(source.name.clone()).or_insert_with(&mut new).clone();
        record.read_with.insert(ingest.flags());
        record
    };
    let records = ingest.sources.iter().map(record).collect();
    (records, SourceId(last))
}
