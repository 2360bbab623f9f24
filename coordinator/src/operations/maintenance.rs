//! Operations that measure, check, repair, prune and back up the store.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;

use super::{
    Operation, ingest,
    releases::{ReleaseId, Releases},
    runs::{self, Run, State},
};
use crate::{
    context::Context,
    error::{Error, Result},
    store::{
        Repaired, SET_ASIDE, Store, UPLOADS,
        results::{ANALYSES, PLAYED_GAMES, PREDICTIONS},
    },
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
        Ok(Stats {
            format_version: store.version(),
            games: games.len(),
            max_ply: games.max_ply(),
            min_games: games.min_games(),
            tables: store.table_sizes(),
            bytes: store.saved().size([""]).saturating_sub(store.saved().size([SET_ASIDE])),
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

/// Gives the store's folder, for a [backup](crate::store::backup::write) on the daemon's machine.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {}

impl Operation for Snapshot {
    const NAME: &'static str = "store-snapshot";
    type Output = PathBuf;

    fn run(self, context: &Context) -> Result<PathBuf> {
        let folder = context.store.folder();
        std::path::absolute(folder).map_err(|cause| Error::reading(folder, cause))
    }
}

/// Frees what failed runs keep for a retry, and whatever else is asked for.
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StorePrune {
    /// Also free the engine's analyses and the predictions of networks and devices, but no imported analyses
    #[arg(long)]
    analyses: bool,
    /// Also free the games of matches
    #[arg(long)]
    matches: bool,
    /// Also free each recipe's releases but for its newest N, the current one, and the last that was rolled back
    #[arg(long, value_name = "N")]
    keep_releases: Option<usize>,
    /// Say what would be freed, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pruned {
    pub freed_bytes: u64,
    /// How many results it frees of each table.
    pub results: BTreeMap<String, u64>,
    pub releases: Vec<ReleaseId>,
    /// The failed runs, which are cancelled.
    pub runs: Vec<u64>,
}

impl Operation for StorePrune {
    const NAME: &'static str = "store-prune";
    type Output = Pruned;

    fn run(self, context: &Context) -> Result<Pruned> {
        let store = &context.store;
        if self.dry_run { self.prune(store) } else { store.using_reserve(|| self.prune(store)) }
    }
}

impl StorePrune {
    /// The results go first, as they make most room for the fewest records.
    fn prune(&self, store: &Store) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        let tables =
            [(ANALYSES, self.analyses), (PREDICTIONS, self.analyses), (PLAYED_GAMES, self.matches)];
        for (name, _) in tables.into_iter().filter(|(_, is_asked)| *is_asked) {
            pruned.results.insert(name.into(), store.results().count(name));
            pruned.freed_bytes += store.results().clear(name, self.dry_run)?;
        }
        let (releases, bytes) =
            Releases::of(store).prune(None, self.keep_releases, self.dry_run)?;
        pruned.releases = releases;
        pruned.freed_bytes += bytes;
        self.give_up_runs(store, &mut pruned).map(|()| pruned)
    }

    fn give_up_runs(&self, store: &Store, pruned: &mut Pruned) -> Result<()> {
        let (turn, table) = (store.turn(runs::FAILED), runs::table(store));
        let _turn = turn.lock();
        let mut failed = table.values([])?;
        failed.retain(|run| run.state == State::Failed);
        pruned.runs = failed.iter().map(|run| run.id).collect();
        pruned.freed_bytes += store.bytes_kept_for(&pruned.runs)?;
        for run in failed {
            let uploads = run.uploads.iter().map(|id| format!("{UPLOADS}/{id}"));
            let (id, files) =
                (run.id, Vec::from_iter(uploads.chain([runs::file(run.id, "input")])));
            pruned.freed_bytes += store.saved().size(&files);
            if !self.dry_run {
                table.put(id.to_be_bytes(), &Run { state: State::Cancelled, ..run })?;
                store.saved().remove(&files).and_then(|()| store.release_inputs(id))?;
            }
        }
        store.flush()
    }
}
