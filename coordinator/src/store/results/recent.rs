//! A table's newest results: in sled, which finds them, and in a log, which makes them last.
//!
//! sled 0.34 lets one process at a time open its files, and may panic or loop on those that a crash
//! or a bad disk has left. So it is always given a new folder, and other processes read the log.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    error::{Error, Result},
    files,
    store::{
        folder::{self, RESULTS},
        records::{
            Change, Map,
            journal::{self, Journal, Reading},
        },
    },
};

pub struct Recent {
    table: &'static str,
    store: PathBuf,
    /// What the log had when it was read.
    pub found: Map,
    /// What has been added since.
    added: Option<Added>,
}

struct Added {
    log: Journal,
    database: sled::Db,
    folder: TempDir,
}

/// The path of a table's log within the store. The file is there only while it has results.
pub fn log_name(table: &str) -> String {
    format!("{RESULTS}/{table}-log")
}

impl Recent {
    /// Passes over damage, which costs only the results that it strikes.
    pub fn read(store: &Path, table: &'static str) -> Result<Recent> {
        let bytes = journal::load(&store.join(log_name(table)))?;
        let found = Reading::of(&bytes).changes().collect();
        Ok(Recent { table, store: store.to_owned(), found, added: None })
    }

    /// Reads the log again, and lets go of sled.
    pub fn reread(&mut self) -> Result<()> {
        self.added = None;
        Recent::read(&self.store, self.table).map(|read| *self = read)
    }

    pub fn path(&self) -> PathBuf {
        self.store.join(log_name(self.table))
    }

    /// About the length of the log.
    pub fn size(&self) -> u64 {
        self.added.as_ref().map_or(self.found.size as u64, |added| added.log.end.length)
    }

    pub fn count(&self) -> usize {
        self.found.all().count() + self.added.as_ref().map_or(0, |added| added.database.len())
    }

    /// The results whose keys begin with `prefix`, the older first.
    pub fn scan(&self, prefix: &[u8]) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let mut rows = self.found.scan(self.table, prefix);
        if let Some(Added { database, folder, .. }) = &self.added {
            for row in database.scan_prefix(prefix) {
                let (key, value) =
                    row.map_err(|cause| Error::reading(folder.path(), to_io(cause)))?;
                rows.push((key.to_vec(), value.to_vec()));
            }
        }
        Ok(rows)
    }

    /// They survive a kill at once.
    pub fn add(&mut self, changes: &[Change<'_>]) -> Result<()> {
        if self.added.is_none() {
            self.added = Some(self.open()?);
        }
        self.write(|Added { log, database, .. }| {
            log.append(changes)?;
            for Change { key, value, .. } in changes {
                database.insert(key, value.unwrap_or_default()).map_err(to_io)?;
            }
            Ok(())
        })
    }

    /// Returns once all would survive a power cut.
    pub fn flush(&mut self) -> Result<()> {
        if self.added.is_none() && self.found.size > 0 {
            let log = File::options().write(true).open(self.path());
            log.and_then(|log| log.sync_data())
                .map_err(|cause| Error::writing(&self.path(), cause))?;
        }
        self.write(|added| added.log.sync())
    }

    /// Forgets them all, for good.
    pub fn clear(&mut self) -> Result<()> {
        let path = self.path();
        (self.found, self.added) = Default::default();
        if !path.exists() {
            return Ok(());
        }
        fs::remove_file(&path)
            .and_then(|()| files::sync_folder(files::folder_of(&path)))
            .map_err(|cause| Error::writing(&path, cause))
    }

    /// Neither sled nor the log is used again after a failure.
    fn write(&mut self, work: impl FnOnce(&mut Added) -> io::Result<()>) -> Result<()> {
        let Some(Err(cause)) = self.added.as_mut().map(work) else { return Ok(()) };
        self.reread().and(Err(Error::writing(&self.path(), cause)))
    }

    fn open(&mut self) -> Result<Added> {
        self.reread()?;
        let (path, bytes) = (self.path(), journal::encode(1, self.found.all()));
        files::write(&path, &bytes)?;
        let end = journal::Position { generation: 1, length: bytes.len() as u64 };
        let log =
            Journal::open(&path, end, end.length).map_err(|cause| Error::writing(&path, cause))?;
        let folder = folder::scratch(&self.store)?;
        // The log makes writes last, so sled needs no thread that flushes.
        let config = sled::Config::new().path(folder.path()).flush_every_ms(None);
        let database =
            config.open().map_err(|cause| Error::writing(folder.path(), to_io(cause)))?;
        Ok(Added { log, database, folder })
    }
}

/// Keeps the kind of a failed write, such as a full disk, which sled's own conversion may not.
fn to_io(error: sled::Error) -> io::Error {
    match error {
        sled::Error::Io(cause) => cause,
        other => io::Error::other(other),
    }
}
