//! A sorted map of records in the store.

use std::marker::PhantomData;

use serde::{Serialize, de::DeserializeOwned};

use crate::error::{Kind, Result};

/// Records by key. They are kept as JSON, so a later release can add a field with a default.
pub struct Table<V> {
    tree: sled::Tree,
    record: PhantomData<fn() -> V>,
}

impl<V> Table<V> {
    pub(super) fn new(tree: sled::Tree) -> Table<V> {
        Table { tree, record: PhantomData }
    }

    pub(super) fn flush(&self) -> Result<()> {
        Ok(self.tree.flush().map(drop)?)
    }
}

impl<V> Clone for Table<V> {
    fn clone(&self) -> Table<V> {
        Table::new(self.tree.clone())
    }
}

impl<V: Serialize + DeserializeOwned> Table<V> {
    /// The record under `key`.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Result<Option<V>> {
        self.tree.get(key)?.map(|bytes| decode(&bytes)).transpose()
    }

    /// Sets the record under `key`.
    pub fn put(&self, key: impl AsRef<[u8]>, record: &V) -> Result<()> {
        Ok(self.tree.insert(key.as_ref(), encode(record)?).map(drop)?)
    }

    /// Deletes the record under `key`, if there is one.
    pub fn remove(&self, key: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.tree.remove(key).map(drop)?)
    }

    /// Sets several records, and deletes those given as `None`: all of them or none.
    pub fn apply<K: AsRef<[u8]>>(
        &self,
        changes: impl IntoIterator<Item = (K, Option<V>)>,
    ) -> Result<()> {
        let mut batch = sled::Batch::default();
        for (key, record) in changes {
            match record {
                Some(record) => batch.insert(key.as_ref(), encode(&record)?),
                None => batch.remove(key.as_ref()),
            }
        }
        Ok(self.tree.apply_batch(batch)?)
    }

    /// The records whose keys begin with `prefix`, in the order of their keys.
    pub fn scan<P: AsRef<[u8]>>(
        &self,
        prefix: P,
    ) -> impl DoubleEndedIterator<Item = Result<(Vec<u8>, V)>> + use<V, P> {
        self.tree.scan_prefix(prefix).map(|row| {
            let (key, bytes) = row?;
            Ok((key.to_vec(), decode(&bytes)?))
        })
    }
}

fn encode(record: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(record)
        .map_err(|cause| Kind::Store.error(format!("cannot store a record: {cause}")))
}

fn decode<V: DeserializeOwned>(bytes: &[u8]) -> Result<V> {
    serde_json::from_slice(bytes).map_err(|cause| {
        Kind::Store.error(format!("a stored record is damaged ({cause}); run `tabiya store check`"))
    })
}
