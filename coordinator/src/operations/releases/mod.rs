//! Rebuilds and their releases. Each [`Rebuild`] of a recipe ends in a numbered [`Release`].

mod allowance;
mod changes;
mod gate;
mod history;
mod queries;
mod rebuild;
mod request;

pub use changes::{Change, ChangeKind};
pub(crate) use gate::Gate;
pub(crate) use history::Standing;
pub use history::{Figures, Listed, Release, ReleaseId, Shown};
pub(crate) use queries::{Described, WithStanding};
pub use queries::{FetchRelease, ListReleases, PromoteRelease, ShowRelease};
pub use request::Rebuild;
pub(crate) use request::{Edition, RebuildRecipe, RebuildRequest, check_name};
