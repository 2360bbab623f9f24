//! The store's games: index files that never change, and a catalog in sled that lists them.
//!
//! A change writes new files and then swaps the catalog, so a kill at any moment leaves the state
//! before it or after it. Readers keep the files that they began with. Every source's copy of a
//! game has a row, and exactly one row of each game counts.

mod adding;
mod bloom;
mod removing;
mod shard;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::games::{self, Digest, Filter, GameCounts, SourceId};
use tempfile::TempDir;

use super::Table;
use crate::error::{Error, Result};
pub(crate) use adding::Writer;
use shard::{Shard, ShardRecord};

pub(super) const FOLDER: &str = "indexes";
pub(super) const TABLE: &str = "games";
const CATALOG_KEY: &str = "catalog";

#[derive(Serialize, Deserialize)]
pub(super) struct Catalog {
    min_games: u64,
    shards: Vec<ShardRecord>,
}

/// A set of games as it was at one moment.
#[derive(Clone)]
pub struct Games {
    shards: Arc<[Arc<Shard>]>,
    min_games: u64,
    /// Holds the files of games that are not in the store.
    _scratch: Option<Arc<TempDir>>,
}

impl Default for Games {
    fn default() -> Games {
        Games { shards: Arc::new([]), min_games: 2, _scratch: None }
    }
}

impl Games {
    /// The exact counts of the games that pass `filter`, however few reach a position.
    pub fn filtered(&self, filter: &Filter) -> impl GameCounts + Clone + Send + use<> {
        let (games, filter) = (self.clone(), filter.clone());
        move |position: &Chess| {
            games::count(games.shards.iter().map(|shard| &shard.index), position, &filter)
        }
    }

    /// How many games there are.
    pub fn len(&self) -> u64 {
        self.shards.iter().map(|shard| shard.index.counted() as u64).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.shards.is_empty()
    }

    /// Half-moves kept of each game; 0 if there are no games.
    pub fn max_ply(&self) -> u32 {
        self.shards.first().map_or(0, |shard| shard.index.plies() as u32)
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

    /// Every row of the sources that `wanted` accepts.
    pub(crate) fn digests(
        &self,
        wanted: impl Fn(SourceId) -> bool + Copy,
    ) -> impl Iterator<Item = Digest<'_>> {
        let shards = self
            .shards
            .iter()
            .filter(move |shard| shard.record.sources.keys().any(|&source| wanted(source)));
        shards.flat_map(|shard| shard.index.digests()).filter(move |digest| wanted(digest.source))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.shards.iter().map(|shard| shard.path.as_path())
    }

    /// What is wrong with the files.
    pub(super) fn faults(&self) -> Vec<String> {
        self.shards
            .iter()
            .filter_map(|shard| shard.check().err())
            .map(|error| error.message)
            .collect()
    }
}

/// The games of a store, or of a temporary folder.
pub(crate) struct Library {
    folder: PathBuf,
    catalog: Option<Table<Catalog>>,
    current: Mutex<Games>,
    writing: Mutex<()>,
    /// Held while the catalog and the files change.
    committing: Mutex<()>,
}

impl Library {
    /// Opens the files that the catalog lists, and deletes any that an interrupted change left.
    pub(super) fn open(store: &Path, table: Table<Catalog>) -> Result<Library> {
        let folder = store.join(FOLDER);
        fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, cause))?;
        let mut games = Games::default();
        if let Some(catalog) = table.get(CATALOG_KEY)? {
            games.min_games = catalog.min_games;
            games.shards = catalog
                .shards
                .into_iter()
                .map(|record| Shard::open(&folder, record).map(Arc::new))
                .collect::<Result<_>>()?;
        }
        for path in fs::read_dir(&folder)
            .map_err(|cause| Error::io("read", &folder, cause))?
            .flatten()
            .map(|entry| entry.path())
        {
            let is_ours = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(shard::PREFIX.as_bytes()));
            if is_ours && games.files().all(|listed| listed != path) {
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
            }
        }
        Ok(Library::new(folder, Some(table), games))
    }

    fn new(folder: PathBuf, catalog: Option<Table<Catalog>>, games: Games) -> Library {
        Library {
            folder,
            catalog,
            current: Mutex::new(games),
            writing: Mutex::default(),
            committing: Mutex::default(),
        }
    }

    /// A folder on the store's disk that goes when it is dropped, or when the store is next opened.
    pub fn scratch_folder(&self) -> Result<TempDir> {
        tempfile::Builder::new()
            .prefix(shard::PREFIX)
            .tempdir_in(&self.folder)
            .map_err(|cause| Error::io("write in", &self.folder, cause))
    }

    /// An empty library that lasts as long as its games are used.
    pub fn scratch(&self) -> Result<Library> {
        let folder = self.scratch_folder()?;
        Ok(Library::new(
            folder.path().to_owned(),
            None,
            Games { _scratch: Some(Arc::new(folder)), ..Games::default() },
        ))
    }

    pub fn games(&self) -> Games {
        self.current.lock().clone()
    }

    /// Keeps the catalog and its files as they are.
    pub(super) fn freeze(&self) -> MutexGuard<'_, ()> {
        self.committing.lock()
    }

    fn commit(&self, games: Games) -> Result<()> {
        let _committing = self.freeze();
        if let Some(table) = &self.catalog {
            let shards = games.shards.iter().map(|shard| shard.record.clone()).collect();
            table.put(CATALOG_KEY, &Catalog { min_games: games.min_games, shards })?;
            table.flush()?;
        }
        let old = std::mem::replace(&mut *self.current.lock(), games.clone());
        for shard in old
            .shards
            .iter()
            .filter(|shard| games.shards.iter().all(|kept| !Arc::ptr_eq(kept, shard)))
        {
            // Windows keeps a file that is still mapped; the next opening deletes it.
            fs::remove_file(&shard.path).ok();
        }
        Ok(())
    }
}
