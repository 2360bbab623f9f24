//! Operations that measure, check, repair and back up the store.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;

use super::{Operation, ingest};
use crate::{
    context::Context,
    error::Result,
    store::{Repaired, SET_ASIDE},
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoreStats {}

#[derive(Serialize, Deserialize)]
pub struct Stats {
    pub format_version: u32,
    /// Distinct games.
    pub games: u64,
    /// Half-moves kept of each.
    pub max_ply: u32,
    /// The fewest games for which a position is known.
    pub min_games: u64,
    /// Records in each table.
    pub tables: BTreeMap<String, u64>,
    pub bytes: u64,
}

impl Operation for StoreStats {
    const NAME: &'static str = "store-stats";
    type Output = Stats;

    fn run(self, context: &Context) -> Result<Stats> {
        let (store, games) = (&context.store, context.store.games());
        let entries = walkdir::WalkDir::new(store.folder()).into_iter();
        let entries =
            entries.filter_entry(|entry| entry.depth() != 1 || entry.file_name() != SET_ASIDE);
        let files = entries.filter_map(|entry| entry.ok()?.metadata().ok());
        Ok(Stats {
            format_version: store.version()?,
            games: games.len(),
            max_ply: games.max_ply(),
            min_games: games.min_games(),
            tables: store.table_sizes()?,
            bytes: files.filter(|file| file.is_file()).map(|file| file.len()).sum(),
        })
    }
}

/// Reads the whole store, looking for damage.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoreCheck {}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub faults: Vec<Message>,
}

impl Operation for StoreCheck {
    const NAME: &'static str = "store-check";
    type Output = Checked;

    fn run(self, context: &Context) -> Result<Checked> {
        Ok(Checked { faults: context.store.faults()? })
    }
}

/// Keeps all that is sound in the store, and sets the rest aside.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoreRepair {}

impl Operation for StoreRepair {
    const NAME: &'static str = "store-repair";
    type Output = Repaired;

    fn run(self, context: &Context) -> Result<Repaired> {
        context.store.repair(&ingest::indexer(context), &context.progress)
    }
}

/// Sets the store's present state aside in a folder within it, for
/// [`archive`](crate::store::backup::archive). Index files are linked, so this takes little time or
/// space.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {}

impl Operation for Snapshot {
    const NAME: &'static str = "store-snapshot";
    type Output = PathBuf;

    fn run(self, context: &Context) -> Result<PathBuf> {
        context.store.snapshot()
    }
}
