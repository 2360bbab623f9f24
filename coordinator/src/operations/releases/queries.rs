//! Listing, showing, fetching and promoting releases.

use serde::{Deserialize, Serialize};

use super::{Listed, ReleaseId, Shown, Standing, history::Releases};
use crate::{
    context::Context,
    error::Result,
    operations::{Operation, books::Files},
};

/// Lists releases, each recipe's newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListReleases {
    /// Only this recipe's.
    pub recipe: Option<String>,
}

impl Operation for ListReleases {
    const NAME: &'static str = "releases-list";
    type Output = Vec<Listed>;

    fn run(self, context: &Context) -> Result<Vec<Listed>> {
        Releases::of(&context.store)?.list(self.recipe.as_deref())
    }
}

/// Shows a release with its diff.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShowRelease {
    /// Its recipe.
    pub recipe: String,
    /// Its number; by default, the current one's.
    pub number: Option<u64>,
}

impl Operation for ShowRelease {
    const NAME: &'static str = "releases-show";
    type Output = Shown;

    fn run(self, context: &Context) -> Result<Shown> {
        let releases = Releases::of(&context.store)?;
        let listed = releases.find(&self.recipe, self.number)?;
        Ok(Shown { diff: releases.diff(&listed.release.id)?, listed })
    }
}

/// Gives the files of the release that is named as for [`ShowRelease`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchRelease(pub ShowRelease);

impl Operation for FetchRelease {
    const NAME: &'static str = "releases-fetch";
    type Output = Files;

    fn run(self, context: &Context) -> Result<Files> {
        let releases = Releases::of(&context.store)?;
        Ok(releases.built(&releases.find(&self.0.recipe, self.0.number)?.release.id)?.files)
    }
}

/// Makes a release current: an old one, or one that was held back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromoteRelease(pub ReleaseId);

impl Operation for PromoteRelease {
    const NAME: &'static str = "releases-promote";
    type Output = Listed;

    fn run(self, context: &Context) -> Result<Listed> {
        Ok(Listed { release: Releases::of(&context.store)?.promote(&self.0)?, current: true })
    }
}

/// One of these operations, with each release's [`Standing`] added to its answer. This is what the
/// command line and the daemon run.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct WithStanding<O>(pub O);

/// An answer about one release, and that release's standing.
#[derive(Serialize, Deserialize)]
pub(crate) struct Described<T> {
    #[serde(flatten)]
    pub answer: T,
    #[serde(flatten)]
    pub standing: Standing,
}

impl Operation for WithStanding<ListReleases> {
    const NAME: &'static str = ListReleases::NAME;
    type Output = Vec<Described<Listed>>;

    fn run(self, context: &Context) -> Result<Self::Output> {
        let all = Releases::of(&context.store)?.standings(self.0.recipe.as_deref())?;
        Ok(all.into_iter().map(|(answer, standing)| Described { answer, standing }).collect())
    }
}

impl Operation for WithStanding<ShowRelease> {
    const NAME: &'static str = ShowRelease::NAME;
    type Output = Described<Shown>;

    fn run(self, context: &Context) -> Result<Self::Output> {
        let answer = self.0.run(context)?;
        let standing = Releases::of(&context.store)?.standing(&answer.listed.release.id)?;
        Ok(Described { answer, standing })
    }
}

impl Operation for WithStanding<PromoteRelease> {
    const NAME: &'static str = PromoteRelease::NAME;
    type Output = Described<Listed>;

    fn run(self, context: &Context) -> Result<Self::Output> {
        let answer = self.0.run(context)?;
        let standing = Releases::of(&context.store)?.standing(&answer.release.id)?;
        Ok(Described { answer, standing })
    }
}
