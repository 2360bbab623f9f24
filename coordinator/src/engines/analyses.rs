//! Engine analyses: searched once, and kept by position, engine, options and effort.

use std::{
    cmp::Reverse,
    collections::{HashMap, hash_map::Entry},
};

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_proto::{JobId, Malformed, Task, search::SearchTask, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search, Variation},
    packed_move::PackedMove,
    position::{self, PositionId},
};

use crate::{
    context::Context,
    error::{Error, Kind, Result},
    jobs::Ticket,
    store::{Store, Table},
};

/// The most nodes that one search may be given.
pub const MAX_NODES: u64 = 100_000_000_000;
/// The most plies that one search may be given.
pub const MAX_DEPTH: u32 = 99;

/// The answers to a batch of searches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Analysed {
    /// One for each search, in order.
    pub analyses: Vec<Analysis>,
    /// Nodes searched now, which leaves out what the store had.
    pub nodes: u64,
    /// The engine's name; empty if there was no search to answer.
    pub engine: String,
}

/// An analysis as the store keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored {
    /// The engine's name.
    pub engine: String,
    /// Where the search was to stop.
    pub effort: Effort,
    /// The moves that it chose among, or all if empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<PackedMove>,
    /// What it found.
    pub analysis: Analysis,
}

/// A [`Stored`] on the disk.
#[derive(Serialize, Deserialize)]
struct Record {
    engine: String,
    effort: Effort,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    only: Vec<PackedMove>,
    analysis: Analysis,
    /// Whether impossible answers were being refused when it was stored.
    #[serde(default)]
    checked: bool,
    /// The position, which earlier releases kept only as its identity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    epd: Option<String>,
}

impl Record {
    /// `None` if it must be searched again. Before answers were checked, a search that gave no
    /// move was stored as one of a single ply, which left its effort unspent.
    fn sound(self, position: &Chess) -> Option<Stored> {
        let Record { engine, effort, only, analysis, checked, .. } = self;
        let is_whole = analysis.depth > 1
            || match effort {
                Effort::Nodes(nodes) => analysis.nodes >= nodes,
                Effort::Depth(depth) => depth == 1,
            };
        let is_possible = |variation: &Variation| {
            let first = variation.moves.first().and_then(|m| m.to_move(position));
            first.is_some_and(|m| variation.eval.is_possible(position, m))
        };
        let is_sound = checked
            || is_whole
                && effort.allows(analysis.depth, analysis.nodes)
                && analysis.variations.iter().all(is_possible);
        is_sound.then_some(Stored { engine, effort, only, analysis })
    }
}

/// Answers `searches` from the store and the workers, and advances the current stage by one for
/// each. An answer depends on its search and the engine alone, never on what else is stored.
pub fn analyse(context: &Context, searches: &[Search]) -> Result<Analysed> {
    if searches.is_empty() {
        return Ok(Analysed { analyses: Vec::new(), nodes: 0, engine: String::new() });
    }
    Batch::submit(context, searches, |_| 1)?.wait()
}

/// Where the store keeps the analysis of a search.
pub(crate) type Key = [u8; 24];

/// Searches that have been looked up, with a job for each that the store did not have.
pub(crate) struct Batch<'a> {
    context: &'a Context,
    engine: v1::Engine,
    searches: &'a [Search],
    keys: Vec<Key>,
    answers: HashMap<Key, Option<Analysis>>,
    tickets: Vec<(Key, u64, Ticket<Result<Analysis>>)>,
}

impl<'a> Batch<'a> {
    /// In the current stage, a search counts as so many `units`.
    pub fn submit(
        context: &'a Context,
        searches: &'a [Search],
        units: fn(&Search) -> u64,
    ) -> Result<Batch<'a>> {
        searches.iter().try_for_each(|search| check_effort(search.effort))?;
        let (table, engine) = (table(&context.store)?, context.jobs.engine()?);
        let (mut keys, mut answers, mut tickets) = (Vec::new(), HashMap::new(), Vec::new());
        for search in searches {
            let task = Storing::new(&table, &engine, search)?;
            let key = task.key;
            keys.push(key);
            if let Entry::Vacant(answer) = answers.entry(key)
                && answer.insert(task.stored()?).is_none()
            {
                tickets.push((key, units(search), context.jobs.submit(task)));
            }
        }
        let waiting: u64 = tickets.iter().map(|(_, units, _)| units).sum();
        context.progress.advance(searches.iter().map(units).sum::<u64>() - waiting);
        Ok(Batch { context, engine, searches, keys, answers, tickets })
    }

    /// Whether the store had every answer.
    pub fn is_stored(&self) -> bool {
        self.tickets.is_empty()
    }

    /// Each search's key, with the nodes of its answer if the store had one.
    pub fn stored_nodes(&self) -> impl Iterator<Item = (&Key, u64)> {
        self.answers.iter().map(|(key, answer)| (key, answer.as_ref().map_or(0, |one| one.nodes)))
    }

    pub fn wait(self) -> Result<Analysed> {
        let Batch { context, engine, searches, keys, mut answers, tickets } = self;
        let mut nodes = 0u64;
        for (key, units, ticket) in tickets {
            let answer = ticket.wait();
            if answer.as_ref().is_err_and(|error| error.kind == Kind::Job) {
                context.jobs.doubt_engine()?;
            }
            let analysis = answer??;
            nodes = nodes.saturating_add(analysis.nodes);
            context.progress.spend(analysis.nodes);
            answers.insert(key, Some(analysis));
            context.progress.advance(units);
        }
        let analyses: Vec<_> = keys.iter().filter_map(|key| answers[key].clone()).collect();
        for (search, analysis) in searches.iter().zip(&analyses) {
            context.progress.check_limit(&engine.name, search, analysis);
        }
        Ok(Analysed { analyses, nodes, engine: engine.name })
    }
}

/// The task of a search, unless the store has its answer.
pub(crate) fn unless_stored(context: &Context, search: &Search) -> Result<Option<Storing>> {
    let task = Storing::new(&table(&context.store)?, &context.jobs.engine()?, search)?;
    Ok(task.stored()?.is_none().then_some(task))
}

/// Refuses an effort that is zero or past the limits.
pub fn check_effort(effort: Effort) -> Result<()> {
    match effort {
        Effort::Nodes(1..=MAX_NODES) | Effort::Depth(1..=MAX_DEPTH) => Ok(()),
        Effort::Nodes(_) => Err(Kind::Limit.error(format!("--nodes must be 1 to {MAX_NODES}"))),
        Effort::Depth(_) => Err(Kind::Limit.error(format!("--depth must be 1 to {MAX_DEPTH}"))),
    }
}

/// Every analysis of `position`, by any engine: those of all moves first, the deepest first.
/// They are for showing; a build that read them would depend on what the store holds.
pub fn all_stored(store: &Store, position: &Chess) -> Result<Vec<Stored>> {
    let rows = table(store)?.scan(PositionId::of(position).0.to_be_bytes());
    let sound = rows.filter_map(|row| row.map(|(_, record)| record.sound(position)).transpose());
    let mut all = sound.collect::<Result<Vec<Stored>>>()?;
    all.sort_by_key(|Stored { only, analysis, .. }| {
        Reverse((only.is_empty(), analysis.depth, analysis.variations.len(), analysis.nodes))
    });
    Ok(all)
}

/// The first of [`all_stored`].
pub fn best_stored(store: &Store, position: &Chess) -> Result<Option<Stored>> {
    Ok(all_stored(store, position)?.into_iter().next())
}

/// A stored search: its position, that as EPD if it was kept, and its result if that can be trusted
/// to give the best of all moves.
pub(crate) type Listed = (PositionId, Option<String>, Option<Analysis>);

/// The searches of the positions whose identities begin with `byte`.
pub(crate) fn with_first_byte(store: &Store, byte: u8) -> Result<Vec<Listed>> {
    let listed = |(key, record): (Vec<u8>, Record)| {
        let id = PositionId(key.first_chunk().copied().map_or(0, u64::from_be_bytes));
        let Record { only, analysis, checked, epd, .. } = record;
        let is_whole = (checked || analysis.depth > 1) && !analysis.variations.is_empty();
        (id, epd, (is_whole && only.is_empty()).then_some(analysis))
    };
    table(store)?.scan([byte]).map(|row| row.map(listed)).collect()
}

fn table(store: &Store) -> Result<Table<Record>> {
    store.table("analyses")
}

/// Stores an analysis the moment that it arrives, so that a kill loses none that waited its turn.
pub(crate) struct Storing {
    task: SearchTask,
    table: Table<Record>,
    /// The position's id and then the job's, which covers the engine and all of the search.
    pub key: Key,
}

impl Storing {
    fn new(table: &Table<Record>, engine: &v1::Engine, search: &Search) -> Result<Storing> {
        let task = SearchTask::new(engine.clone(), search).map_err(|bad| Error::invalid(bad.0))?;
        let mut key = [0; 24];
        key[..8].copy_from_slice(&PositionId::of(&task.search().position).0.to_be_bytes());
        key[8..].copy_from_slice(&JobId::of(&task.job()).0.to_be_bytes());
        Ok(Storing { task, table: table.clone(), key })
    }

    fn stored(&self) -> Result<Option<Analysis>> {
        let Search { position, lines, .. } = self.task.search();
        if *lines == 0 {
            return Ok(Some(Analysis { depth: 0, nodes: 0, variations: Vec::new() }));
        }
        let record = self.table.get(self.key)?;
        Ok(record.and_then(|record| record.sound(position)).map(|stored| stored.analysis))
    }
}

impl Task for Storing {
    type Output = Result<Analysis>;

    fn job(&self) -> v1::Job {
        self.task.job()
    }

    fn output(&self, result: v1::JobResult) -> Result<Result<Analysis>, Malformed> {
        let stored = Record {
            checked: true,
            epd: Some(position::epd(&self.task.search().position)),
            engine: self.task.engine().name.clone(),
            effort: self.task.search().effort,
            only: self.task.search().only.clone(),
            analysis: self.task.output(result)?,
        };
        Ok(self.table.put(self.key, &stored).map(|()| stored.analysis))
    }
}
