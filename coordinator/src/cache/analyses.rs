//! Engine analyses: searched once, and kept by position, engine, options and effort.

use std::{
    cmp::Reverse,
    collections::{HashMap, hash_map::Entry},
    fmt::Display,
};

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_proto::{search::SearchTask, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search},
    message,
    message::Message,
    packed_move::PackedMove,
    position::{self, PositionId},
};

use super::key::{self, Key};
use crate::{
    context::Context,
    error::{Error, Result},
    jobs::Ticket,
    store::{
        Store,
        results::{ANALYSES, Results},
    },
};

pub const MAX_NODES: u64 = 100_000_000_000;
pub const MAX_DEPTH: u32 = 99;

#[derive(Serialize)]
pub struct Analysed {
    /// One for each search, in order.
    pub analyses: Vec<Analysis>,
    /// Nodes searched now, which leaves out what the store had.
    pub nodes: u64,
    /// The engine's name; empty if there was no search to answer.
    pub engine: String,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub engine: String,
    effort: Effort,
    /// The moves that it chose among, or all if empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<PackedMove>,
    pub analysis: Analysis,
    /// The position, unless the store's upgrade could not find it.
    pub epd: Option<String>,
}

/// Answers `searches` from the store and the workers, and advances the current stage by one for
/// each. An answer depends on its search and the engine alone, never on what else is stored.
pub fn analyse(context: &Context, searches: &[Search]) -> Result<Analysed> {
    if searches.is_empty() {
        return Ok(Analysed { analyses: Vec::new(), nodes: 0, engine: String::new() });
    }
    Batch::submit(context, searches, |_| 1, false)?.wait()
}

/// Searches that have been looked up, with a job for each that the store did not have.
pub struct Batch<'a> {
    context: &'a Context,
    engine: v1::Engine,
    keys: Vec<Key>,
    answers: HashMap<Key, Option<Analysis>>,
    tickets: Vec<(Key, u64, Ticket<Analysis>)>,
}

impl<'a> Batch<'a> {
    /// In the current stage, a search counts as so many `units`.
    pub fn submit(
        context: &'a Context,
        searches: &[Search],
        units: fn(&Search) -> u64,
        fits_hash: bool,
    ) -> Result<Batch<'a>> {
        searches.iter().try_for_each(|search| check_effort(search.effort))?;
        let (results, engine) = (context.store.results(), context.jobs.engine()?);
        let (mut keys, mut answers, mut tickets) = (Vec::new(), HashMap::new(), Vec::new());
        for search in searches {
            let mut task = SearchTask::new(engine.clone(), search).map_err(Error::invalid)?;
            task.fits_hash = fits_hash;
            let key = key::of(&task);
            keys.push(key);
            if let Entry::Vacant(answer) = answers.entry(key)
                && answer.insert(stored(results, &task, key)?).is_none()
            {
                tickets.push((key, units(search), submit(context, task, key)));
            }
        }
        let waiting: u64 = tickets.iter().map(|(_, units, _)| units).sum();
        context.progress.advance(searches.iter().map(units).sum::<u64>() - waiting);
        Ok(Batch { context, engine, keys, answers, tickets })
    }

    pub fn wait(self) -> Result<Analysed> {
        let Batch { context, engine, keys, mut answers, tickets } = self;
        let mut nodes = 0u64;
        for (key, units, ticket) in tickets {
            let analysis = ticket.wait()?;
            nodes = nodes.saturating_add(analysis.nodes);
            context.progress.spend(analysis.nodes);
            answers.insert(key, Some(analysis));
            context.progress.advance(units);
        }
        let analyses = keys.iter().filter_map(|key| answers[key].clone()).collect();
        Ok(Analysed { analyses, nodes, engine: engine.name })
    }
}

/// Refuses an effort that is zero or past the limits.
pub fn check_effort(effort: Effort) -> Result<()> {
    match effort {
        Effort::Nodes(1..=MAX_NODES) | Effort::Depth(1..=MAX_DEPTH) => Ok(()),
        Effort::Nodes(_) => Err(out_of_range(message!("setting-nodes"), MAX_NODES)),
        Effort::Depth(_) => Err(out_of_range(message!("setting-depth"), MAX_DEPTH)),
    }
}

pub fn out_of_range(setting: Message, most: impl Display) -> Error {
    error!(Limit, "one-to-most", setting, most)
}

/// Every analysis of `position`, by any engine: those of all moves first, the deepest first.
/// They are for showing; a build that read them would depend on what the store holds.
pub fn all_stored(store: &Store, position: &Chess) -> Result<Vec<Stored>> {
    let id = PositionId::of(position);
    let rows = store.results().analyses(id, id)?;
    let mut all = Vec::from_iter(rows.into_iter().map(|(_, stored)| stored));
    all.sort_by_key(|Stored { only, analysis, .. }| {
        Reverse((only.is_empty(), analysis.depth, analysis.variations.len(), analysis.nodes))
    });
    Ok(all)
}

/// The first of [`all_stored`].
pub fn best_stored(store: &Store, position: &Chess) -> Result<Option<Stored>> {
    Ok(all_stored(store, position)?.into_iter().next())
}

fn stored(results: &Results, task: &SearchTask, key: Key) -> Result<Option<Analysis>> {
    if task.search().lines == 0 {
        return Ok(Some(Analysis { depth: 0, nodes: 0, variations: Vec::new() }));
    }
    Ok(results.get::<Stored>(ANALYSES, &key)?.map(|stored| stored.analysis))
}

fn submit(context: &Context, task: SearchTask, key: Key) -> Ticket<Analysis> {
    let results = context.store.results().clone();
    context.jobs.submit_then(task, move |task, analysis| {
        let stored = Stored {
            engine: task.engine().name.clone(),
            effort: task.search().effort,
            only: task.search().only.clone(),
            analysis,
            epd: Some(position::epd(&task.search().position)),
        };
        results.put(ANALYSES, [(key, &stored)]).map(|()| stored.analysis)
    })
}
