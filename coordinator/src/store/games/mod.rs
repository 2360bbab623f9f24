//! The store's games: index files that never change, and a catalog that lists them.
//!
//! A change writes new files and then swaps the catalog, so a kill at any moment leaves the state
//! before it or after it. Readers keep the files that they began with. Every source's copy of a
//! game has a row, and exactly one row of each game counts. As in an LSM tree, small files are
//! merged into larger ones, and those are compacted into sorted series.

mod adding;
mod bloom;
pub(super) mod catalog;
mod counter;
mod game_store;
pub(super) mod index_file;
mod index_list;
mod mapping;
mod removing;
mod sorting;
mod writer;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

pub use counter::Counter;
use counter::Opened;
pub use game_store::GameStore;
pub(super) use game_store::RunGames;
use index_file::IndexFile;
use index_list::IndexList;
use shakmaty::Chess;
pub use sorting::Sorting;
use tabiya_shared::games::{Counts, Filter, GameCounts, GameRows, SourceId};
use tempfile::TempDir;
pub use writer::{Indexer, Writer};

use crate::error::Result;

/// Counting that takes longer than this looks at the files' dates at its end too.
const LONG_COUNT: Duration = Duration::from_millis(20);

/// A set of games as it was at one moment.
#[derive(Clone)]
pub struct Games {
    indexes: IndexList,
    min_games: u64,
    /// Holds the files of games that are not in the store.
    _scratch: Option<Arc<TempDir>>,
}

impl Default for Games {
    fn default() -> Games {
        let min_games = catalog::Catalog::default().min_games;
        Games { indexes: IndexList::default(), min_games, _scratch: None }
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
        let (began, opened) = (Instant::now(), Opened::new(&self.indexes)?);
        let outcome = work(&Counter { opened: &opened, filter });
        opened.confirm(began.elapsed() > LONG_COUNT).and(outcome)
    }

    /// The counts of one position, with no filter.
    pub fn counts(&self, position: &Chess) -> Result<Counts> {
        self.counting(&Filter::default(), |counter| Ok(counter.counts(position)))
    }

    pub fn len(&self) -> u64 {
        self.indexes.iter().map(|index| index.counted() as u64).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    /// Half-moves kept of each game; 0 if there are no games.
    pub fn max_ply(&self) -> u32 {
        let header = self.indexes.iter().find_map(|index| index.record.header);
        header.map_or(0, |header| header.plies() as u32)
    }

    /// The fewest games for which a query calls a position known.
    pub fn min_games(&self) -> u64 {
        self.min_games
    }

    /// How many games each source holds.
    pub fn held(&self) -> BTreeMap<SourceId, u64> {
        let mut held = BTreeMap::new();
        for (source, games) in self.indexes.iter().flat_map(|index| &index.record.sources) {
            *held.entry(*source).or_default() += games;
        }
        held
    }

    /// Every row of the sources that `wanted` accepts, an index at a time.
    pub fn rows(
        &self,
        wanted: impl Fn(SourceId) -> bool + Copy,
    ) -> impl Iterator<Item = Result<GameRows>> {
        let holds = move |index: &&Arc<IndexFile>| {
            index.record.sources.keys().any(|&source| wanted(source))
        };
        self.indexes
            .iter()
            .filter(holds)
            .map(move |index| index.games(|game| wanted(game.source).then_some(game)))
    }
}
