//! The right to change a library, which one holder has at a time.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use parking_lot::MutexGuard;
use tabiya_shared::games::{Digests, Index, SourceId};

use super::{
    Games, Library,
    bloom::Bloom,
    shard::{Shard, ShardRecord},
};
use crate::{error::Result, progress::Progress};

/// Indexes a batch of digests.
pub type Indexer<'a> = &'a (dyn Fn(Digests) -> Result<Index<Bytes>> + Sync);

/// Changes a draft of the games, which others see once it is committed.
pub struct Writer<'a> {
    pub(super) draft: Games,
    pub(super) known: Option<Bloom>,
    library: &'a Library,
    indexer: Indexer<'a>,
    /// Files that are taken out of the draft, and are not to be deleted.
    spared: BTreeSet<String>,
    _turn: MutexGuard<'a, ()>,
}

impl Library {
    /// Waits for the writer before, if there is one.
    pub fn writer<'a>(&'a self, indexer: Indexer<'a>, progress: &Progress) -> Result<Writer<'a>> {
        let mut turn = self.writing.try_lock();
        if turn.is_none() {
            progress.note("waiting for another run to finish changing the store's games");
        }
        loop {
            if let Some(_turn) = turn {
                let (draft, spared) = (self.games(), BTreeSet::new());
                return Ok(Writer { draft, known: None, library: self, indexer, spared, _turn });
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

    /// Makes the draft the library's games, whole or not at all.
    pub fn commit(&mut self) -> Result<()> {
        let current = self.library.games();
        let is_same =
            current.min_games == self.draft.min_games && current.shards.is(&self.draft.shards);
        drop(current);
        if is_same { Ok(()) } else { self.library.commit(self.draft.clone(), &self.spared) }
    }

    /// Takes the index in `file` out of the catalog, and leaves its files where they are.
    pub(in crate::store) fn spare(&mut self, file: &str) {
        self.draft.shards =
            self.draft.shards.iter().filter(|shard| shard.record.file != file).cloned().collect();
        self.spared.insert(file.into());
    }

    /// How many games each source holds in the draft.
    pub(in crate::store) fn held(&self) -> BTreeMap<SourceId, u64> {
        self.draft.held()
    }

    /// Whether `rows` keep as many half-moves as the draft's games do.
    pub(in crate::store) fn fits(&self, rows: &Digests) -> bool {
        [0, rows.plies()].contains(&(self.draft.max_ply() as usize))
    }

    /// Has `rows` indexed, and writes the index to a new file.
    pub(super) fn create(&self, rows: Digests) -> Result<Arc<Shard>> {
        self.create_in(None, rows)
    }

    /// The same for an index that may belong to a series.
    pub(super) fn create_in(&self, series: Option<u64>, rows: Digests) -> Result<Arc<Shard>> {
        let sources: Vec<_> = rows.iter().map(|digest| digest.source).collect();
        let index = (self.indexer)(rows)?;
        self.save(&index, sources.into_iter(), |record| ShardRecord { series, ..record })
    }

    /// Writes an index to a new file. `describe` adds to its entry in the catalog.
    pub(super) fn save<B: AsRef<[u8]>>(
        &self,
        index: &Index<B>,
        sources: impl Iterator<Item = SourceId>,
        describe: impl FnOnce(ShardRecord) -> ShardRecord,
    ) -> Result<Arc<Shard>> {
        let record = describe(ShardRecord::of(&self.library.new_name()?, index, sources));
        let failed = |error| self.library.health.note(error, 0, index.as_bytes().len() as u64);
        Shard::create(&self.library.folder, record, index).map(Arc::new).map_err(failed)
    }
}

impl Drop for Writer<'_> {
    /// If this fails, the next start tidies up.
    fn drop(&mut self) {
        self.draft = Games::default();
        self.library.finish().ok();
    }
}
