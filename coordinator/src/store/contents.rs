//! The records that name files and sources, picked out of a stream of changes.

use std::{collections::BTreeMap, path::PathBuf};

use tabiya_shared::{games::SourceId, message::Message};

use super::{
    games::{
        catalog::{self, CATALOG, Catalog, DOUBT},
        index_file::paths,
    },
    records::Change,
    saved,
    sources::{self, SourceRecord},
    table::decode,
};
use crate::error::Result;

#[derive(Default)]
pub struct Contents {
    pub catalog: Catalog,
    /// Why the catalog may be out of date.
    pub doubt: Option<Message>,
    pub sources: BTreeMap<Vec<u8>, SourceId>,
    /// The checksum of each saved file.
    pub saved: BTreeMap<String, u64>,
}

impl Contents {
    pub fn take(&mut self, Change { table, key, value }: Change<'_>) -> Result<()> {
        match (table, &*String::from_utf8_lossy(key), value) {
            (catalog::TABLE, CATALOG, _) => {
                self.catalog = value.map(decode).transpose()?.unwrap_or_default()
            }
            (catalog::TABLE, DOUBT, _) => self.doubt = value.map(decode).transpose()?,
            (sources::TABLE, _, Some(value)) => {
                _ = self.sources.insert(key.into(), decode::<SourceRecord>(value)?.id)
            }
            (sources::TABLE, _, None) => _ = self.sources.remove(key),
            (saved::TABLE, name, Some(value)) => _ = self.saved.insert(name.into(), decode(value)?),
            (saved::TABLE, name, None) => _ = self.saved.remove(name),
            _ => {}
        }
        Ok(())
    }

    /// Every file that the records name, within the store's folder.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let indexes = self.catalog.listed().flat_map(|record| paths(&record.file));
        indexes.chain(self.saved.keys().map(PathBuf::from))
    }
}
