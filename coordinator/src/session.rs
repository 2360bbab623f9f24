//! Finds the store for a command: in this process, or behind a daemon.

use std::path::PathBuf;

pub use crate::jobs::WorkerArgs;
use crate::{
    context::Context, error::Result, operation::Operation, progress::Progress, store::Store,
};

/// Flags that say where the store is.
#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// The store's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "tabiya-store")]
    pub store: PathBuf,
}

impl Target {
    /// Runs `operation`, showing its progress on standard error.
    pub fn call<O: Operation>(&self, workers: &WorkerArgs, operation: O) -> Result<O::Output> {
        operation.check()?;
        let context = Context::embedded(Store::open(&self.store)?, workers, Progress::on_stderr())?;
        let output = operation.run(&context);
        let flushed = context.store.flush();
        output.and_then(|output| flushed.map(|()| output))
    }
}
