//! Engine analyses: searched once, and kept by position, engine, options and effort.

use std::{cmp::Reverse, collections::HashMap};

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_proto::{JobId, Malformed, Task, search::SearchTask, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search},
    packed_move::PackedMove,
    position::PositionId,
};

use crate::{
    context::Context,
    error::{Error, Kind, Result},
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

/// Answers `searches` from the store and the workers, and advances the current stage by one for
/// each. An answer depends on its search and the engine alone, never on what else is stored.
pub fn analyse(context: &Context, searches: &[Search]) -> Result<Analysed> {
    analyse_counting(context, searches, |_| 1)
}

/// As [`analyse`], for a stage in which a search counts as so many `units`.
pub(crate) fn analyse_counting(
    context: &Context,
    searches: &[Search],
    units: fn(&Search) -> u64,
) -> Result<Analysed> {
    if searches.is_empty() {
        return Ok(Analysed { analyses: Vec::new(), nodes: 0, engine: String::new() });
    }
    searches.iter().try_for_each(|search| check_effort(search.effort))?;
    let (table, engine) = (table(&context.store)?, context.jobs.engine()?);
    let (mut keys, mut answers, mut tickets) = (Vec::new(), HashMap::new(), Vec::new());
    for search in searches {
        let task = SearchTask::new(engine.clone(), search).map_err(|bad| Error::invalid(bad.0))?;
        let key = key(&task);
        keys.push(key);
        if answers.contains_key(&key) {
            continue;
        }
        let known = match task.search().lines {
            0 => Some(Analysis { depth: 0, nodes: 0, variations: Vec::new() }),
            _ => table.get(key)?.map(|stored| stored.analysis),
        };
        if known.is_none() {
            tickets.push((
                key,
                units(search),
                context.jobs.submit(Storing { task, table: table.clone() }),
            ));
        }
        answers.insert(key, known);
    }
    let waiting: u64 = tickets.iter().map(|(_, units, _)| units).sum();
    context.progress.advance(searches.iter().map(units).sum::<u64>() - waiting);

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
    let analyses = keys.iter().filter_map(|key| answers[key].clone()).collect();
    Ok(Analysed { analyses, nodes, engine: engine.name })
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
    let mut all = rows.map(|row| Ok(row?.1)).collect::<Result<Vec<Stored>>>()?;
    all.sort_by_key(|Stored { only, analysis, .. }| {
        Reverse((only.is_empty(), analysis.depth, analysis.variations.len(), analysis.nodes))
    });
    Ok(all)
}

/// The first of [`all_stored`].
pub fn best_stored(store: &Store, position: &Chess) -> Result<Option<Stored>> {
    Ok(all_stored(store, position)?.into_iter().next())
}

fn table(store: &Store) -> Result<Table<Stored>> {
    store.table("analyses")
}

/// The position's id and then the job's, which covers the engine and all of the search.
fn key(task: &SearchTask) -> [u8; 24] {
    let mut key = [0; 24];
    key[..8].copy_from_slice(&PositionId::of(&task.search().position).0.to_be_bytes());
    key[8..].copy_from_slice(&JobId::of(&task.job()).0.to_be_bytes());
    key
}

/// Stores an analysis the moment that it arrives, so that a kill loses none that waited its turn.
struct Storing {
    task: SearchTask,
    table: Table<Stored>,
}

impl Task for Storing {
    type Output = Result<Analysis>;

    fn job(&self) -> v1::Job {
        self.task.job()
    }

    fn output(&self, result: v1::JobResult) -> Result<Result<Analysis>, Malformed> {
        let stored = Stored {
            engine: self.task.engine().name.clone(),
            effort: self.task.search().effort,
            only: self.task.search().only.clone(),
            analysis: self.task.output(result)?,
        };
        Ok(self.table.put(key(&self.task), &stored).map(|()| stored.analysis))
    }
}
