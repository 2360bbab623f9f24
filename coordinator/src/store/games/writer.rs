//! The right to change a game store, which one holder has at a time.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use parking_lot::MutexGuard;
use tabiya_shared::{
    games::{GameRows, Index},
    message,
};

use super::{
    GameStore, Games,
    bloom::Bloom,
    index_file::{IndexFile, IndexRecord},
};
use crate::{error::Result, progress::Progress};

pub type Indexer<'a> = &'a (dyn Fn(GameRows) -> Result<Index> + Sync);

/// Changes a draft of the games, which others see once it is committed.
pub struct Writer<'a> {
    pub(super) draft: Games,
    pub(super) known: Option<Bloom>,
    game_store: &'a GameStore,
    indexer: Indexer<'a>,
    /// Files that are taken out of the draft, and are not to be deleted.
    spared: BTreeSet<String>,
    _turn: MutexGuard<'a, ()>,
}

impl GameStore {
    /// Waits for the writer before, if there is one.
    pub fn writer<'a>(&'a self, indexer: Indexer<'a>, progress: &Progress) -> Result<Writer<'a>> {
        let mut turn = self.writing.try_lock();
        if turn.is_none() {
            progress.note(message!("store-games-busy"));
        }
        loop {
            if let Some(_turn) = turn {
                let (draft, spared) = (self.games(), BTreeSet::new());
                return Ok(Writer { draft, known: None, game_store: self, indexer, spared, _turn });
            }
            progress.check()?;
            turn = self.writing.try_lock_for(Duration::from_millis(200));
        }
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
