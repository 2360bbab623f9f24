//! The right to change a game store, which one holder has at a time.

use std::{collections::BTreeSet, io, sync::Arc, time::Duration};

use parking_lot::MutexGuard;
use rayon::{ThreadPoolBuilder, prelude::*};
use tabiya_shared::{
    games::{GameRows, Index},
    message,
};

use super::{
    GameStore, Games,
    bloom::Bloom,
    index_file::{IndexFile, IndexRecord},
};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

pub type Indexer<'a> = &'a (dyn Fn(GameRows) -> Result<Index> + Sync);

/// Changes a draft of the games, which others see once it is committed.
pub struct Writer<'a> {
    /// How many indexes it may have built at once.
    pub jobs: usize,
    /// The most memory for the filter of the draft's ids.
    pub filter_bytes: usize,
    pub(super) draft: Games,
    pub(in crate::store) known: Option<Bloom>,
    game_store: &'a GameStore,
    indexer: Indexer<'a>,
    /// Files that are taken out of the draft, and are not to be deleted.
    spared: BTreeSet<String>,
    _turn: Option<MutexGuard<'a, ()>>,
}

impl GameStore {
    /// Waits for the writer before, if there is one.
    pub fn writer<'a>(&'a self, indexer: Indexer<'a>, progress: &Progress) -> Result<Writer<'a>> {
        let mut turn = self.writing.try_lock();
        if turn.is_none() {
            progress.note(message!("store-games-busy"));
        }
        while turn.is_none() {
            progress.check()?;
            turn = self.writing.try_lock_for(Duration::from_millis(200));
        }
        let (draft, spared, game_store) = (self.games(), BTreeSet::new(), self);
        let (jobs, filter_bytes, known, _turn) = (1, 256 << 20, None, turn);
        Ok(Writer { jobs, filter_bytes, draft, known, game_store, indexer, spared, _turn })
    }
}

impl Writer<'_> {
    pub fn set_min_games(&mut self, min_games: u64) {
        self.draft.min_games = min_games;
    }

    /// Makes the draft the game store's games, whole or not at all.
    pub fn commit(&mut self) -> Result<()> {
        let current = self.game_store.games();
        let is_same =
            current.min_games == self.draft.min_games && current.indexes.is(&self.draft.indexes);
        drop(current);
        if is_same { Ok(()) } else { self.game_store.commit(self.draft.clone(), &self.spared) }
    }

    /// Takes the index in `file` out of the catalog, and leaves its files where they are.
    pub(in crate::store) fn spare(&mut self, file: &str) {
        self.draft.indexes =
            self.draft.indexes.iter().filter(|index| index.record.file != file).cloned().collect();
        self.spared.insert(file.into());
    }

    /// The draft.
    pub fn games(&self) -> &Games {
        &self.draft
    }

    /// Whether `rows` keep as many half-moves as the draft's games do.
    pub(in crate::store) fn fits(&self, rows: &GameRows) -> bool {
        [0, rows.plies()].contains(&(self.draft.max_ply() as usize))
    }

    /// Has `rows` indexed, and writes the index to a new file, which may belong to a `series`.
    pub(super) fn create(&self, rows: GameRows, series: Option<u64>) -> Result<Arc<IndexFile>> {
        let mut record = IndexRecord { series, ..IndexRecord::default() };
        rows.iter().for_each(|game| *record.sources.entry(game.source).or_default() += 1);
        self.save(&(self.indexer)(rows)?, record)
    }

    /// The same for several `parts`, which workers share.
    pub(super) fn create_all(
        &self,
        parts: impl ParallelIterator<Item = GameRows>,
        series: Option<u64>,
    ) -> Result<Vec<Arc<IndexFile>>> {
        let pool = ThreadPoolBuilder::new().num_threads(self.jobs).build();
        let pool = pool.map_err(|cause| Error::no_thread(io::Error::other(cause)))?;
        pool.install(|| parts.map(|rows| self.create(rows, series)).collect())
    }

    /// Gives each index for which `change` has rows those instead. They must not have other moves.
    pub(in crate::store) fn rewrite(
        &mut self,
        change: impl Fn(&IndexFile) -> Result<Option<GameRows>>,
    ) -> Result<()> {
        let mut indexes = Vec::new();
        for index in self.draft.indexes.iter() {
            match if index.is_guide() { None } else { change(index)? } {
                None => indexes.push(index.clone()),
                Some(rows) if rows.is_empty() => {}
                Some(rows) => indexes.push(self.create(rows, index.record.series)?),
            }
        }
        self.draft.indexes = indexes.into_iter().collect();
        Ok(())
    }

    /// Writes an index to a new file, and completes its `record`.
    pub(super) fn save(&self, index: &Index, mut record: IndexRecord) -> Result<Arc<IndexFile>> {
        record.file = self.game_store.new_name()?;
        record.header = Some(index.header());
        let failed = |error| self.game_store.health.note(error, 0, index.as_bytes().len() as u64);
        IndexFile::create(&self.game_store.folder, record, index).map(Arc::new).map_err(failed)
    }
}

impl Drop for Writer<'_> {
    /// If this fails, the next start tidies up.
    fn drop(&mut self) {
        self.draft = Games::default();
        self.game_store.finish().ok();
    }
}
