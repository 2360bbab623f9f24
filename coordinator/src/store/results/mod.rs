//! The results of jobs: analyses, predictions and the games of matches. There may be many millions.
//!
//! They can be worked out again, so they are kept once, apart from the records. The newest are in
//! sled, and move to sorted files when there are enough of them or the store is closed. So no
//! process reads more at its start than one short log.

mod recent;
#[cfg(test)]
mod tests;
mod tree;

use std::{marker::PhantomData, path::Path, sync::Arc};

use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use tabiya_shared::message::Message;
pub use tree::ANALYSES;

use self::{recent::Recent, tree::Tree};
use super::{
    part::Part,
    records::{
        Change, Records,
        journal::{self, Reading},
    },
    saved::Saved,
    table::{decode, encode},
};
use crate::error::Result;

pub const PREDICTIONS: &str = "predictions";
pub const PLAYED_GAMES: &str = "played-games";
pub(super) const TABLES: [&str; 3] = [ANALYSES, PREDICTIONS, PLAYED_GAMES];

/// A log of this length moves to the sorted files.
const LOG_BYTES: u64 = if cfg!(test) { 8 << 10 } else { 1 << 20 };

/// A table of results, which are kept as JSON under keys of up to 255 bytes.
pub struct Results<V = ()> {
    table: &'static str,
    records: Arc<Records>,
    /// Also held to read the files, or to replace them.
    recent: Arc<RwLock<Recent>>,
    result: PhantomData<fn() -> V>,
}

/// The tables' logs. They are read before the records, so what moves to the files meanwhile is seen.
pub(super) struct Logs(Vec<Recent>);

impl Logs {
    pub fn read(store: &Path) -> Result<Logs> {
        TABLES.into_iter().map(|table| Recent::read(store, table)).collect::<Result<_>>().map(Logs)
    }

    pub fn with(self, records: &Arc<Records>) -> Vec<Results> {
        let results = |(table, recent): (_, Recent)| {
            let recent = Arc::new(recent.into());
            Results { table, records: records.clone(), recent, result: PhantomData }
        };
        TABLES.into_iter().zip(self.0).map(results).collect()
    }
}

impl<V> Clone for Results<V> {
    fn clone(&self) -> Results<V> {
        self.typed()
    }
}

impl<V: Serialize + DeserializeOwned> Results<V> {
    pub fn get(&self, key: impl AsRef<[u8]>) -> Result<Option<V>> {
        let key = key.as_ref();
        Ok(self.scan(key)?.into_iter().find(|row| row.0 == key).map(|(_, result)| result))
    }

    /// The results whose keys begin with `prefix`, in the order of their keys. Only analyses are
    /// found by less than a whole key.
    pub fn scan(&self, prefix: &[u8]) -> Result<Vec<(Vec<u8>, V)>> {
        let recent = self.recent.read();
        let mut rows = self.tree().scan(prefix)?;
        rows.extend(recent.scan(prefix)?);
        rows.into_iter().map(|(key, bytes)| Ok((key, decode(&bytes)?))).collect()
    }

    /// Stores all of `results` or none. A store that is only read does without them.
    pub fn put<K: AsRef<[u8]>>(&self, results: impl IntoIterator<Item = (K, V)>) -> Result<()> {
        if self.records.is_viewing() {
            return Ok(());
        }
        let encoded = results.into_iter().map(|(key, result)| Ok((key, encode(&result)?)));
        let encoded = encoded.collect::<Result<Vec<_>>>()?;
        let changes = Vec::from_iter(encoded.iter().map(|(key, value)| Change {
            table: self.table,
            key: key.as_ref(),
            value: Some(value),
        }));
        let mut recent = self.recent.write();
        let size = changes.iter().copied().map(journal::size).sum::<usize>() as u64;
        recent
            .add(&changes)
            .map_err(|error| self.records.health.note(error, recent.size(), size))?;
        if recent.size() > LOG_BYTES { self.settle(&mut recent) } else { Ok(()) }
    }
}

impl<V> Results<V> {
    pub(super) fn typed<W>(&self) -> Results<W> {
        let (records, recent) = (self.records.clone(), self.recent.clone());
        Results { table: self.table, records, recent, result: PhantomData }
    }

    pub fn name(&self) -> &'static str {
        self.table
    }

    pub fn count(&self) -> u64 {
        self.recent.read().count() as u64 + self.tree().count()
    }

    /// The bytes that they take on the disk.
    pub fn size(&self) -> u64 {
        let tree = self.tree();
        tree.saved.size(&tree.saved.all(&tree.prefix()))
            + tree.saved.size(&[recent::log_name(self.table)])
    }

    /// Forgets them all, for good.
    pub fn clear(&self) -> Result<()> {
        let (mut recent, tree) = (self.recent.write(), self.tree());
        recent.clear().and_then(|()| tree.saved.remove(&tree.saved.all(&tree.prefix())))
    }

    pub(super) fn flush(&self) -> Result<()> {
        let mut recent = self.recent.write();
        recent.flush().map_err(|error| self.records.health.note(error, recent.size(), 0))
    }

    /// Moves the newest results to the sorted files. They stay in the log if that fails.
    pub(super) fn close(&self) -> Result<()> {
        self.settle(&mut self.recent.write())
    }

    /// Adds results straight to the sorted files.
    pub(super) fn add_all<'a>(&self, changes: impl Iterator<Item = Change<'a>>) -> Result<()> {
        self.tree().add(changes.filter_map(|change| Some((change.key, change.value?))))
    }

    /// The log's name and bytes, as it was read.
    pub(super) fn log(&self) -> Option<(String, Vec<u8>)> {
        let found = &self.recent.read().found;
        (found.size > 0).then(|| (recent::log_name(self.table), journal::encode(1, found.all())))
    }

    /// If the damaged file `name` is this table's, keeps its sound results and counts the others.
    pub(super) fn salvage(&self, name: &str) -> Result<Option<u64>> {
        let (_recent, tree) = (self.recent.write(), self.tree());
        let part = Part::named(name.as_bytes()).filter(|_| name.starts_with(&tree.prefix()));
        part.map(|part| tree.salvage(part)).transpose()
    }

    fn settle(&self, recent: &mut Recent) -> Result<()> {
        recent.reread()?;
        self.add_all(recent.found.all()).and_then(|()| recent.clear())
    }

    fn tree(&self) -> Tree<'_> {
        Tree { saved: Saved::of(&self.records), store: &self.records.folder, table: self.table }
    }
}

/// What is wrong with the logs of the store in `folder`.
pub(super) fn log_faults(folder: &Path) -> Result<Vec<Message>> {
    let mut faults = Vec::new();
    for path in TABLES.map(|table| folder.join(recent::log_name(table))) {
        let bytes = journal::load(&path)?;
        faults.extend(Reading::of(&bytes).fault(&path).filter(|_| !bytes.is_empty()));
    }
    Ok(faults)
}
