//! Analyses in and out of the store, in the format of Lichess's evaluations dump.

mod dump;
mod export;
mod import;

pub(crate) use export::{ExportAnalyses, Unplaced};
pub(crate) use import::{ImportAnalyses, Transferred};
