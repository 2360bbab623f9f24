//! Joins the parsed slices of each source in order, and gathers their games into batches.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::mpsc::{Receiver, Sender, SyncSender},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rustc_hash::FxHashMap;
use serde_json::json;
use tabiya_shared::{
    games::{
        GameId, GameRow, GameRows, SourceId,
        openings::{self, Opening},
    },
    line::Line,
    message,
    message::Message,
    pgn::{self, Ending, GameStream, ParsedGames, Selection, Skip},
};

use super::{
    Ingest, Ingested, SkippedGame,
    download::checkpoint::{self, Checkpoint, Offset},
    memory::Memory,
    slicing::Event,
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::source::archive,
    store::sources::SourceRecord,
};

/// The most names of openings in one source, however many tables an archive holds.
const MAX_OPENINGS: usize = 200_000;

/// What an ingest read, in all and of each source.
#[derive(Default)]
pub struct Outcome {
    pub total: Ingested,
    pub games: BTreeMap<SourceId, u64>,
}

/// Games, and the sources that are read to their end, or to a checkpoint, once those are in.
#[derive(Default)]
pub struct Batch {
    pub rows: GameRows,
    /// How many games were skipped since the batch before.
    pub more_skipped: u64,
    pub finished: BTreeMap<String, SourceRecord>,
    /// Those of them of which every game that is still theirs has been read, with their names.
    pub whole: BTreeMap<SourceId, String>,
}

impl Batch {
    pub fn new(plies: usize) -> Batch {
        Batch { rows: GameRows::new(plies), ..Batch::default() }
    }
}

pub struct Collector<'a> {
    pub ingest: &'a Ingest,
    pub context: &'a Context,
    pub selection: Selection,
    pub memory: Memory,
    /// Whether the store is to know of the sources.
    pub is_permanent: bool,
    pub events: Receiver<Event>,
    pub done: Sender<()>,
    pub batches: SyncSender<Batch>,
    pub batch: Batch,
    /// How many faulty games have been met.
    pub faults: usize,
}

/// The state of one source while it is read.
#[derive(Default)]
struct OpenSource<'a> {
    name: &'a str,
    record: SourceRecord,
    /// A source is listed before any game of it is committed, and not at all if it has none.
    is_listed: bool,
    stream: GameStream,
    /// The file being read, and the games and lines of it so far.
    file: String,
    games: u64,
    lines: u64,
    /// How often each game with no Lichess id has come again.
    copies: FxHashMap<GameId, u32>,
    /// How many more games are wanted.
    room: u64,
    report: Ingested,
    openings: Vec<(SourceId, Line, Opening)>,
}

impl Collector<'_> {
    /// Gives `None` if the reader stopped first. Whatever goes wrong, the games read before it are
    /// sent on.
    pub fn run(mut self, records: &[SourceRecord]) -> Result<Option<Outcome>> {
        let outcome = self.collect(records);
        self.send().and(outcome)
    }

    fn collect(&mut self, records: &[SourceRecord]) -> Result<Option<Outcome>> {
        let mut outcome = Outcome::default();
        for (source, record) in self.ingest.sources.iter().zip(records) {
            let room =
                self.ingest.max_games.unwrap_or(u64::MAX).saturating_sub(outcome.total.games);
            if room == 0 {
                break;
            }
            let Some(report) = self.source(&source.name, record, room)? else { return Ok(None) };
            outcome.games.insert(record.id, report.games);
            outcome.total.add(report);
        }
        Ok(Some(outcome))
    }

    fn source(&mut self, name: &str, record: &SourceRecord, room: u64) -> Result<Option<Ingested>> {
        let Context { store, progress, .. } = self.context;
        let last_report = || record.complete.clone().map(|(_, report)| report).unwrap_or_default();
        let Ok(event) = self.events.recv() else { return Ok(None) };
        let Event::Source { stamp, resumed, is_all } = event else {
            return Ok(Some(last_report()));
        };
        let mut source = OpenSource {
            name,
            record: record.clone(),
            is_listed: !self.is_permanent,
            stream: GameStream::new(self.selection.clone()),
            file: name.into(),
            room,
            ..OpenSource::default()
        };
        if let Some(checkpoint) = resumed {
            source.resume(*checkpoint, last_report())?;
        }

        let (mut ended, mut reached) = (false, None);
        while !ended && source.room > 0 {
            let Ok(event) = self.events.recv() else { return Ok(None) };
            match event {
                Event::Member(member) => {
                    self.end(&mut source, None)?;
                    source.file = archive::member_name(name, &member);
                    (source.games, source.lines) = (0, 0);
                }
                Event::Slice(ticket, bytes) => {
                    let parsed = ticket.wait()?;
                    source.stream.splice(parsed.slice);
                    match parsed.damage {
                        Some(damage) => {
                            self.end(&mut source, Some(Message::Text(damage.to_string())))?
                        }
                        None => self.drain(&mut source)?,
                    }
                    progress.advance(bytes);
                    self.done.send(()).ok();
                }
                Event::Resumable(offset) if self.is_permanent && source.report.games > 0 => {
                    let Some(checkpoint) = source.checkpoint(offset) else { continue };
                    reached = Some((json!(checkpoint).to_string(), source.report.clone()));
                    let record = SourceRecord { complete: reached.clone(), ..record.clone() };
                    self.batch.finished.insert(name.into(), record);
                }
                Event::Resumable(_) => {}
                Event::Unread(cause) => {
                    source.report.warnings.push(archive::not_read(&source.file, cause))
                }
                Event::Openings(table) => source.add_openings(&table)?,
                Event::End(damage) => {
                    self.end(&mut source, damage)?;
                    ended = true;
                }
                Event::Source { .. } | Event::Unchanged => {
                    unreachable!("a source ends before the next begins")
                }
            }
            progress.check()?;
        }

        let OpenSource { mut report, openings, room, .. } = source;
        let (is_sound, is_empty) = (report.warnings.is_empty(), report.skipped.is_empty());
        if report.games + report.openings == 0 && is_sound && is_empty {
            report.warnings.push(message!("source-holds-nothing", name));
        }
        if self.is_permanent && report.games + report.openings > 0 {
            let stamp = stamp.filter(|_| room > 0 && is_sound);
            let is_whole = is_all && room > 0 && is_sound && supersedes(name, record, &report);
            if is_whole {
                self.batch.whole.insert(record.id, name.into());
            }
            let complete =
                stamp.map(|stamp| (stamp, report.clone())).or(reached.filter(|_| !ended));
            let record =
                SourceRecord { complete: None, openings: report.openings, ..record.clone() };
            if !openings.is_empty() {
                store.sources().put(name, &record)?;
                store.replace_openings(&BTreeSet::from([record.id]), openings)?;
            }
            let has_former_ids = record.has_former_ids && !is_whole;
            let record = SourceRecord { complete, is_lacking: false, has_former_ids, ..record };
            self.batch.finished.insert(name.into(), record);
        }
        Ok(Some(report))
    }

    /// The text of a file stops here.
    fn end(&mut self, source: &mut OpenSource<'_>, damage: Option<Message>) -> Result<()> {
        source.stream.end(if damage.is_some() { Ending::Loss } else { Ending::EndOfInput });
        self.drain(source)?;
        let OpenSource { file, games, report, .. } = source;
        report
            .warnings
            .extend(damage.map(|cause| message!("source-damaged-after", file, games, cause)));
        Ok(())
    }

    /// Takes the games that the stream has read.
    fn drain(&mut self, source: &mut OpenSource<'_>) -> Result<()> {
        let parsed = source.stream.take();
        let (games, lines) = (source.games, source.lines);
        let mut rows = parsed.rows.iter();
        let mut skipped = parsed.skipped.into_iter().map(|it| it.after(games, lines)).peekable();
        while source.room > 0 {
            if let Some(game) = skipped.next_if(|it| it.game == source.games + 1) {
                self.skip(source, game);
            } else {
                let Some(game) = rows.next() else { break };
                self.keep(source, game)?;
            }
            source.games += 1;
        }

        source.lines = lines.saturating_add(parsed.lines);
        let (file, limit) = (&source.file, self.memory.unnamed_games);
        if source.copies.len() > limit {
            bail!(Limit, "ingest-too-many-unnamed", file, limit);
        }
        Ok(())
    }

    fn skip(&mut self, source: &mut OpenSource<'_>, skipped: pgn::SkippedGame) {
        if skipped.reason.is_fault() {
            self.faults += 1;
            if self.faults <= ParsedGames::MAX_FAULTS {
                self.context.progress.note(skipped.message().at(&source.file));
            } else if self.faults == ParsedGames::MAX_FAULTS + 1 {
                self.context.progress.note(message!("ingest-many-faults"));
            }
        }
        let pgn::SkippedGame { game, reason, line, text } = skipped;
        self.batch.more_skipped += 1;
        *source.report.skipped.entry(reason).or_default() += 1;
        let first = || SkippedGame { source: source.file.clone(), game, line, text };
        source.report.first_skipped.entry(reason).or_insert_with(first);
    }

    fn keep(&mut self, source: &mut OpenSource<'_>, game: GameRow<'_>) -> Result<()> {
        if !mem::replace(&mut source.is_listed, true) {
            self.context.store.sources().put(source.name, &source.record)?;
        }
        let id = source.numbered(game.id);

        self.batch.rows.add(GameRow { id, source: source.record.id, counted: true, ..game });
        source.report.games += 1;
        source.room -= 1;
        if self.batch.rows.len() < self.memory.batch { Ok(()) } else { self.send() }
    }

    fn send(&mut self) -> Result<()> {
        let batch = mem::replace(&mut self.batch, Batch::new(self.selection.plies));
        // The committing thread has left with an error of its own, which is the one reported.
        self.batches.send(batch).map_err(|_| error!(Cancelled, "ingest-stopped"))
    }
}

/// Whether what was `read` of a source from its start to its end stands for all that it ever had.
fn supersedes(name: &str, record: &SourceRecord, read: &Ingested) -> bool {
    let skipped = |reason| read.skipped.contains_key(&reason);
    // Each use of a pipe brings other games.
    let is_pipe = ["stdin", "/dev/stdin"].contains(&name)
        || name.starts_with("/dev/fd/")
        || name.starts_with("/proc/");
    // Other flags may have chosen games that these leave out.
    let is_narrower =
        record.read_with.len() > 1 && (skipped(Skip::Bot) || skipped(Skip::OtherPlayer));
    !is_pipe && !is_narrower && !skipped(Skip::Truncated)
}

impl OpenSource<'_> {
    /// The id of a game's next copy.
    fn numbered(&mut self, id: GameId) -> GameId {
        if !id.allows_copies() {
            return id;
        }
        id.copy(*self.copies.entry(id).and_modify(|nth| *nth += 1).or_default())
    }

    /// What [`resume`](OpenSource::resume) needs in order to go on from `offset`, which is where
    /// the last slice ended. There is none if anything before it is lost or left out.
    fn checkpoint(&self, offset: Offset) -> Option<Checkpoint> {
        let is_whole = self.room > 0 && self.report.warnings.is_empty();
        let is_small = self.copies.len() <= checkpoint::MAX_COPIES;
        let pending = self.stream.pending().filter(|_| is_whole && is_small)?;
        Some(Checkpoint {
            offset,
            games: self.games,
            lines: self.lines,
            pending: BASE64_STANDARD.encode(pending),
            copies: self.copies.iter().map(|(&id, &nth)| (id.0, nth)).collect(),
        })
    }

    fn resume(&mut self, checkpoint: Checkpoint, report: Ingested) -> Result<()> {
        let pending = BASE64_STANDARD.decode(checkpoint.pending);
        self.stream
            .push(&pending.map_err(|cause| Error::invalid(Message::Text(cause.to_string())))?);
        (self.games, self.lines) = (checkpoint.games, checkpoint.lines);
        self.copies.extend(checkpoint.copies.into_iter().map(|(id, nth)| (GameId(id), nth)));
        self.report = report;
        Ok(())
    }

    fn add_openings(&mut self, table: &[u8]) -> Result<()> {
        let rows = openings::read(table).map_err(|cause| Error::invalid(cause).at(&self.file))?;
        let (name, limit) = (self.name, MAX_OPENINGS);
        if self.openings.len() + rows.len() > limit {
            bail!(Limit, "openings-too-many", name, limit);
        }
        self.report.openings += rows.len() as u64;
        self.openings.extend(rows.into_iter().map(|(line, it)| (self.record.id, line, it)));
        Ok(())
    }
}
