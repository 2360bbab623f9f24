//! A rebuild as it is asked for, and whether its recipe has changed since.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Gate;
use crate::{
    error::Result,
    operations::{build::Build, source::Source, to_json},
    store::{Store, Table},
};

/// Rebuilds a recipe's book and makes a release of it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rebuild {
    pub recipe: String,
    /// The time that it serves. A second run for the same time gives the first one's release.
    pub due: DateTime<Utc>,
    /// The build at its least effort. Its games are in `sources`.
    pub build: Build,
    /// The games to build for, and then those to judge by.
    pub sources: Vec<Source>,
    /// How many of `sources` are to build for.
    pub games: usize,
    /// Nodes after which it searches no deeper.
    pub node_allowance: Option<u64>,
    /// Time after which it searches no deeper.
    pub time_allowance: Option<Duration>,
    /// The share of its book moves a game that a release may lose without being held back.
    pub tolerance: f64,
    /// When its recipe was read, which is later than `due` if that time was missed.
    pub asked: Option<DateTime<Utc>>,
    /// The `RecipeVersion::keys` of that recipe.
    pub edition: Option<String>,
    /// The match that decides whether the new book is good enough, in place of the figures.
    pub gate: Option<Gate>,
    /// How many of the newest releases stay when this one is made; with none, all do.
    pub keep_releases: Option<usize>,
}

/// Asks a daemon to rebuild one of its own recipes now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RebuildRecipe {
    pub recipe: String,
}

/// What a recipe says at one time.
#[derive(PartialEq, Serialize, Deserialize)]
struct RecipeVersion {
    /// A hash of those of its keys that describe the book.
    keys: String,
    /// A hash of its build, which covers the files that the keys name, if they could be read.
    build: Option<String>,
}

impl Rebuild {
    pub(super) fn asked(&self) -> DateTime<Utc> {
        self.asked.unwrap_or(self.due)
    }

    /// Whether the daemon has read a different recipe of this name since this was asked for.
    pub(super) fn is_outdated(&self, store: &Store) -> Result<bool> {
        let Some((since, latest)) = versions(store).get(&self.recipe)? else {
            return Ok(false);
        };
        let build = hash(self)?;
        let differs = self.edition.as_ref().is_some_and(|keys| *keys != latest.keys)
            || latest.build.is_some_and(|latest| latest != build);
        Ok(differs && since > self.asked())
    }
}

/// Makes `request` the latest version of `recipe`, so that no rebuild from an earlier one becomes
/// current. With none, as when its files cannot be read, only the `edition` of its keys is known.
pub fn adopt(store: &Store, recipe: &str, edition: &str, request: Option<&Rebuild>) -> Result<()> {
    let keys = request.and_then(|request| request.edition.as_deref()).unwrap_or(edition).into();
    let version = RecipeVersion { keys, build: request.map(hash).transpose()? };
    let table = versions(store);
    if table.get(recipe)?.is_none_or(|(_, latest)| latest != version) {
        table.put(recipe, &(Utc::now(), version))?;
    }
    store.flush()
}

/// Each recipe's latest version, with the time when it was first read.
fn versions(store: &Store) -> Table<(DateTime<Utc>, RecipeVersion)> {
    store.table("recipes")
}

fn hash(request: &Rebuild) -> Result<String> {
    Ok(blake3::hash(to_json(&request.build)?.as_bytes()).to_string())
}

/// A name goes into addresses and keys, so it is plain.
pub fn check_name(name: &str) -> Result<()> {
    let plain = (1..=64).contains(&name.len())
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'-' | b'_'));
    if plain { Ok(()) } else { Err(error!(Invalid, "recipe-name")) }
}
