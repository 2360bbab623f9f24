//! Operations that measure and check the store.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, Store};
use crate::{context::Context, error::Result, operation::Operation};

/// Measures the store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoreStats {}

/// The size of a store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stats {
    /// The version of its layout.
    pub format_version: u32,
    /// Distinct games.
    pub games: u64,
    /// Half-moves kept of each.
    pub max_ply: u32,
    /// The fewest games for which a position is known.
    pub min_games: u64,
    /// Records in each table.
    pub tables: BTreeMap<String, u64>,
    /// Its size on disk.
    pub bytes: u64,
}

impl Operation for StoreStats {
    const NAME: &'static str = "store-stats";
    type Output = Stats;

    fn run(self, context: &Context) -> Result<Stats> {
        let (store, games) = (&context.store, context.store.games());
        let files = walkdir::WalkDir::new(store.folder())
            .into_iter()
            .filter_map(|entry| entry.ok()?.metadata().ok());
        Ok(Stats {
            format_version: FORMAT_VERSION,
            games: games.len(),
            max_ply: games.max_ply(),
            min_games: games.min_games(),
            tables: store
                .trees()?
                .into_iter()
                .map(|(name, tree)| (name, tree.len() as u64))
                .collect(),
            bytes: files.filter(|file| file.is_file()).map(|file| file.len()).sum(),
        })
    }
}

/// Reads the whole store, looking for damage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoreCheck {}

/// What a check found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    /// Each fault, in words.
    pub faults: Vec<String>,
}

impl Operation for StoreCheck {
    const NAME: &'static str = "store-check";
    type Output = Checked;

    fn run(self, context: &Context) -> Result<Checked> {
        Ok(Checked { faults: context.store.faults()? })
    }
}

impl Store {
    pub(super) fn faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for (name, tree) in self.trees()? {
            let is_sound =
                |value: sled::IVec| serde_json::from_slice::<serde::de::IgnoredAny>(&value).is_ok();
            if !tree.iter().values().all(|value| value.is_ok_and(is_sound)) {
                faults.push(format!("the table `{name}` has a damaged record"));
            }
        }
        let _frozen = self.library().freeze();
        let games = self.games();
        faults.extend(games.faults());
        let listed: BTreeSet<_> =
            self.all_sources()?.into_iter().map(|(_, record)| record.id).collect();
        for (source, held) in
            games.held().into_iter().filter(|(source, _)| !listed.contains(source))
        {
            faults.push(format!(
                "{held} games belong to source number {}, which is not listed",
                source.0
            ));
        }
        Ok(faults)
    }
}
