//! Finds the store for a command: in this process, or behind a daemon.

use std::path::PathBuf;

use crate::{
    context::Context, error::Result, jobs::Jobs, operation::Operation, progress::Progress,
    store::Store,
};

/// Flags that say where the store is.
#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// The store's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "tabiya-store")]
    pub store: PathBuf,
}

/// Flags for the workers inside this process.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct WorkerArgs {
    /// Jobs to run at once [default: all cores]
    #[arg(long, value_name = "N")]
    pub workers: Option<usize>,
    /// The UCI engine [default: Stockfish, wherever it is found]
    #[arg(long, value_name = "PATH")]
    pub engine: Option<PathBuf>,
}

impl Target {
    /// Runs `operation`, showing its progress on standard error.
    pub fn call<O: Operation>(&self, _workers: &WorkerArgs, operation: O) -> Result<O::Output> {
        operation.check()?;
        operation.run(&Context {
            store: Store::open(&self.store)?,
            jobs: Jobs,
            progress: Progress::on_stderr(),
        })
    }
}
