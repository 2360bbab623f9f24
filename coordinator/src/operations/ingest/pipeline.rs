//! Runs the threads of an ingest, and commits what they gather.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::mpsc::{self, Receiver, Sender, SyncSender},
    thread,
};

use bytes::Bytes;
use tabiya_proto::games::Count;
use tabiya_shared::{
    games::{Digests, GameId, GameRow, Index, SourceId},
    pgn::Selection,
};

use super::{
    Ingest, Ingested,
    collecting::Collector,
    memory::Memory,
    reading::{self, Event, Link},
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    operations::source::Source,
    store::{Games, games::Library, sources::SourceRecord},
};

/// What an ingest read, in all and of each source.
#[derive(Default)]
pub struct Outcome {
    pub total: Ingested,
    pub games: BTreeMap<SourceId, u64>,
}

/// Games, and the sources that are read to their end, or to a checkpoint, once those are in.
struct Batch {
    digests: Digests,
    /// By row, the other ids under which an old store may have some of them.
    former_ids: BTreeMap<usize, GameId>,
    finished: BTreeMap<String, SourceRecord>,
}

/// Indexes a batch as a job.
pub fn indexer(context: &Context) -> impl Fn(Digests) -> Result<Index<Bytes>> + Sync {
    |digests| context.jobs.submit(Count::from(digests)).wait()
}

/// Reads the sources into the store, or only into `scratch` if that is given.
pub fn run(ingest: &Ingest, context: &Context, scratch: Option<&Library>) -> Result<Outcome> {
    let (library, indexer) = (scratch.unwrap_or(context.store.library()), indexer(context));
    let mut writer = library.writer(&indexer, &context.progress)?;
    let selection = Selection {
        plies: plies(ingest, &library.games())?,
        player: ingest.player.clone(),
        bots: ingest.bots,
    };
    let memory = Memory::plan(ingest.memory, selection.plies);
    let known = if scratch.is_some() { Vec::new() } else { context.store.all_sources()? };
    let plan = Plan {
        ingest,
        context,
        selection,
        memory,
        records: records(ingest, known),
        lasting: scratch.is_none(),
    };
    if let Some(min_games) = ingest.min_games {
        writer.set_min_games(min_games);
        writer.commit()?;
    }

    let (event_sender, events) = mpsc::sync_channel(memory.slices);
    let (done_sender, done) = mpsc::channel();
    let link = Link { events: event_sender, done, under_way: 0 };
    let (batch_sender, batches) = mpsc::sync_channel(0);
    let stamps = plan.records.iter().map(|record| {
        record
            .complete
            .as_ref()
            .filter(|_| ingest.max_games.is_none())
            .map(|(stamp, _)| stamp.clone())
    });
    let sources: Vec<_> = ingest.sources.iter().cloned().zip(stamps).collect();
    let (reader_context, selection) = (context.clone(), plan.selection.clone());
    // Not scoped, so that an ingest that has its games need not wait for a silent pipe.
    let reader = thread::spawn(move || reading::read(&reader_context, &selection, &sources, link));
    thread::scope(|scope| {
        let collector = scope.spawn(|| plan.collect(events, done_sender, batch_sender, reader));
        let mut added = 0;
        for Batch { digests, former_ids, finished } in batches {
            let digests = writer.recognise(digests, &former_ids, memory.filter_bytes)?;
            added += writer.add(&digests, memory.filter_bytes)?;
            writer.commit()?;
            context
                .store
                .sources()?
                .apply(finished.into_iter().map(|(name, record)| (name, Some(record))))?;
        }
        let mut outcome =
            collector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        outcome.total.added = added;
        context.store.flush()?;
        if let Err(error) = writer.sort(memory.sorting(context.jobs.slots()), &context.progress) {
            context.progress.check()?;
            outcome.total.warnings.push(format!(
                "the games are stored, but queries will be slow until a later ingest has sorted \
                 them: {error}"
            ));
        }
        Ok(outcome)
    })
}

fn plies(ingest: &Ingest, games: &Games) -> Result<usize> {
    match (ingest.max_ply, games.max_ply() as usize) {
        (asked, 0) => Ok(asked.unwrap_or(Selection::default().plies)),
        (Some(asked), kept) if asked != kept => Err(Error::invalid(format!(
            "this store keeps {kept} half-moves of each game, not {asked}; drop --max-ply, or use another --store"
        ))),
        (_, kept) => Ok(kept),
    }
}

/// The record of each source to be read, with a new number for one that is not known.
fn records(ingest: &Ingest, known: Vec<(String, SourceRecord)>) -> Vec<SourceRecord> {
    let mut last = known.iter().map(|(_, record)| record.id.0).max().unwrap_or(0);
    let mut known = BTreeMap::from_iter(known);
    let mut new = || {
        last += 1;
        SourceRecord::new(SourceId(last))
    };
    let record = |source: &Source| {
        let mut record = known.entry(source.name.clone()).or_insert_with(&mut new).clone();
        record.read_with.insert(ingest.flags());
        record
    };
    ingest.sources.iter().map(record).collect()
}

struct Plan<'a> {
    ingest: &'a Ingest,
    context: &'a Context,
    selection: Selection,
    memory: Memory,
    records: Vec<SourceRecord>,
    /// Whether the store is to know of the sources.
    lasting: bool,
}

impl Plan<'_> {
    /// Whatever goes wrong, the games read before it are committed.
    fn collect(
        &self,
        events: Receiver<Event>,
        done: Sender<()>,
        sender: SyncSender<Batch>,
        reader: thread::JoinHandle<Result<()>>,
    ) -> Result<Outcome> {
        let mut batcher = Batcher { batch: self.empty_batch(), plan: self, sender };
        let mut outcome = Outcome::default();
        let read = self.collect_sources(events, done, &mut batcher, &mut outcome);

        batcher.send()?;
        if read?.is_none() {
            reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(outcome)
    }

    /// Gives `None` if the reader stopped first.
    fn collect_sources(
        &self,
        events: Receiver<Event>,
        done: Sender<()>,
        batcher: &mut Batcher<'_>,
        outcome: &mut Outcome,
    ) -> Result<Option<()>> {
        let Context { store, progress, .. } = self.context;
        let mut faults = 0;
        for (source, record) in self.ingest.sources.iter().zip(&self.records) {
            let room = self
                .ingest
                .max_games
                .map_or(u64::MAX, |most| most.saturating_sub(outcome.total.games));
            if room == 0 {
                break;
            }
            let last_report =
                || record.complete.clone().map(|(_, report)| report).unwrap_or_default();
            let (stamp, resumed) = match events.recv() {
                Ok(Event::Source { stamp, resumed }) => (stamp, resumed),
                Ok(_) => {
                    let report = last_report();
                    outcome.games.insert(record.id, report.games);
                    outcome.total.add(report);
                    continue;
                }
                Err(_) => return Ok(None),
            };
            let mut collector = Collector::new(
                &source.name,
                record.id,
                &self.selection,
                room,
                self.memory.unnamed_games,
                progress,
            );
            collector.faults = faults;
            if let Some(checkpoint) = resumed {
                collector.resume(*checkpoint, last_report())?;
            }
            // A source is listed before any game of it is committed, and not at all if it has none.
            let mut listed = !self.lasting;
            let (mut ended, mut reached) = (false, None);
            while !ended && collector.room > 0 {
                let Ok(event) = events.recv() else { return Ok(None) };
                let mut keep = |digest: GameRow<'_>, former_id| {
                    if !std::mem::replace(&mut listed, true) {
                        store.sources()?.put(&source.name, record)?;
                    }
                    batcher.add(digest, former_id)
                };
                match event {
                    Event::Member(name) => collector.member(&name, &mut keep)?,
                    Event::Slice(ticket, bytes) => {
                        collector.slice(ticket.wait()?, &mut keep)?;
                        progress.advance(bytes);
                        done.send(()).ok();
                    }
                    Event::Resumable(offset) if self.lasting && collector.report.games > 0 => {
                        let Some(checkpoint) = collector.checkpoint(offset) else { continue };
                        reached = Some((checkpoint.to_stamp(), collector.report.clone()));
                        let record = SourceRecord { complete: reached.clone(), ..record.clone() };
                        batcher.batch.finished.insert(source.name.clone(), record);
                    }
                    Event::Resumable(_) => {}
                    Event::Unread(cause) => collector.unread(&cause),
                    Event::Openings(table) => collector.openings(&table)?,
                    Event::End(damage) => {
                        collector.end(damage, &mut keep)?;
                        ended = true;
                    }
                    Event::Source { .. } | Event::Unchanged => {
                        unreachable!("a source ends before the next begins")
                    }
                }
                progress.check()?;
            }
            faults = collector.faults;
            let Collector { mut report, openings, room, .. } = collector;
            if report.games + report.openings == 0 && report.skipped.is_empty() {
                let nothing = report.warnings.pop().unwrap_or(format!(
                    "{} holds neither PGN games nor rows of eco, name and pgn",
                    source.name
                ));
                if self.ingest.sources.len() == 1 {
                    return Err(Error::invalid(nothing));
                }
                report.warnings.push(nothing);
            }
            if self.lasting && report.games + report.openings > 0 {
                let complete = stamp
                    .filter(|_| room > 0 && report.warnings.is_empty())
                    .map(|stamp| (stamp, report.clone()))
                    .or(reached.filter(|_| !ended));
                let record =
                    SourceRecord { complete: None, openings: report.openings, ..record.clone() };
                if !openings.is_empty() {
                    store.sources()?.put(&source.name, &record)?;
                    store.replace_openings(&BTreeSet::from([record.id]), openings)?;
                }
                batcher.batch.finished.insert(
                    source.name.clone(),
                    SourceRecord { complete, is_lacking: false, ..record },
                );
            }
            outcome.games.insert(record.id, report.games);
            outcome.total.add(report);
        }
        Ok(Some(()))
    }

    fn empty_batch(&self) -> Batch {
        let (former_ids, finished) = Default::default();
        Batch { digests: Digests::new(self.selection.plies), former_ids, finished }
    }
}

struct Batcher<'a> {
    plan: &'a Plan<'a>,
    batch: Batch,
    sender: SyncSender<Batch>,
}

impl Batcher<'_> {
    fn add(&mut self, digest: GameRow<'_>, former_id: Option<GameId>) -> Result<()> {
        if let Some(id) = former_id {
            self.batch.former_ids.insert(self.batch.digests.len(), id);
        }
        self.batch.digests.add(digest);
        if self.batch.digests.len() < self.plan.memory.batch { Ok(()) } else { self.send() }
    }

    fn send(&mut self) -> Result<()> {
        let batch = std::mem::replace(&mut self.batch, self.plan.empty_batch());
        // The committing thread has left with an error of its own, which is the one reported.
        self.sender.send(batch).map_err(|_| Kind::Cancelled.error("the ingest stopped"))
    }
}
