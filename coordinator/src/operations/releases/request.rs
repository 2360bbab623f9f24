//! A rebuild as it is asked for, and whether its recipe has changed since.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Gate;
use crate::{
    error::{Error, Result},
    operations::{
        build::{Build, TailoredBuild, Tailoring},
        source::Source,
        to_json,
    },
    store::{Store, Table},
};

/// Rebuilds a recipe's book and makes a release of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rebuild {
    /// The recipe's name.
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
}

/// A [`Rebuild`] with the settings that its struct, being public, cannot gain. Its JSON is that
/// of a `Rebuild` with more fields, each of which must have a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RebuildRequest {
    #[serde(flatten)]
    pub rebuild: Rebuild,
    /// When its recipe was read, which is later than `due` if that time was missed.
    pub asked: Option<DateTime<Utc>>,
    /// The [`Edition::keys`] of that recipe.
    pub edition: Option<String>,
    /// The match that decides whether the new book is good enough, in place of the figures.
    pub gate: Option<Gate>,
    /// For whom the book is built.
    #[serde(default)]
    pub tailoring: Tailoring,
}

/// Asks a daemon to rebuild one of its own recipes now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RebuildRecipe {
    pub recipe: String,
}

/// What a recipe says at one time.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Edition {
    /// A hash of those of its keys that describe the book.
    keys: String,
    /// A hash of its build, which covers the files that the keys name, if they could be read.
    build: Option<String>,
}

impl From<Rebuild> for RebuildRequest {
    fn from(rebuild: Rebuild) -> RebuildRequest {
        RebuildRequest {
            rebuild,
            asked: None,
            edition: None,
            gate: None,
            tailoring: Tailoring::default(),
        }
    }
}

impl RebuildRequest {
    /// The build at its least effort, without its games.
    pub(super) fn build(&self) -> TailoredBuild {
        TailoredBuild { build: self.rebuild.build.clone(), tailoring: self.tailoring.clone() }
    }

    pub(super) fn asked(&self) -> DateTime<Utc> {
        self.asked.unwrap_or(self.rebuild.due)
    }

    /// Whether the daemon has read a different recipe of this name since this was asked for.
    pub(super) fn is_outdated(&self, store: &Store) -> Result<bool> {
        let Some((since, latest)) = editions(store)?.get(&self.rebuild.recipe)? else {
            return Ok(false);
        };
        let build = hash(self)?;
        let differs = self.edition.as_ref().is_some_and(|keys| *keys != latest.keys)
            || latest.build.is_some_and(|latest| latest != build);
        Ok(differs && since > self.asked())
    }
}

impl Edition {
    pub fn new(keys: String, request: Option<&RebuildRequest>) -> Result<Edition> {
        Ok(Edition { keys, build: request.map(hash).transpose()? })
    }

    /// Makes this the latest edition of `recipe`.
    pub fn adopt(self, store: &Store, recipe: &str) -> Result<()> {
        let table = editions(store)?;
        if table.get(recipe)?.is_none_or(|(_, latest)| latest != self) {
            table.put(recipe, &(Utc::now(), self))?;
        }
        store.flush()
    }
}

/// Each recipe's latest edition, with the time when it was first read.
fn editions(store: &Store) -> Result<Table<(DateTime<Utc>, Edition)>> {
    store.table("recipes")
}

fn hash(request: &RebuildRequest) -> Result<String> {
    Ok(blake3::hash(to_json(&request.build())?.as_bytes()).to_string())
}

/// A name goes into addresses and keys, so it is plain.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let plain = (1..=64).contains(&name.len())
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'-' | b'_'));
    if plain {
        Ok(())
    } else {
        Err(Error::invalid("a recipe's name is up to 64 letters, digits, `-` and `_`"))
    }
}
