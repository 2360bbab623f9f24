//! Opens a store only to read it, which any number of processes may do while one writes.

use std::path::Path;

use tabiya_shared::message::Message;
use tabiya_worker::link::DEFAULT_STORE;

use super::{
    Store,
    folder::{self, FORMAT_VERSION},
    migration::{self, Format},
    records::{Access, Map, Records},
};
use crate::error::Result;

impl Store {
    /// The store as it is now, whoever has it. It cannot be written to and sees no later change,
    /// and a file that is replaced meanwhile seems to be missing. None is made or upgraded.
    pub fn open_to_read(folder: &Path) -> Result<Store> {
        // The default store is empty until something is put into it. Any other name is a slip.
        if folder != DEFAULT_STORE && !folder.is_dir() {
            folder::require_store(folder)?;
        }
        Store::as_it_lies(folder)?.0.unless_doubted()
    }

    /// The same, even if its records are in doubt. One of an earlier format is read from a temporary
    /// copy, and comes with the faults that the copy no longer shows.
    pub(super) fn as_it_lies(folder: &Path) -> Result<(Store, Vec<Message>)> {
        if folder::is_half_restored(folder) {
            folder::lock_unchanged(folder).and_then(|_| folder::refuse_half_restored(folder))?;
        }
        let viewing = |copy| Access::Viewing(parking_lot::Mutex::new(copy));
        Ok(match migration::format(folder)? {
            Format::Missing => {
                (Store::of(Records::new(folder, viewing(None), Map::default()).into())?, Vec::new())
            }
            Format::Present => (Store::with_access(folder, viewing(None))?, Vec::new()),
            Format::Earlier(earlier) => {
                let (copy, faults) = earlier.temporary_copy(folder)?;
                let path = copy.folder.path().to_owned();
                (Store::with_access(&path, viewing(Some(copy)))?, faults)
            }
        })
    }

    /// The version that the store has on the disk.
    pub fn version(&self) -> u32 {
        let Access::Viewing(copy) = &self.0.records.access else { return FORMAT_VERSION };
        copy.lock().as_ref().map_or(FORMAT_VERSION, |copy| copy.version)
    }

    /// Refuses a store whose catalog may be out of date.
    pub(super) fn unless_doubted(self) -> Result<Store> {
        self.doubt()?.map_or(Ok(self), |doubt| Err(folder::damage(doubt)))
    }
}
