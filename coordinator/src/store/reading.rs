//! Opens a store only to read it, which any number of processes may do while one writes.

use std::path::Path;

use tabiya_worker::link::DEFAULT_STORE;

use super::{
    Store,
    folder::{self, FORMAT_VERSION, Holder, VERSION},
    games::catalog,
    records::{Access, View},
    upgrade,
};
use crate::error::Result;

impl Store {
    /// The store as it is now, to be read. One that was not closed in order is first opened as for
    /// writing, which fails with a conflict if another process has it. None is made or upgraded.
    pub fn open_to_read(folder: &Path) -> Result<Store> {
        if let Err(missing) = folder::require_store(folder) {
            // The default store is empty until something is put into it. Any other name is a slip.
            if folder != DEFAULT_STORE && !folder.is_dir() {
                return Err(missing);
            }
            return Store::with_access(folder, Access::Viewing(View::default()));
        }
        if Store::is_earlier(folder) {
            return Store::view(folder).or_else(|_| Store::open_unchanged(folder));
        }
        if View::is_at_rest(folder)
            && let Ok(store) = Store::view(folder)
        {
            return Ok(store);
        }
        let store = Store::open_as(folder, Holder::Reader)?;
        // Damage to the journal alone leaves sled to answer from, under the lock.
        Ok(Store::view(folder).unwrap_or(store))
    }

    /// Whether `folder` has a store of an earlier format.
    pub fn is_earlier(folder: &Path) -> bool {
        matches!(upgrade::earlier_version(folder), Ok(Some(_)))
    }

    /// Opens the store in `folder`, or an upgraded copy that lasts until it is closed if the store
    /// is of an earlier format.
    pub fn open_unchanged(folder: &Path) -> Result<Store> {
        let Some(version) = upgrade::earlier_version(folder)? else {
            return Store::open_existing(folder);
        };
        let _lock = folder::lock_unchanged(folder)?;
        // Within the store, so that its files can be linked.
        let copy = folder::scratch(folder).or_else(|error| tempfile::tempdir().or(Err(error)))?;
        upgrade::copy(folder, copy.path())?;
        let store = Store::open_as(copy.path(), Holder::OfCopy)?;
        *store.0.copy.lock() = Some((copy, version));
        Ok(store)
    }

    /// The version that the store has on the disk.
    pub fn version(&self) -> Result<u32> {
        match &*self.0.copy.lock() {
            Some((_, version)) => Ok(*version),
            None => Ok(upgrade::earlier_version(self.folder())?.unwrap_or(FORMAT_VERSION)),
        }
    }

    /// The store as it is now, whoever has it. It cannot be written to and sees no later change,
    /// and a file that is replaced meanwhile seems to be missing.
    pub fn view(folder: &Path) -> Result<Store> {
        if !folder.join(VERSION).exists() || folder::version(folder)? == 1 {
            let folder = folder.display();
            bail!(Conflict, "store-being-set-up", folder);
        }
        Store::with_access(folder, Access::Viewing(View::of(folder)?))?.unless_doubted()
    }

    /// Refuses a store whose catalog may be out of date.
    pub(super) fn unless_doubted(self) -> Result<Store> {
        let doubt = self.table(catalog::TABLE)?.get(catalog::DOUBT)?;
        doubt.map_or(Ok(self), |doubt| Err(folder::damage(doubt)))
    }
}
