//! Analyses in and out of the store, in the format of Lichess's evaluations dump.

mod dump;
mod export;
mod import;

pub use export::{ExportAnalyses, Unplaced};
pub use import::{ImportAnalyses, Transferred};
