//! The `tabiya` command, in layers of which each uses only those below it.
//!
//! | layer | its job |
//! |---|---|
//! | [`cli`] | flags in, tables out; chooses between a local store and a daemon |
//! | [`daemon`] | runs, schedules, access, gRPC, HTTP and the page |
//! | [`operations`] | each thing that a user can ask for |
//! | [`cache`] | analyses and games: from the store, or else from a job |
//! | [`jobs`] | queues, leases and dispatch |
//! | [`store`] | records, indexes, checksums and migrations |

// First, as the others use its macros.
#[macro_use]
mod error;

mod cache;
mod chart;
mod cli;
mod context;
mod daemon;
mod files;
mod jobs;
mod markup;
mod operations;
mod progress;
mod spelling;
mod store;
mod table;

fn main() -> std::process::ExitCode {
    tabiya_worker::resources::fit_address_space();
    cli::main()
}
