//! What a release holds besides its figures, in pieces that it shares with other releases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::changes::Change;
use crate::{
    error::Result,
    operations::{
        books::Files,
        build::{Built, REPORT},
        from_json, to_json,
    },
    store::{BlobId, Store},
};

/// The pieces of `book` and `diff`, which are JSON, and of each file under [`FILES`].
#[derive(Serialize, Deserialize)]
pub struct Contents(BTreeMap<String, Vec<BlobId>>);

const FILES: &str = "files/";
/// So many lines of a report are a piece of their own. They hold its time and its nodes, which are
/// all that differs between two runs of one build.
const REPORT_HEAD: usize = 200;

impl Contents {
    pub fn save(store: &Store, built: &Built, diff: &[Change]) -> Result<Contents> {
        let mut pieces = BTreeMap::new();
        for (name, json) in [("book", to_json(&built.book)?), ("diff", to_json(&diff)?)] {
            pieces.insert(name.into(), vec![store.save_blob(json.as_bytes())?]);
        }
        for (name, bytes) in built.files.iter() {
            let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(REPORT_HEAD);
            let head = if name == REPORT { lines.map(<[u8]>::len).sum() } else { 0 };
            let parts =
                [&bytes[..head], &bytes[head..]].into_iter().filter(|part| !part.is_empty());
            let ids = parts.map(|part| store.save_blob(part)).collect::<Result<_>>()?;
            pieces.insert(format!("{FILES}{name}"), ids);
        }
        Ok(Contents(pieces))
    }

    pub fn blobs(self) -> impl Iterator<Item = BlobId> {
        self.0.into_values().flatten()
    }

    pub fn diff(&self, store: &Store) -> Result<Vec<Change>> {
        from_json(&self.read(store, "diff")?)
    }

    pub fn files(&self, store: &Store) -> Result<Files> {
        let mut files = Files::default();
        for name in self.0.keys().filter(|name| name.starts_with(FILES)) {
            files.insert(&name[FILES.len()..], self.read(store, name)?);
        }
        Ok(files)
    }

    pub fn built(&self, store: &Store) -> Result<Built> {
        let files = self.files(store)?;
        let report = from_json(files.get(REPORT).unwrap_or_default())?;
        Ok(Built { book: from_json(&self.read(store, "book")?)?, report, files })
    }

    fn read(&self, store: &Store, name: &str) -> Result<Vec<u8>> {
        let ids = self.0.get(name).ok_or_else(|| error!(NotFound, "release-no-such-file"))?;
        Ok(ids.iter().map(|id| store.read_blob(id)).collect::<Result<Vec<_>>>()?.concat())
    }
}
