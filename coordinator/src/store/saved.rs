//! Files that are too large to be records, such as a run's output. A record holds the checksum of
//! each, under its path within the store.

use std::{fs, path::Path};

pub(super) use xxhash_rust::xxh3::xxh3_64 as checksum;

use super::{Store, Table, folder};
use crate::{
    error::{Error, Result},
    files,
};

pub(super) const TABLE: &str = "files";

impl Store {
    pub(super) fn checksums(&self) -> Table<u64> {
        Table::new(&self.0.records, TABLE)
    }

    /// Writes the file `name`, which is there for good after the next flush.
    pub fn save_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.remove_file(name)?;
        let _saving = self.0.saving.read();
        let failed = |error| self.0.records.health.note(error, 0, bytes.len() as u64);
        files::write(&self.folder().join(name), bytes).map_err(failed)?;
        self.checksums().put(name, &checksum(bytes))
    }

    /// The file `name`, as it was saved.
    pub fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let gone = || error!(NotFound, "run-file-gone", name);
        read(self.folder(), name, self.checksums().get(name)?.ok_or_else(gone)?)
    }

    /// The record goes first and for good, so that none ever names a file that is missing.
    pub fn remove_file(&self, name: &str) -> Result<()> {
        let _saving = self.0.saving.read();
        if self.checksums().get(name)?.is_some() {
            self.checksums().remove(name).and_then(|()| self.flush())?;
        }
        fs::remove_file(self.folder().join(name)).ok();
        Ok(())
    }
}

pub(super) fn read(store: &Path, name: &str, expected: u64) -> Result<Vec<u8>> {
    let path = store.join(name);
    match fs::read(&path) {
        Ok(bytes) if checksum(&bytes) == expected => Ok(bytes),
        Err(cause) if path.exists() => Err(Error::reading(&path, cause)),
        _ => Err(folder::damaged_or_missing(&path)),
    }
}
