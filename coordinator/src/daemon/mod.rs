//! The coordinator as a daemon.

mod access;
mod allowed;
mod blocking;
pub mod endpoint;
pub mod explorer;
mod flags;
mod grpc;
mod handle;
mod http;
mod listen;
mod metrics;
pub mod registry;
mod releases;
pub mod runs;
mod runs_service;
mod scheduler;
mod settings;
mod status_codes;
pub mod web;
mod work_service;

use std::{path::Path, pin::Pin, sync::Arc, time::Duration};

pub use access::{Access, Caller};
pub use blocking::{blocking, no_runtime};
use chrono::Utc;
pub use flags::{PageArgs, ServeArgs};
pub use handle::Daemon;
use serde::Serialize;
use tabiya_shared::message::Message;
use tabiya_worker::{signals, slots};
use tokio::runtime::Runtime;

use self::{
    access::Authoriser,
    endpoint::LocalEndpoint,
    listen::{Connections, Site},
    runs::Runs,
};
use crate::{
    error::{Error, Result},
    jobs::{Hub, Policy},
    operations::flags::Recipe,
    store::Store,
};

/// The largest operation, in bytes of JSON.
pub const MAX_REQUEST: usize = 64 << 20;
const TICK: Duration = Duration::from_millis(250);

#[derive(Clone, Serialize)]
pub struct Addresses {
    /// The URL for `--coordinator`.
    pub grpc: String,
    pub http: String,
    /// The URL for a browser. It holds the admin secret, unless a token was set in its place.
    pub page: String,
}

/// A daemon that is answering. Dropping it stops it, and leaves its runs for the next one.
pub struct Server {
    pub daemon: Daemon,
    pub addresses: Addresses,
    stop: Pin<Box<dyn Future<Output = ()> + Send>>,
    runtime: Option<Runtime>,
}

impl Server {
    /// Opens the store in `folder`, resumes its unfinished runs, and starts to answer.
    pub fn start(folder: &Path, args: &ServeArgs, recipes: Vec<Recipe>) -> Result<Server> {
        args.page.check()?;
        let authoriser = Arc::new(Authoriser::new(args)?);
        let (tls, allowed) = (args.tls()?, args.allowed.resolved()?);
        if args.workers.engine.engine.is_some() {
            args.workers.engine.locate().map_err(Error::invalid)?;
        }
        let store = Store::open(folder)?;
        let runtime = Runtime::new().map_err(no_runtime)?;
        let entered = runtime.enter();
        let (grpc, grpc_url) =
            listen::bind(args.listen, Message::setting("listen"), tls.is_some())?;
        let (http, http_url) =
            listen::bind(args.http, Message::setting(args.http_setting), tls.is_some())?;
        let (local, local_url) =
            listen::bind(([127, 0, 0, 1], 0).into(), Message::setting("listen"), false)?;
        let stop = Box::pin(signals::termination().map_err(no_runtime)?);

        let policy = Policy { lease: args.lease, max_tries: args.max_tries };
        let queues = [args.queue(&store, "data")?, args.queue(&store, "searches")?];
        let hub = Hub::start(&store, &args.workers, policy, queues)?;
        // Before any run is resumed, since one may be from an older version of its recipe.
        for recipe in &recipes {
            recipe.adopt(&store, recipe.rebuild(Utc::now()).ok().as_ref())?;
        }
        let daemon = Daemon {
            recipes: recipes.into(),
            runs: Runs::resume(&store, &hub)?,
            store,
            hub,
            authoriser: authoriser.clone(),
            allowed: Arc::new(allowed),
            max_upload: args.max_upload.as_u64(),
        };

        let mut programs = args.devices.device.clone();
        if args.workers.workers != Some(0) {
            let of_recipes = daemon.recipes.iter().flat_map(Recipe::programs);
            programs.extend(of_recipes.filter(|program| !program.is_only_a_name()));
        }
        let jobs = daemon.context().jobs;
        programs.iter().try_for_each(|program| jobs.offer(program))?;
        let routes = http::routes(&daemon, &args.page);
        daemon.begin_schedules()?;
        let services = grpc::routes(&daemon, args.lease);
        crate::operations::edit::note_page(&daemon.store, &http_url)?;
        authoriser.publish(folder, local_url, &grpc_url)?;
        let shared = Connections::new(args.workers.workers.unwrap_or_else(slots::all_cores));
        tokio::spawn(Site::grpc(services.clone(), None).accept(local, shared.clone()));
        tokio::spawn(Site::grpc(services, tls.clone()).accept(grpc, shared.clone()));
        tokio::spawn(Site::http(routes, tls).accept(http, shared));
        tokio::spawn(at_each_tick(daemon.clone(), |daemon| daemon.runs.catch_up()));
        tokio::spawn(at_each_tick(daemon.clone(), Daemon::keep_schedules));
        drop(entered);
        let page = match args.admin_token {
            Some(_) => format!("{http_url}/"),
            None => format!("{http_url}/#token={}", authoriser.secret),
        };
        let addresses = Addresses { grpc: grpc_url, http: http_url, page };
        tracing::info!(grpc = addresses.grpc, http = addresses.http, "listening");
        Ok(Server { daemon, addresses, stop, runtime: Some(runtime) })
    }

    /// Answers until SIGTERM or Ctrl-C.
    pub fn wait(mut self) {
        if let Some(runtime) = &self.runtime {
            runtime.block_on(&mut self.stop);
        }
    }
}

async fn at_each_tick(daemon: Daemon, work: fn(&Daemon)) {
    loop {
        let daemon = daemon.clone();
        tokio::task::spawn_blocking(move || work(&daemon)).await.ok();
        tokio::time::sleep(TICK).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        tracing::info!("stopping");
        LocalEndpoint::remove(self.daemon.store.folder());
        self.daemon.runs.stop();
        self.daemon.hub.stop();
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(Duration::from_secs(2));
        }
        if let Err(error) = self.daemon.store.close() {
            tracing::error!(%error, "cannot close the store");
        }
    }
}
