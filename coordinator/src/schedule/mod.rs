//! Scheduled rebuilds and their releases.
//!
//! A [`Recipe`] in the configuration file says what to build and when. The [`Scheduler`] turns each
//! time that falls due into a [`Rebuild`] run, which ends in a numbered [`Release`].

mod changes;
mod http;
mod rebuild;
mod recipe;
mod releases;
mod scheduler;

pub use changes::{Change, ChangeKind};
pub use http::routes;
pub use rebuild::Rebuild;
pub use recipe::Recipe;
pub use releases::{
    FetchRelease, Figures, ListReleases, Listed, PromoteRelease, Release, ReleaseId, ShowRelease,
    Shown,
};
pub use scheduler::{Scheduled, Scheduler};
