//! The record that says which index files hold the store's games.

use std::{collections::BTreeSet, fs, path::Path};

use serde::{Deserialize, Serialize};

use super::index_file::{self, IndexRecord};
use crate::{
    error::Result,
    files,
    store::{
        folder::{CHECKSUMS, INDEXES},
        records::Map,
        table::decode,
    },
};

pub const TABLE: &str = "games";
pub const CATALOG: &str = "catalog";
/// Under this key stands the reason why the catalog may be out of date, until it is repaired.
pub const DOUBT: &str = "doubt";

#[derive(Clone, Serialize, Deserialize)]
pub struct Catalog {
    pub min_games: u64,
    #[serde(rename = "shards")]
    pub indexes: Vec<IndexRecord>,
    /// Indexes that others have replaced, and that unfinished runs still read.
    #[serde(default)]
    pub retained: Vec<IndexRecord>,
    /// The beginnings of the names of files that were replaced, or are being written. Only a file
    /// that is named here, and not above, is ever deleted.
    #[serde(default)]
    pub disposable: Vec<String>,
}

impl Default for Catalog {
    fn default() -> Catalog {
        Catalog { min_games: 2, indexes: Vec::new(), retained: Vec::new(), disposable: Vec::new() }
    }
}

impl Catalog {
    pub fn of(records: &Map) -> Result<Catalog> {
        let get = |key: &str| records.get(TABLE, key.as_bytes());
        let mut catalog: Catalog = get(CATALOG).map(decode).transpose()?.unwrap_or_default();
        // One that is out of date may call files disposable that a lost one listed.
        catalog.disposable.retain(|_| get(DOUBT).is_none());
        Ok(catalog)
    }

    pub fn listed(&self) -> impl Iterator<Item = &IndexRecord> {
        self.indexes.iter().chain(&self.retained)
    }

    /// Files among the indexes that the catalog does not account for.
    pub fn strays(&self, store: &Path) -> Vec<String> {
        self.unlisted(store, &[INDEXES]).filter(|name| !self.may_delete(name)).collect()
    }

    /// Deletes what an interrupted change left.
    pub fn dispose(&self, store: &Path) {
        files::sweep(&store.join(CHECKSUMS));
        if !self.disposable.is_empty() {
            let left =
                self.unlisted(store, &[INDEXES, CHECKSUMS]).filter(|name| self.may_delete(name));
            for path in left.flat_map(|name| index_file::paths(&name)) {
                fs::remove_file(store.join(path)).ok();
            }
        }
    }

    /// Forgets the disposable names that no file has any more.
    pub fn forget_deleted(&mut self, store: &Path) {
        let left: Vec<String> = self.unlisted(store, &[INDEXES, CHECKSUMS]).collect();
        self.disposable.retain(|start| left.iter().any(|name| name.starts_with(start)));
    }

    fn may_delete(&self, name: &str) -> bool {
        self.disposable.iter().any(|start| name.starts_with(start))
    }

    /// Hidden files are the system's own, such as a file manager's.
    fn unlisted(&self, store: &Path, folders: &[&str]) -> impl Iterator<Item = String> + use<> {
        let entries = folders.iter().flat_map(|name| fs::read_dir(store.join(name))).flatten();
        let mut names: BTreeSet<String> =
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into()).collect();
        self.listed().for_each(|record| _ = names.remove(&record.file));
        names.into_iter().filter(|name| !name.starts_with('.'))
    }
}
