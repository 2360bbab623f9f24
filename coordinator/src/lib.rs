//! Tabiya's coordinator, in layers of which each uses only those below it.
//!
//! | layer | its job |
//! |---|---|
//! | [`cli`] | flags in, tables out; chooses between a local store and a daemon |
//! | [`daemon`] | runs, schedules, access, gRPC, HTTP and the page |
//! | [`flags`] | settings as people write them, on a command line or in a recipe |
//! | [`operations`] | each thing that a user can ask for |
//! | [`engines`] | analyses and games: from the store, or else from a job |
//! | [`jobs`] | queues, leases and dispatch |
//! | [`store`] | records, indexes, checksums and migrations |

mod chart;
pub mod cli;
pub mod context;
pub mod daemon;
pub mod engines;
pub mod error;
pub mod files;
pub mod flags;
pub mod jobs;
pub mod operations;
pub mod progress;
mod released;
mod spelling;
pub mod store;
mod table;

pub use released::top::*;
