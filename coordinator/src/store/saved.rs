//! Files that are too large to be records, such as a run's output. A record holds the checksum of
//! each, under its path within the store.
//!
//! A file is written before its record and deleted after it, so no record names a missing file.

use std::{fs, path::Path, sync::Arc};

use walkdir::WalkDir;
pub(super) use xxhash_rust::xxh3::xxh3_64 as checksum;

use super::{Store, Table, folder, part::Part, records::Records};
use crate::{
    error::{Error, Result},
    files,
};

const TABLE: &str = "files";

/// Files are removed so many at a time, which keeps the journal's growth within the reserve.
const REMOVED_AT_ONCE: usize = 64;

pub struct Saved {
    records: Arc<Records>,
    pub(super) checksums: Table<u64>,
}

impl Store {
    pub fn saved(&self) -> Saved {
        Saved::of(&self.0.records)
    }
}

impl Saved {
    pub(super) fn of(records: &Arc<Records>) -> Saved {
        Saved { records: records.clone(), checksums: Table::new(records, TABLE) }
    }

    /// Writes the file `name`, which is there for good after the next flush.
    pub fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.remove(&[name.into()])?;
        let _saving = self.records.saving.read();
        self.write(name, bytes).and_then(|()| self.checksums.put(name, &checksum(bytes)))
    }

    /// The file `name`, as it was saved.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let gone = || error!(NotFound, "run-file-gone", name);
        let (expected, path) =
            (self.checksums.get(name)?.ok_or_else(gone)?, self.folder().join(name));
        match fs::read(&path) {
            Ok(bytes) if checksum(&bytes) == expected => Ok(bytes),
            Err(cause) if path.exists() => Err(Error::reading(&path, cause)),
            _ => Err(folder::damaged_or_missing(&path)),
        }
    }

    pub fn remove(&self, names: &[String]) -> Result<()> {
        let _saving = self.records.saving.read();
        for names in names.chunks(REMOVED_AT_ONCE) {
            let is_listed =
                |name: &&String| self.records.read().get(TABLE, name.as_bytes()).is_some();
            let listed = Vec::from_iter(names.iter().filter(is_listed).map(|name| (name, None)));
            if !listed.is_empty() {
                self.checksums.apply(listed).and_then(|()| self.records.flush())?;
            }
            names.iter().for_each(|name| _ = fs::remove_file(self.records.folder.join(name)));
        }
        Ok(())
    }

    pub(super) fn folder(&self) -> &Path {
        &self.records.folder
    }

    /// The bytes that these files and folders of the store take.
    pub fn size(&self, names: impl IntoIterator<Item = impl AsRef<Path>>) -> u64 {
        let walks = names.into_iter().flat_map(|name| WalkDir::new(self.folder().join(name)));
        let files = walks.filter_map(|entry| entry.ok()?.metadata().ok());
        files.filter(|file| file.is_file()).map(|file| file.len()).sum()
    }

    /// The files whose names begin with `prefix`: those on the disk, and those that records name.
    pub(super) fn all(&self, prefix: &str) -> Vec<String> {
        let inner = prefix.split('/').next().unwrap_or_default();
        let entries = fs::read_dir(self.records.folder.join(inner)).into_iter().flatten().flatten();
        let mut names = self.listed(prefix);
        names.extend(entries.map(|entry| format!("{inner}/{}", entry.file_name().display())));
        names.retain(|name| name.starts_with(prefix) && !name.contains("/."));
        names.sort();
        names.dedup();
        names
    }

    pub(super) fn listed(&self, prefix: &str) -> Vec<String> {
        let rows = self.records.read().scan(TABLE, prefix.as_bytes());
        rows.into_iter().filter_map(|(name, _)| String::from_utf8(name).ok()).collect()
    }

    /// Replaces some of the files with `prefix` in one write, for good. Then it deletes all with
    /// that prefix that are not listed, so one thread at a time may be writing such files.
    pub(super) fn swap(&self, prefix: &str, old: &[Part], new: &[Part]) -> Result<()> {
        let _saving = self.records.saving.read();
        let added = new.iter().map(|part| (&part.name, Some(part.checksum)));
        self.checksums.apply(old.iter().map(|part| (&part.name, None)).chain(added))?;
        self.records.flush()?;
        let listed = self.listed(prefix);
        for name in self.all(prefix).iter().filter(|name| listed.binary_search(name).is_err()) {
            fs::remove_file(self.records.folder.join(name)).ok();
        }
        Ok(())
    }

    pub(super) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let failed = |error| self.records.health.note(error, 0, bytes.len() as u64);
        files::write(&self.records.folder.join(name), bytes).map_err(failed)
    }
}
