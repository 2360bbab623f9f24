//! Finds the store for a command: in this process, or behind a daemon.

mod client;
mod follow;
mod programs;
mod reader;
mod upload;

use std::path::{Path, PathBuf};

pub use client::{Client, Watch};
use tabiya_worker::{
    devices::Program,
    link::{DEFAULT_STORE, LinkArgs},
};

use self::client::Route;
use crate::{
    context::Context,
    daemon::endpoint::LocalEndpoint,
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::Operation,
    store::Store,
};

type Open = fn(&Path) -> Result<Store>;

/// Flags that say where the store is.
#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// The store's folder
    #[arg(long, global = true, value_name = "DIR", default_value = DEFAULT_STORE)]
    pub store: PathBuf,
    #[command(flatten)]
    pub link: LinkArgs,
}

/// A store or a daemon that a command has in hand.
pub enum Session {
    Here(Context),
    Daemon(Box<Client>, Watch),
}

impl Session {
    pub fn call<O: Operation>(&mut self, operation: O) -> Result<O::Output> {
        operation.check()?;
        match self {
            Session::Here(context) => operation.run(context),
            Session::Daemon(client, watch) => client.call(*watch, operation),
        }
    }

    /// Sees to it that the workers have what the flags ask for.
    fn provide(&mut self, workers: &WorkerArgs, programs: &[Program]) -> Result<()> {
        match self {
            Session::Here(context) => programs.iter().try_for_each(|one| context.jobs.offer(one)),
            Session::Daemon(client, _) => client.require(workers, programs),
        }
    }

    fn close(&self) -> Result<()> {
        match self {
            Session::Here(context) => context.store.close(),
            Session::Daemon(..) => Ok(()),
        }
    }
}

impl Target {
    /// Runs `operation`, showing its progress on standard error: on the daemon that
    /// `--coordinator` names or that has the store, and otherwise here.
    pub fn call<O: Operation>(&self, workers: &WorkerArgs, operation: O) -> Result<O::Output> {
        self.call_with_devices(workers, &[], operation)
    }

    /// The same, with `programs` on offer if the operation runs here. A daemon's workers must have
    /// the very same ones.
    pub fn call_with_devices<O: Operation>(
        &self,
        workers: &WorkerArgs,
        programs: &[Program],
        operation: O,
    ) -> Result<O::Output> {
        operation.check()?;
        self.session(Store::open, workers, programs, Watch::Shown, |it| it.call(operation))
    }

    /// The same, with a store that no daemon has opened by `open`.
    pub fn call_with<O: Operation>(&self, open: Open, operation: O) -> Result<O::Output> {
        self.session(open, &WorkerArgs::default(), &[], Watch::Shown, |it| it.call(operation))
    }

    /// Holds the store or the daemon while `work` runs any number of operations.
    pub fn session<T>(
        &self,
        open: Open,
        workers: &WorkerArgs,
        programs: &[Program],
        watch: Watch,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut session = match self.link.coordinator.is_none().then(|| open(&self.store)) {
            None => Session::Daemon(self.client()?.into(), watch),
            Some(Err(in_use)) if in_use.kind == Kind::Conflict => {
                Session::Daemon(self.client().map_err(|_| in_use)?.into(), watch)
            }
            Some(store) => {
                let store = store?;
                LocalEndpoint::remove(&self.store);
                Session::Here(Context::embedded(store, workers, watch.progress())?)
            }
        };
        let output = session.provide(workers, programs).and_then(|()| work(&mut session));
        let closed = session.close();
        output.and_then(|output| closed.map(|()| output))
    }

    /// Connects to the daemon that `--coordinator` names, or that has the store.
    pub fn client(&self) -> Result<Client> {
        Client::connect(match self.link.coordinator {
            Some(_) => Route::Named(LinkArgs { store: self.store.clone(), ..self.link.clone() }),
            None => Route::Store(self.store.clone()),
        })
    }
}
