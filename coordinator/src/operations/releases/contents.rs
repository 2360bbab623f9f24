//! What a release holds besides its figures, in pieces that it shares with other releases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::changes::Change;
use crate::{
    error::Result,
    operations::{books::Files, build::Built, from_json, to_json},
    store::{BlobId, Store},
};

/// The pieces `book`, `report` and `diff`, which are JSON, and each file under [`FILES`].
#[derive(Serialize, Deserialize)]
pub struct Contents(BTreeMap<String, BlobId>);

const FILES: &str = "files/";

impl Contents {
    pub fn save(store: &Store, built: &Built, diff: &[Change]) -> Result<Contents> {
        let mut pieces = BTreeMap::new();
        for (name, json) in [
            ("book", to_json(&built.book)),
            ("report", to_json(&built.report)),
            ("diff", to_json(&diff)),
        ] {
            pieces.insert(name.into(), store.save_blob(json?.as_bytes())?);
        }
        for (name, bytes) in built.files.iter() {
            pieces.insert(format!("{FILES}{name}"), store.save_blob(bytes)?);
        }
        Ok(Contents(pieces))
    }

    pub fn blobs(&self) -> impl Iterator<Item = &BlobId> {
        self.0.values()
    }

    pub fn diff(&self, store: &Store) -> Result<Vec<Change>> {
        self.read(store, "diff")
    }

    pub fn files(&self, store: &Store) -> Result<Files> {
        let mut files = Files::default();
        for (name, id) in &self.0 {
            if let Some(name) = name.strip_prefix(FILES) {
                files.insert(name, store.read_blob(id)?);
            }
        }
        Ok(files)
    }

    pub fn built(&self, store: &Store) -> Result<Built> {
        Ok(Built {
            book: self.read(store, "book")?,
            report: self.read(store, "report")?,
            files: self.files(store)?,
        })
    }

    fn read<T: DeserializeOwned>(&self, store: &Store, name: &str) -> Result<T> {
        let id = self.0.get(name).ok_or_else(|| error!(NotFound, "release-no-such-file"))?;
        from_json(&store.read_blob(id)?)
    }
}
