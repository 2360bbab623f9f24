//! Finds the store for a command: in this process, or behind a daemon.

mod client;
mod follow;
mod upload;

use std::path::{Path, PathBuf};

pub use client::Client;
use tabiya_worker::{devices::Program, link::LinkArgs};

use self::client::Route;
use crate::{
    context::Context,
    daemon::endpoint::LocalEndpoint,
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::Operation,
    progress::Progress,
    store::Store,
};

/// Flags that say where the store is.
#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// The store's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "tabiya-store")]
    pub store: PathBuf,
    /// The daemon to use instead.
    #[command(flatten)]
    pub link: LinkArgs,
}

impl Target {
    /// Runs `operation`, showing its progress on standard error: on the daemon that
    /// `--coordinator` names or that has the store, and otherwise here.
    pub fn call<O: Operation>(&self, workers: &WorkerArgs, operation: O) -> Result<O::Output> {
        self.call_with(Store::open, workers, operation)
    }

    /// The same, with a store that no daemon has opened by `open`.
    pub(crate) fn call_with<O: Operation>(
        &self,
        open: fn(&Path) -> Result<Store>,
        workers: &WorkerArgs,
        operation: O,
    ) -> Result<O::Output> {
        self.run(open, workers, &[], operation)
    }

    /// The same, with `programs` on offer if the operation runs here. A daemon has only its own
    /// workers' devices.
    pub(crate) fn call_with_devices<O: Operation>(
        &self,
        workers: &WorkerArgs,
        programs: &[Program],
        operation: O,
    ) -> Result<O::Output> {
        self.run(Store::open, workers, programs, operation)
    }

    fn run<O: Operation>(
        &self,
        open: fn(&Path) -> Result<Store>,
        workers: &WorkerArgs,
        programs: &[Program],
        operation: O,
    ) -> Result<O::Output> {
        operation.check()?;
        if self.link.coordinator.is_some() {
            return self.client()?.call(workers, operation);
        }
        let store = match open(&self.store) {
            Err(in_use) if in_use.kind == Kind::Conflict => {
                return self.client().map_err(|_| in_use)?.call(workers, operation);
            }
            store => store?,
        };
        LocalEndpoint::remove(&self.store);
        let context = Context::embedded(store, workers, Progress::on_stderr())?;
        let offered = programs.iter().try_for_each(|program| context.jobs.offer(program));
        let output = offered.and_then(|()| operation.run(&context));
        let flushed = context.store.close();
        output.and_then(|output| flushed.map(|()| output))
    }

    /// Connects to the daemon that `--coordinator` names, or that has the store.
    pub fn client(&self) -> Result<Client> {
        Client::connect(match self.link.coordinator {
            Some(_) => Route::Named(self.link.clone()),
            None => Route::Store(self.store.clone()),
        })
    }
}
