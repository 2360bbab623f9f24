//! The store's games: index files that never change, and a catalog that lists them.
//!
//! A change writes new files and then swaps the catalog, so a kill at any moment leaves the state
//! before it or after it. Readers keep the files that they began with. Every source's copy of a
//! game has a row, and exactly one row of each game counts.

mod adding;
mod bloom;
pub(super) mod catalog;
mod counter;
mod guiding;
mod library;
mod mapping;
mod removing;
pub(super) mod shard;
mod shards;
mod sorting;
mod writer;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

pub use counter::Counter;
use counter::Opened;
pub(crate) use library::Library;
use shakmaty::Chess;
use shard::Shard;
use shards::Shards;
pub(crate) use sorting::Sorting;
use tabiya_shared::games::{Counts, Digests, Filter, GameCounts, SourceId};
use tempfile::TempDir;
pub(crate) use writer::{Indexer, Writer};

use crate::error::Result;

/// Counting that takes longer than this looks at the files' dates at its end too.
const LONG_COUNT: Duration = Duration::from_millis(20);

/// A set of games as it was at one moment.
#[derive(Clone)]
pub struct Games {
    shards: Shards,
    min_games: u64,
    /// Holds the files of games that are not in the store.
    _scratch: Option<Arc<TempDir>>,
}

impl Default for Games {
    fn default() -> Games {
        let min_games = catalog::Catalog::default().min_games;
        Games { shards: Shards::default(), min_games, _scratch: None }
    }
}

impl Games {
    /// Gives `work` the exact counts of the games that pass `filter`, however few reach a position.
    /// If it met damage, the error that names that takes the place of whatever it returned.
    pub fn counting<T>(
        &self,
        filter: &Filter,
        work: impl FnOnce(&Counter<'_>) -> Result<T>,
    ) -> Result<T> {
        let (began, opened) = (Instant::now(), Opened::new(&self.shards)?);
        let outcome = work(&Counter { opened: &opened, filter });
        opened.confirm(began.elapsed() > LONG_COUNT).and(outcome)
    }

    /// The counts of one position, with no filter.
    pub(crate) fn counts(&self, position: &Chess) -> Result<Counts> {
        self.counting(&Filter::default(), |counter| Ok(counter.counts(position)))
    }

    /// The same counts as [`counting`](Games::counting) gives, more slowly.
    ///
    /// # Panics
    /// A count that meets damage panics, having no other way to refuse.
    pub fn filtered(&self, filter: &Filter) -> impl GameCounts + Clone + Send + use<> {
        let (games, filter) = (self.clone(), filter.clone());
        move |position: &Chess| {
            let counts = games.counting(&filter, |counter| Ok(counter.counts(position)));
            counts.unwrap_or_else(|damage| panic!("{damage}"))
        }
    }

    /// How many games there are.
    pub fn len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.counted() as u64).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.shards.is_empty()
    }

    /// Half-moves kept of each game; 0 if there are no games.
    pub fn max_ply(&self) -> u32 {
        self.shards
            .iter()
            .find_map(|shard| shard.record.header)
            .map_or(0, |header| header.plies() as u32)
    }

    /// The fewest games for which a query calls a position known.
    pub fn min_games(&self) -> u64 {
        self.min_games
    }

    /// How many games each source holds.
    pub(crate) fn held(&self) -> BTreeMap<SourceId, u64> {
        let mut held = BTreeMap::new();
        for (source, games) in self.shards.iter().flat_map(|shard| &shard.record.sources) {
            *held.entry(*source).or_default() += games;
        }
        held
    }

    /// Every row of the sources that `wanted` accepts, an index at a time.
    pub(crate) fn rows(
        &self,
        wanted: impl Fn(SourceId) -> bool + Copy,
    ) -> impl Iterator<Item = Result<Digests>> {
        let holds =
            move |shard: &&Arc<Shard>| shard.record.sources.keys().any(|&source| wanted(source));
        self.shards.iter().filter(holds).map(move |shard| {
            shard.scan(|index| {
                let mut rows = Digests::new(index.plies());
                index.digests().filter(|row| wanted(row.source)).for_each(|row| rows.add(row));
                rows
            })
        })
    }
}
