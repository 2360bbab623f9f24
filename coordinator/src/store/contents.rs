//! The records that name files and sources.

use std::collections::{BTreeMap, BTreeSet};

use tabiya_shared::{games::SourceId, message::Message};

use super::{
    games::catalog::{self, CATALOG, Catalog, DOUBT},
    records::Map,
    saved,
    sources::{self, SourceRecord},
    table::decode,
};
use crate::error::Result;

pub struct Contents {
    pub catalog: Catalog,
    /// Why the catalog may be out of date.
    pub doubt: Option<Message>,
    pub sources: BTreeSet<SourceId>,
    /// The checksum of each saved file.
    pub saved: BTreeMap<String, u64>,
}

impl Contents {
    pub fn of(records: &Map) -> Result<Contents> {
        let get = |key: &str| records.get(catalog::TABLE, key.as_bytes());
        let source = |(_, value): (_, Vec<u8>)| Ok(decode::<SourceRecord>(&value)?.id);
        let file = |(name, value): (Vec<u8>, Vec<u8>)| {
            Ok((String::from_utf8_lossy(&name).into(), decode(&value)?))
        };
        Ok(Contents {
            catalog: get(CATALOG).map(decode).transpose()?.unwrap_or_default(),
            doubt: get(DOUBT).map(decode).transpose()?,
            sources: records
                .scan(sources::TABLE, b"")
                .into_iter()
                .map(source)
                .collect::<Result<_>>()?,
            saved: records.scan(saved::TABLE, b"").into_iter().map(file).collect::<Result<_>>()?,
        })
    }
}
