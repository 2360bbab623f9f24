//! Rebuilds and their releases. Each [`Rebuild`] of a recipe ends in a numbered [`Release`].

mod changes;
mod history;
mod rebuild;

pub use changes::{Change, ChangeKind};
pub use history::{
    FetchRelease, Figures, ListReleases, Listed, PromoteRelease, Release, ReleaseId, ShowRelease,
    Shown,
};
pub use rebuild::Rebuild;
pub(crate) use rebuild::check_name;
