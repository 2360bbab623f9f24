//! All that Tabiya keeps between runs.
//!
//! Whatever is read is verified first, so a caller gets what was written or an error that names the
//! damage. What was flushed survives a power cut.

pub mod backup;
mod blobs;
mod check;
mod edits;
mod folder;
pub mod games;
mod health;
mod inputs;
mod migration;
mod part;
mod reading;
mod records;
mod repair;
pub mod results;
mod saved;
pub mod sources;
mod table;

use std::{
    any::Any,
    collections::BTreeMap,
    fs::{self, File},
    path::Path,
    sync::{Arc, Weak},
};

pub use blobs::BlobId;
pub use edits::{BookEdits, Owner};
pub use folder::{SET_ASIDE, UPLOADS};
pub use games::Games;
pub use inputs::Inputs;
pub use migration::FormerIds;
use parking_lot::Mutex;
pub use repair::Repaired;
use rustc_hash::FxHashMap;
pub use table::Table;

use self::{
    games::{GameStore, catalog},
    records::{Access, Records},
    results::Results,
};
use crate::{
    error::{Error, Result},
    files,
};

/// A handle on an open store. One process at a time has a store to write to.
#[derive(Clone)]
pub struct Store(Arc<Open>, Option<Arc<Inputs>>);

struct Open {
    game_store: GameStore,
    results: Arc<Results>,
    records: Arc<Records>,
    /// What was mended before the store could be opened.
    repairs: Mutex<Repaired>,
    shared: Mutex<FxHashMap<String, Weak<dyn Any + Send + Sync>>>,
}

impl Store {
    /// Opens the store in `folder`, or starts one there. One of an earlier format is upgraded, and
    /// one that cannot be written to is opened to be read.
    pub fn open(folder: &Path) -> Result<Store> {
        files::create_folder(folder).map_err(|cause| Error::writing(folder, cause))?;
        if Store::exists(folder) && folder::is_read_only(folder) {
            return Store::open_to_read(folder);
        }
        let _lock = Some(Store::take(folder)?);
        migration::upgrade(folder)?;
        let store = Store::with_access(folder, Access::Locked { _lock })?.unless_doubted()?;
        folder::reserve(folder);
        Ok(store)
    }

    /// Whether `folder` has had a store in it.
    pub fn exists(folder: &Path) -> bool {
        folder::require_store(folder).is_ok()
    }

    /// Opens the store in `folder`, which must be there.
    pub fn open_existing(folder: &Path) -> Result<Store> {
        folder::require_store(folder).and_then(|()| Store::open(folder))
    }

    /// Locks the folder, and clears away a restore that was interrupted.
    fn take(folder: &Path) -> Result<File> {
        let lock = folder::lock(folder)?;
        if folder::is_half_restored(folder) {
            folder::clear(folder).ok();
        }
        folder::refuse_half_restored(folder)?;
        fs::remove_file(folder.join(folder::RESTORING)).ok();
        Ok(lock)
    }

    fn with_access(folder: &Path, access: Access) -> Result<Store> {
        Store::of(Records::open(folder, access)?.into())
    }

    fn of(records: Arc<Records>) -> Result<Store> {
        let (game_store, results) = (GameStore::open(&records)?, Results::of(&records).into());
        let (repairs, shared) = Default::default();
        Ok(Store(Arc::new(Open { game_store, results, records, repairs, shared }), None))
    }

    pub fn game_store(&self) -> &GameStore {
        &self.0.game_store
    }

    pub fn folder(&self) -> &Path {
        &self.0.records.folder
    }

    /// A folder on the store's disk that goes when it is dropped, or at the next start.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        folder::scratch(self.folder())
    }

    /// The table called `name`, which is empty at first.
    pub fn table<V>(&self, name: &str) -> Table<V> {
        Table::new(&self.0.records, name)
    }

    pub fn results(&self) -> &Arc<Results> {
        &self.0.results
    }

    /// What this store's users share under `name`, for as long as any of them has it.
    pub fn shared<T: Any + Send + Sync>(&self, name: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let mut all = self.0.shared.lock();
        all.retain(|_, held| held.strong_count() > 0);
        let held = all.get(name).and_then(|held| held.upgrade()?.downcast().ok());
        let shared = held.unwrap_or_else(|| Arc::new(make()));
        all.insert(name.into(), Arc::downgrade(&shared) as _);
        shared
    }

    /// The lock of the work called `name`.
    pub fn turn(&self, name: &str) -> Arc<Mutex<()>> {
        self.shared(name, Mutex::default)
    }

    /// How many records or results each table has.
    pub fn table_sizes(&self) -> BTreeMap<String, u64> {
        let mut sizes = BTreeMap::from([(catalog::TABLE.to_owned(), 0)]);
        for record in self.0.records.read().all() {
            *sizes.entry(record.table.to_owned()).or_default() += 1;
        }
        let results = results::TABLES.map(|table| (table.to_owned(), self.0.results.count(table)));
        sizes.extend(results.into_iter().filter(|(_, count)| *count > 0));
        sizes
    }

    /// Does `work`, which frees more than it writes, with the room that is kept for that.
    pub fn using_reserve<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.0.records.require_writer()?;
        fs::remove_file(self.folder().join(folder::RESERVE)).ok();
        let outcome = work();
        folder::reserve(self.folder());
        outcome
    }

    /// Returns once every write so far would survive a power cut. It survives the death of this
    /// process at once.
    pub fn flush(&self) -> Result<()> {
        self.0.records.flush()
    }

    /// Flushes, and leaves the files so that the next start is quick. Dropping the last handle does
    /// that too, but a thread may still have one when the process ends.
    pub fn close(&self) -> Result<()> {
        self.0.close()
    }

    /// Fails with the cause if a write has failed, until such a write succeeds again.
    pub fn writable(&self) -> Result<()> {
        self.0.records.health.check(&self.folder().join(folder::TEMPORARY))
    }
}

impl Open {
    fn close(&self) -> Result<()> {
        if let Access::Viewing(copy) = &self.records.access {
            copy.lock().take();
            return Ok(());
        }
        self.results.close();
        self.records.flush()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.close().ok();
    }
}
