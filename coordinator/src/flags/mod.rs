//! Settings as people write them. The command line, the environment and a recipe in the
//! configuration file all spell the same flags, which become the requests of operations here.

mod almanac;
mod build;
mod games;
mod keys;
mod players;
mod preparation;
mod recipe;
mod schedule;
mod serve;
mod tailoring;

pub(crate) use build::flash;
pub use build::{BuildArgs, EffortArgs};
pub use games::{FilterArgs, PositionArgs, PreferenceArgs};
pub use keys::KeyArgs;
pub(crate) use players::DeviceEffortArgs;
pub(crate) use players::PlayerArgs;
pub(crate) use preparation::PreparationArgs;
pub use recipe::Recipe;
pub use serve::{AllowArgs, PageArgs, ServeArgs, TokenArgs};
pub(crate) use tailoring::TailoringArgs;
