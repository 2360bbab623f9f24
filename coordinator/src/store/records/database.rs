//! sled, which finds records by their keys. No other file names it.
//!
//! After a failed write sled refuses all others, and on damaged files it may panic. So any failure
//! is an error after which the handle is only fit to be dropped.

use std::{
    cell::Cell,
    collections::BTreeMap,
    fs::File,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::Once,
    thread,
    time::Duration,
};

use super::journal::{Change, Visit};
use crate::error::{Error, Result};

/// The size of the parts of sled's log, which is its default.
pub const SEGMENT: u64 = 512 << 10;
pub const LOG: &str = "db";

/// A key or a value.
pub type Bytes = sled::IVec;

pub struct Database {
    folder: PathBuf,
    /// `None` only while it is dropped.
    db: Option<sled::Db>,
    tables: BTreeMap<String, sled::Tree>,
}

impl Database {
    pub fn open(folder: &Path) -> Result<Database> {
        // The journal makes writes last, so sled needs no thread that flushes.
        let config = sled::Config::new().path(folder).cache_capacity(64 << 20).flush_every_ms(None);
        guarded(folder, || {
            let db = config.open()?;
            let names = db.tree_names().into_iter().filter(|name| *name != db.name());
            let tables = names
                .map(|name| Ok((String::from_utf8_lossy(&name).into(), db.open_tree(&name)?)))
                .collect::<sled::Result<_>>()?;
            Ok(Database { folder: folder.to_owned(), db: Some(db), tables })
        })
    }

    pub fn get(&self, table: &str, key: &[u8]) -> Result<Option<Bytes>> {
        self.tables.get(table).map_or(Ok(None), |tree| guarded(&self.folder, || tree.get(key)))
    }

    pub fn scan(&self, table: &str, prefix: &[u8]) -> Result<Vec<(Bytes, Bytes)>> {
        let Some(tree) = self.tables.get(table) else { return Ok(Vec::new()) };
        guarded(&self.folder, || tree.scan_prefix(prefix).collect())
    }

    /// Gives the size of the record that it replaces.
    pub fn apply(&mut self, Change { table, key, value }: Change<'_>) -> Result<u64> {
        let db = self.db.as_ref().expect("it is there until the drop");
        guarded(&self.folder, || {
            if !self.tables.contains_key(table) {
                self.tables.insert(table.to_owned(), db.open_tree(table)?);
            }
            let tree = &self.tables[table];
            let old = value.map_or_else(|| tree.remove(key), |value| tree.insert(key, value))?;
            Ok(old.map_or(0, |old| (table.len() + key.len() + old.len()) as u64))
        })
    }

    /// Visits every record that can be reached from either end of its table. The inner error is
    /// sled's first, and the outer one is the visitor's.
    pub fn read_all(&self, visit: Visit<'_>) -> Result<Result<()>> {
        let mut outcome = Ok(());
        for (table, tree) in &self.tables {
            for backwards in [false, true] {
                let mut rows = tree.iter();
                let mut next = || if backwards { rows.next_back() } else { rows.next() };
                let end = loop {
                    match guarded(&self.folder, || next().transpose()) {
                        Ok(Some((key, value))) => {
                            visit(Change { table, key: &key, value: Some(&value) })?
                        }
                        end => break end.map(drop),
                    }
                };
                if end.is_ok() {
                    break;
                }
                outcome = outcome.and(end);
            }
        }
        Ok(outcome)
    }

    pub fn flush(&self) -> Result<()> {
        guarded(&self.folder, || self.db.iter().try_for_each(|db| db.flush().map(drop)))
    }

    /// Returns once sled's own threads have let go of the files.
    pub fn close(mut self) -> Result<()> {
        self.flush()?;
        self.release()?;
        let path = self.folder.join(LOG);
        let log = File::open(&path).map_err(|cause| Error::reading(&path, cause))?;
        for pause in 0..12 {
            if log.try_lock().is_ok() {
                break;
            }
            thread::sleep(Duration::from_micros(50 << pause));
        }
        Ok(())
    }

    fn release(&mut self) -> Result<()> {
        let handles = (self.db.take(), std::mem::take(&mut self.tables));
        guarded(&self.folder, || {
            drop(handles);
            Ok(())
        })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.release().ok();
    }
}

thread_local! {
    static IN_SLED: Cell<bool> = const { Cell::new(false) };
}

/// Calls sled, and turns its panic into an error. That is reported, so the panic is not printed.
fn guarded<T>(folder: &Path, call: impl FnOnce() -> sled::Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    if !thread::panicking() {
        HOOK.call_once(|| {
            let print = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IN_SLED.get() {
                    print(info);
                }
            }));
        });
    }
    let before = IN_SLED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IN_SLED.set(before);
    let damaged = || error!(Store, "sled-damaged", folder = folder.display());
    outcome.map_err(|_| damaged())?.map_err(|error| match error {
        // One with no system code is sled's own word for bytes that it cannot parse.
        sled::Error::Io(cause) if cause.raw_os_error().is_some() => Error::writing(folder, cause),
        _ => damaged(),
    })
}
