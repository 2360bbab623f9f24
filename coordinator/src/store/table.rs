//! A sorted map of records in the store.

use std::{marker::PhantomData, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};

use super::records::{Change, Records};
use crate::error::Result;

/// Records by key. They are kept as JSON, so a later release can add a field with a default.
pub struct Table<V> {
    records: Arc<Records>,
    name: Arc<str>,
    record: PhantomData<fn() -> V>,
}

impl<V> Table<V> {
    pub(super) fn new(records: &Arc<Records>, name: &str) -> Table<V> {
        Table { records: records.clone(), name: name.into(), record: PhantomData }
    }

    pub(super) fn flush(&self) -> Result<()> {
        self.records.flush()
    }
}

impl<V> Clone for Table<V> {
    fn clone(&self) -> Table<V> {
        Table { records: self.records.clone(), name: self.name.clone(), record: PhantomData }
    }
}

impl<V: Serialize + DeserializeOwned> Table<V> {
    pub fn get(&self, key: impl AsRef<[u8]>) -> Result<Option<V>> {
        self.records.read().get(&self.name, key.as_ref()).map(decode).transpose()
    }

    pub fn put(&self, key: impl AsRef<[u8]>, record: &V) -> Result<()> {
        let value = Some(&encode(record)?[..]);
        self.records.apply(&[Change { table: &self.name, key: key.as_ref(), value }])
    }

    /// Deletes the record under `key`, if there is one.
    pub fn remove(&self, key: impl AsRef<[u8]>) -> Result<()> {
        let is_there = self.records.read().get(&self.name, key.as_ref()).is_some();
        self.apply(is_there.then_some((key, None)))
    }

    /// Sets several records, and deletes those given as `None`: all of them or none.
    pub fn apply<K: AsRef<[u8]>>(
        &self,
        changes: impl IntoIterator<Item = (K, Option<V>)>,
    ) -> Result<()> {
        let mut encoded = Vec::new();
        for (key, record) in changes {
            encoded.push((key, record.as_ref().map(encode).transpose()?));
        }
        let mut changes = Vec::new();
        for (key, value) in &encoded {
            changes.push(Change { table: &self.name, key: key.as_ref(), value: value.as_deref() });
        }
        if changes.is_empty() { Ok(()) } else { self.records.apply(&changes) }
    }

    /// The records whose keys begin with `prefix` just now, in the order of their keys.
    pub fn scan(&self, prefix: impl AsRef<[u8]>) -> Result<Vec<(Vec<u8>, V)>> {
        let rows = self.records.read().scan(&self.name, prefix.as_ref());
        rows.into_iter().map(|(key, bytes)| Ok((key, decode(&bytes)?))).collect()
    }

    /// The same without their keys.
    pub fn values(&self, prefix: impl AsRef<[u8]>) -> Result<Vec<V>> {
        Ok(self.scan(prefix)?.into_iter().map(|(_, record)| record).collect())
    }

    /// Deletes all of them.
    pub fn clear(&self, prefix: impl AsRef<[u8]>) -> Result<()> {
        let rows = self.records.read().scan(&self.name, prefix.as_ref());
        self.apply(rows.into_iter().map(|(key, _)| (key, None)))
    }
}

pub(super) fn encode(record: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(record).map_err(|cause| error!(Store, "record-unstorable", cause))
}

pub(super) fn decode<V: DeserializeOwned>(bytes: &[u8]) -> Result<V> {
    serde_json::from_slice(bytes).map_err(|cause| error!(Store, "record-unreadable", cause))
}
