//! Rebuilds and their releases. Each [`Rebuild`] of a recipe ends in a numbered [`Release`].

mod allowance;
mod changes;
mod contents;
mod gate;
mod history;
mod queries;
mod rebuild;
mod request;
mod value;

pub use changes::Change;
pub use gate::Gate;
use history::{Figures, Release};
pub use history::{Listed, ReleaseId, Releases};
pub use queries::{FetchRelease, ListReleases, PromoteRelease, ShowRelease};
pub use request::{Rebuild, RebuildRecipe, adopt, check_name};
