//! All that Tabiya keeps between runs.
//!
//! Whatever is read is verified first, so a caller gets what was written or an error that names the
//! damage. What was flushed survives a power cut.

pub mod backup;
mod check;
mod contents;
mod edits;
mod folder;
pub mod games;
mod health;
pub mod imported;
mod inputs;
mod reading;
mod records;
mod repair;
mod saved;
pub mod sources;
mod table;
mod upgrade;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::Path,
    sync::Arc,
};

pub use edits::{BookEdits, EditChoice, Edits, LEDGER, UsedEdits, identity, located, own_files};
pub use folder::{SET_ASIDE, UPLOADS};
pub use games::Games;
pub use inputs::Inputs;
use parking_lot::{Mutex, RwLock};
pub use repair::Repaired;
pub use table::Table;

use self::{
    folder::Holder,
    games::{GameStore, catalog},
    records::{Access, Records},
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
    records: Arc<Records>,
    /// Shared by those who save or remove a file, and taken before the game store's lock by those
    /// who need all files to stay as they are.
    saving: RwLock<()>,
    /// What was mended before the store could be opened.
    repairs: Mutex<Repaired>,
    /// If this is a temporary copy: its folder, and the version of the original.
    copy: Mutex<Option<(tempfile::TempDir, u32)>>,
}

impl Store {
    /// Opens the store in `folder`, or starts one there. One of an earlier format is upgraded.
    pub fn open(folder: &Path) -> Result<Store> {
        Store::open_as(folder, Holder::Writer)
    }

    fn open_as(folder: &Path, holder: Holder) -> Result<Store> {
        files::create_folder(folder).map_err(|cause| Error::writing(folder, cause))?;
        let _lock = Store::take(folder, holder)?;
        upgrade::begin(folder, holder != Holder::OfCopy)?;
        let store = Store::with_access(folder, Access::Locked { _lock })?.unless_doubted()?;
        store.finish_upgrade().map(|()| store)
    }

    /// Whether `folder` has had a store in it.
    pub fn exists(folder: &Path) -> bool {
        folder::require_store(folder).is_ok()
    }

    /// Opens the store in `folder`, which must be there: a backup of a mistyped name would be
    /// empty.
    pub fn open_existing(folder: &Path) -> Result<Store> {
        folder::require_store(folder).and_then(|()| Store::open(folder))
    }

    /// Locks the folder, and clears away a restore that was interrupted.
    fn take(folder: &Path, holder: Holder) -> Result<File> {
        let lock = folder::lock(folder, holder)?;
        if folder::is_half_restored(folder) {
            folder::clear(folder).ok();
        }
        folder::refuse_half_restored(folder)?;
        fs::remove_file(folder.join(folder::RESTORING)).ok();
        Ok(lock)
    }

    fn with_access(folder: &Path, access: Access) -> Result<Store> {
        let records = Arc::new(Records::new(folder, access));
        let game_store = GameStore::open(&records)?;
        let (saving, repairs, copy) = Default::default();
        Ok(Store(Arc::new(Open { game_store, records, saving, repairs, copy }), None))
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
    pub fn table<V>(&self, name: &str) -> Result<Table<V>> {
        Ok(Table::new(&self.0.records, name))
    }

    /// How many records each table has.
    pub fn table_sizes(&self) -> Result<BTreeMap<String, u64>> {
        self.0.records.read_all(|all| {
            let mut sizes = BTreeMap::from([(catalog::TABLE.to_owned(), 0)]);
            all(&mut |change| {
                *sizes.entry(change.table.to_owned()).or_default() += 1;
                Ok(())
            })?;
            Ok(sizes)
        })
    }

    /// Returns once every write so far would survive a power cut. It survives the death of this
    /// process at once.
    pub fn flush(&self) -> Result<()> {
        self.0.records.flush()
    }

    /// Flushes, and leaves the files so that the next start is quick. Dropping the last handle does
    /// that too, but a thread may still have one when the process ends.
    pub fn close(&self) -> Result<()> {
        let closed = self.0.records.close();
        self.0.copy.lock().take();
        closed
    }

    /// Fails with the cause if a write has failed, until such a write succeeds again.
    pub fn writable(&self) -> Result<()> {
        self.0.records.health.check(&self.folder().join(folder::TEMPORARY))?;
        self.0.records.ready()
    }
}
