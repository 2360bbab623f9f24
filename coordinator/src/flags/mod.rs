//! Settings as people write them. The command line, the environment and a recipe in the
//! configuration file all spell the same flags, which become the requests of operations here.

mod build;
mod focus;
mod games;
mod keys;
mod players;
mod recipe;
mod schedule;
mod serve;

pub(crate) use build::flash;
pub use build::{BuildArgs, EffortArgs};
pub(crate) use focus::FocusArgs;
pub use games::{FilterArgs, PositionArgs, PreferenceArgs};
pub use keys::KeyArgs;
pub(crate) use players::DeviceEffortArgs;
pub(crate) use players::PlayerArgs;
pub use recipe::Recipe;
pub use serve::{AllowArgs, PageArgs, ServeArgs, TokenArgs};
