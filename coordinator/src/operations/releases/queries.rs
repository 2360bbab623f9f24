//! Listing, showing, fetching and promoting releases.

use serde::{Deserialize, Serialize};

use super::{
    changes::Change,
    history::{Listed, ReleaseId, Releases},
};
use crate::{
    context::Context,
    error::Result,
    operations::{Operation, books::Files},
};

/// Lists releases, each recipe's newest first.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListReleases {
    /// The name of a recipe [default: all of them]
    pub recipe: Option<String>,
}

impl Operation for ListReleases {
    const NAME: &'static str = "releases-list";
    type Output = Vec<Listed>;

    fn run(self, context: &Context) -> Result<Vec<Listed>> {
        Releases::of(&context.store).list(self.recipe.as_deref())
    }
}

/// Shows a release, by default the current one, with its diff.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShowRelease {
    /// The name of the recipe
    pub recipe: String,
    /// The number of the release
    pub number: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Shown {
    #[serde(flatten)]
    pub listed: Listed,
    /// The positions that differ, those that most games meet first.
    pub diff: Vec<Change>,
}

impl Operation for ShowRelease {
    const NAME: &'static str = "releases-show";
    type Output = Shown;

    fn run(self, context: &Context) -> Result<Shown> {
        let releases = Releases::of(&context.store);
        let listed = releases.find(&self.recipe, self.number)?;
        Ok(Shown { diff: releases.contents(&listed.release.id)?.diff(&context.store)?, listed })
    }
}

/// Gives the files of the release that is named as for [`ShowRelease`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchRelease(pub ShowRelease);

impl Operation for FetchRelease {
    const NAME: &'static str = "releases-fetch";
    type Output = Files;

    fn run(self, context: &Context) -> Result<Files> {
        let releases = Releases::of(&context.store);
        let listed = releases.find(&self.0.recipe, self.0.number)?;
        releases.contents(&listed.release.id)?.files(&context.store)
    }
}

/// Makes a release current: an old one, or one that was held back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromoteRelease(pub ReleaseId);

impl Operation for PromoteRelease {
    const NAME: &'static str = "releases-promote";
    type Output = Listed;

    fn run(self, context: &Context) -> Result<Listed> {
        Releases::of(&context.store).promote(&self.0)
    }
}
