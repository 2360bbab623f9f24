//! The games as they are now, and as unfinished runs were given them.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{
    Games,
    catalog::{self, CATALOG, Catalog},
    index_file::IndexFile,
};
use crate::{
    error::{Error, Result},
    files,
    store::{
        Table,
        folder::{self, CHECKSUMS, INDEXES},
        health::Health,
        records::Records,
    },
};

/// The games of a store, or of a temporary folder.
pub struct GameStore {
    pub(super) folder: PathBuf,
    pub(super) health: Arc<Health>,
    /// A temporary game store has none.
    tables: Option<(Table<Catalog>, Table<RunGames>)>,
    current: Mutex<Games>,
    pub(super) writing: Mutex<()>,
    /// Held while the catalog changes.
    files: Mutex<Files>,
}

/// The games that a run was given.
#[derive(Serialize, Deserialize)]
pub(in crate::store) struct RunGames {
    min_games: u64,
    pub files: Vec<String>,
}

/// What the catalog says besides the current games.
#[derive(Default)]
pub(in crate::store) struct Files {
    retained: Vec<Arc<IndexFile>>,
    disposable: Vec<String>,
    /// How the names of the files begin that are being written.
    pending: Option<String>,
}

impl GameStore {
    /// Reads the catalog, and deletes the files that it names as left over.
    pub(in crate::store) fn open(records: &Arc<Records>) -> Result<GameStore> {
        let store = &records.folder;
        let tables = (Table::new(records, catalog::TABLE), Table::new(records, "run-games"));
        let mut catalog = Catalog::of(&records.read())?;
        // What looks left over to a reader may be the files that a writer is busy with.
        catalog.disposable.retain(|_| !records.is_viewing());
        catalog.dispose(store);
        let open = |record| Arc::new(IndexFile::listed(store, record));
        let Catalog { min_games, indexes, retained, disposable } = catalog;
        let games =
            Games { indexes: indexes.into_iter().map(open).collect(), min_games, _scratch: None };
        let retained = retained.into_iter().map(open).collect();
        Ok(GameStore {
            folder: store.clone(),
            health: records.health.clone(),
            tables: Some(tables),
            current: games.into(),
            writing: Mutex::default(),
            files: Files { retained, disposable, pending: None }.into(),
        })
    }

    /// An empty game store that lasts as long as its games are used.
    pub fn scratch(&self) -> Result<GameStore> {
        let folder = folder::scratch(&self.folder)?;
        for path in [INDEXES, CHECKSUMS].map(|name| folder.path().join(name)) {
            std::fs::create_dir(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
        Ok(GameStore {
            folder: folder.path().to_owned(),
            health: self.health.clone(),
            tables: None,
            current: Games { _scratch: Some(Arc::new(folder)), ..Games::default() }.into(),
            writing: Mutex::default(),
            files: Mutex::default(),
        })
    }

    pub fn games(&self) -> Games {
        self.current.lock().clone()
    }

    /// Keeps the catalog and its files as they are.
    pub(in crate::store) fn freeze(&self) -> MutexGuard<'_, Files> {
        self.files.lock()
    }

    /// Keeps the present games for `run`, whatever is added or removed later.
    pub(in crate::store) fn keep_for_run(&self, run: u64) -> Result<()> {
        let (_frozen, games) = (self.freeze(), self.games());
        let files = games.indexes.iter().map(|index| index.record.file.clone()).collect();
        let given = RunGames { min_games: games.min_games, files };
        self.tables.iter().try_for_each(|(_, runs)| runs.put(run.to_be_bytes(), &given))
    }

    /// The games that were kept for `run`, if any were.
    pub(in crate::store) fn of_run(&self, run: u64) -> Result<Option<Games>> {
        let Some((_, runs)) = &self.tables else { return Ok(None) };
        let Some(RunGames { min_games, files }) = runs.get(run.to_be_bytes())? else {
            return Ok(None);
        };
        let (frozen, games) = (self.freeze(), self.games());
        let all = games.indexes.iter().chain(&frozen.retained);
        let all: FxHashMap<_, _> = all.map(|index| (&index.record.file, index)).collect();
        let Some(indexes) = files.iter().map(|file| all.get(file).copied().cloned()).collect()
        else {
            bail!(NotFound, "run-games-set-aside");
        };
        Ok(Some(Games { indexes, min_games, _scratch: None }))
    }

    /// Lets go of the games that were kept for `run`.
    pub(in crate::store) fn release(&self, run: u64) -> Result<()> {
        self.tables.iter().try_for_each(|(_, runs)| runs.remove(run.to_be_bytes()))?;
        let mut frozen = self.freeze();
        if frozen.retained.is_empty() { Ok(()) } else { self.rewrite(&mut frozen) }
    }

    /// A name for a new index. The catalog hears of such names first, so that a file that a crash
    /// leaves is known for what it is.
    pub(super) fn new_name(&self) -> Result<String> {
        let mut frozen = self.freeze();
        if frozen.pending.is_none() {
            frozen.pending = Some(format!("games-{:012x}-", fastrand::u64(..1 << 48)));
            self.rewrite(&mut frozen).inspect_err(|_| frozen.pending = None)?;
        }
        let start = frozen.pending.as_deref().unwrap_or_default();
        Ok(format!("{start}{:08x}.index", fastrand::u32(..)))
    }

    /// Ends what [`new_name`](GameStore::new_name) began.
    pub(super) fn finish(&self) -> Result<()> {
        let mut frozen = self.freeze();
        frozen.pending.take().map_or(Ok(()), |_| self.rewrite(&mut frozen))
    }

    /// Makes `games` the current ones. The files in `spared` leave the catalog, but not the disk.
    pub(super) fn commit(&self, games: Games, spared: &BTreeSet<String>) -> Result<()> {
        self.write(&mut self.freeze(), games, spared)
    }

    /// Writes the catalog with the same games.
    fn rewrite(&self, frozen: &mut Files) -> Result<()> {
        self.write(frozen, self.games(), &BTreeSet::new())
    }

    fn write(&self, frozen: &mut Files, games: Games, spared: &BTreeSet<String>) -> Result<()> {
        let Some((table, runs)) = &self.tables else {
            *self.current.lock() = games;
            return Ok(());
        };
        let old = self.games();
        let staying: FxHashSet<_> = games.indexes.iter().map(|index| &index.record.file).collect();
        let needed = FxHashSet::from_iter(runs.values([])?.into_iter().flat_map(|run| run.files));
        let leaves = |file: &String| !staying.contains(file) && !spared.contains(file);
        let leaving =
            old.indexes.iter().chain(&frozen.retained).filter(|index| leaves(&index.record.file));
        let (retained, replaced): (Vec<_>, Vec<_>) =
            leaving.cloned().partition(|index| needed.contains(&index.record.file));

        let records =
            |indexes: &[Arc<IndexFile>]| indexes.iter().map(|index| index.record.clone()).collect();
        let mut catalog = Catalog {
            min_games: games.min_games,
            indexes: records(&games.indexes),
            retained: records(&retained),
            disposable: frozen.disposable.clone(),
        };
        catalog.disposable.extend(replaced.iter().map(|index| index.record.file.clone()));
        catalog.forget_deleted(&self.folder);
        catalog.disposable.retain(|start| spared.iter().all(|file| !file.starts_with(start)));
        catalog
            .disposable
            .extend(frozen.pending.clone().filter(|new| !catalog.disposable.contains(new)));
        for path in [INDEXES, CHECKSUMS].map(|name| self.folder.join(name)) {
            files::sync_folder(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
        // A write that fails may have reached the disk even so, and its files must then be there.
        games.indexes.iter().for_each(|index| index.set_listed(true));
        table.put(CATALOG, &catalog).and_then(|()| table.flush())?;
        replaced.iter().for_each(|index| index.set_listed(false));
        (frozen.retained, frozen.disposable) = (retained, catalog.disposable);
        *self.current.lock() = games;
        Ok(())
    }
}
