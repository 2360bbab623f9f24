//! Opens a store only to read it, which any number of processes may do while one writes.

use std::path::Path;

use super::{
    Store,
    folder::{self, Holder, VERSION},
    games::catalog::{self, CATALOG, Catalog},
    records::{Access, View},
    table::{decode, encode},
};
use crate::error::Result;

impl Store {
    /// The store as it is now, to be read. One that is missing, or that was not closed in order, is
    /// first opened as for writing, which fails with a conflict if another process has it.
    pub fn open_to_read(folder: &Path) -> Result<Store> {
        if View::is_at_rest(folder)
            && let Ok(store) = Store::view(folder)
        {
            return Ok(store);
        }
        let store = Store::open_as(folder, Holder::Reader)?;
        // Damage to the journal alone leaves sled to answer from, under the lock.
        Ok(Store::view(folder).unwrap_or(store))
    }

    /// The store as it is now, whoever has it. It cannot be written to and sees no later change,
    /// and a file that is replaced meanwhile seems to be missing.
    pub fn view(folder: &Path) -> Result<Store> {
        if !folder.join(VERSION).exists() || folder::version(folder)? == 1 {
            let folder = folder.display();
            bail!(Conflict, "store-being-set-up", folder);
        }
        let mut view = View::of(folder)?;
        // What looks left over may be the files that a writer is busy with.
        if let Some(bytes) = view.get(catalog::TABLE, CATALOG.as_bytes()) {
            let catalog = Catalog { disposable: Vec::new(), ..decode(&bytes)? };
            view.replace(catalog::TABLE, CATALOG.as_bytes(), &encode(&catalog)?);
        }
        Store::with_access(folder, Access::Viewing(view))?.unless_doubted()
    }

    /// Refuses a store whose catalog may be out of date.
    pub(super) fn unless_doubted(self) -> Result<Store> {
        let doubt = self.table(catalog::TABLE)?.get(catalog::DOUBT)?;
        doubt.map_or(Ok(self), |doubt| Err(folder::damage(doubt)))
    }
}
