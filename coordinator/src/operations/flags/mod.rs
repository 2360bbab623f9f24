//! Settings as people write them. The command line, the environment and a recipe in the
//! configuration file all spell the same flags, which become requests here.

mod build;
mod focus;
mod games;
pub mod maia;
mod players;
mod published;
mod recipe;
mod schedule;

pub use build::{BuildArgs, EffortArgs, flash};
pub use focus::FocusArgs;
pub use games::{FilterArgs, PositionArgs, PreferenceArgs};
pub use players::{DeviceEffortArgs, PlayerArgs, Predictor};
pub use published::stockfish::fetch_stockfish;
pub use recipe::{Recipe, RecipeKeys};

pub use super::books::KeyHints as KeyArgs;
