//! A daemon, as the command line sees it.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use tabiya_proto::v1::{self, runs_client::RunsClient};
use tabiya_shared::message;
use tabiya_worker::{
    link::{self, Credential, Link, LinkArgs},
    transfer::{Incoming, MAX_MESSAGE},
};
use tokio::runtime::Runtime;
use tonic::Response;

use crate::{
    daemon::{
        self, MAX_REQUEST,
        endpoint::{self, LocalEndpoint},
        registry,
        runs::Run,
    },
    error::{Error, Result},
    operations::{Operation, from_json, to_json},
    progress::Progress,
};

/// How to find the daemon, again if need be.
pub(super) enum Route {
    Named(LinkArgs),
    Store(PathBuf),
}

/// Whether an operation's progress goes to standard error.
#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    Shown,
    Silent,
}

impl Watch {
    pub(super) fn progress(self) -> Progress {
        if self == Watch::Shown { Progress::on_stderr() } else { Progress::silent() }
    }
}

/// A connection to a daemon. Its methods block.
pub struct Client {
    pub(super) route: Route,
    pub runs: RunsClient<Link>,
    runtime: Option<Runtime>,
}

impl Route {
    pub(super) async fn connect(&self) -> Result<RunsClient<Link>> {
        let link = match self {
            Route::Named(args) => args.connect().await?,
            Route::Store(folder) => {
                let none = || error!(Unavailable, "no-daemon", folder = folder.display());
                let LocalEndpoint { address, credential } =
                    LocalEndpoint::read(folder).ok_or_else(none)?;
                let args = LinkArgs { coordinator: Some(address), ..LinkArgs::default() };
                let credential = Credential::new(endpoint::HEADER, &credential)?;
                args.connect_as(credential).await.map_err(|_| none())?
            }
        };
        Ok(RunsClient::new(link).max_decoding_message_size(MAX_MESSAGE))
    }
}

pub(super) fn failure(status: tonic::Status) -> Error {
    link::explain(status).into()
}

impl Client {
    pub(super) fn connect(route: Route) -> Result<Client> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(daemon::no_runtime)?;
        Ok(Client { runs: runtime.block_on(route.connect())?, route, runtime: Some(runtime) })
    }

    pub(super) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it is there until the drop").block_on(future)
    }

    /// Waits for the answer to a request made of `runs`.
    pub fn ask<T: DeserializeOwned>(
        &self,
        request: impl Future<Output = Result<Response<v1::Json>, tonic::Status>>,
    ) -> Result<T> {
        from_json(self.block_on(request).map_err(failure)?.get_ref().json.as_bytes())
    }

    /// Uploads what the daemon cannot read, has it do `operation`, and follows it to its end.
    pub(super) fn call<O: Operation>(
        &mut self,
        watch: Watch,
        mut operation: O,
    ) -> Result<O::Output> {
        let (is_run, progress) = (registry::find(O::NAME)?.is_run, watch.progress());
        let (name, json) = (O::NAME.to_owned(), to_json(&operation)?);
        if json.len() > MAX_REQUEST {
            let limit = MAX_REQUEST >> 20;
            bail!(Limit, "request-too-large", limit);
        }

        let uploads = self.upload(operation.sources(), &progress)?;
        let request = v1::OperationRequest { name, json, uploads };
        if !is_run {
            return self.ask(self.runs.clone().call(request));
        }
        let Run { id, .. } = self.ask(self.runs.clone().submit(request))?;
        progress.note(message!("run-goes-on", id));
        drop(progress);
        self.fetch(id, watch)
    }

    /// The output of a run that is done.
    pub(super) fn output<T: DeserializeOwned>(&self, id: u64) -> Result<T> {
        let download = async {
            let chunks = self.runs.clone().output(v1::RunRequest { id }).await?.into_inner();
            Incoming::new(chunks, u64::MAX).collect().await
        };
        from_json(&self.block_on(download).map_err(failure)?)
    }
}

impl Drop for Client {
    /// Does not wait for a thread that is still reading standard input.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
