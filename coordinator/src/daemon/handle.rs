//! What the daemon's routes and services are given to work with.

use std::{future::ready, sync::Arc};

use axum::{Json, Router, extract::Request, middleware, routing::MethodRouter};
use chrono::Utc;
use tabiya_proto::v1::OperationRequest;
use tabiya_shared::text::excerpt;

use super::{
    Access, Caller,
    access::Authoriser,
    blocking,
    registry::{self, Entry},
    runs::{Runs, uploads},
};
use crate::{
    context::Context,
    daemon::flags::AllowArgs,
    error::Result,
    jobs::Hub,
    operations::{
        Operation, check_size,
        flags::Recipe,
        from_json,
        releases::RebuildRecipe,
        source::{Location, Source},
        to_json,
    },
    progress::Progress,
    store::Store,
};

/// A handle on a running daemon. Its methods block, so call them through [`blocking`].
#[derive(Clone)]
pub struct Daemon {
    pub store: Store,
    pub runs: Runs,
    pub(super) hub: Hub,
    pub(super) authoriser: Arc<Authoriser>,
    pub(super) allowed: Arc<AllowArgs>,
    pub(super) max_upload: u64,
    pub(super) recipes: Arc<[Recipe]>,
}

impl Daemon {
    /// A fresh context for work that is no run, and whose progress nobody sees.
    pub fn context(&self) -> Context {
        let progress = Progress::silent();
        Context { store: self.store.clone(), jobs: self.hub.jobs(None, progress.clone()), progress }
    }

    /// Does `work` on a thread that may block, and cancels it if the future is dropped, as it is
    /// when a client leaves.
    pub async fn run_cancellable<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        struct CancelOnDrop(Progress);
        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let context = self.context();
        let _guard = CancelOnDrop(context.progress.clone());
        blocking(move || work(&context)).await
    }

    /// Makes each of `routes` need `access`, and gives its handlers an `Extension<Caller>`.
    /// Guarded or not, every route is closed to other sites in the same browser.
    pub fn guard(&self, access: Access, routes: Router<Daemon>) -> Router {
        let authoriser = self.authoriser.clone();
        let admit = middleware::map_request(move |mut request: Request| {
            ready(authoriser.caller(&request, access).map(|caller| {
                request.extensions_mut().insert(caller);
                request
            }))
        });
        routes.route_layer(admit).with_state(self.clone())
    }

    /// Answers with what `work` finds, on a thread that may block.
    pub(super) async fn json<T: Send + 'static>(
        self,
        work: impl FnOnce(&Daemon) -> Result<T> + Send + 'static,
    ) -> Result<Json<T>> {
        blocking(move || work(&self)).await.map(Json)
    }

    /// A route of its own for `O`, open to those who may ask for `O` by name.
    pub(super) fn route<O: Operation>(&self, path: &str, handler: MethodRouter<Daemon>) -> Router {
        let entry = registry::find(O::NAME).expect("an operation with a route is in the registry");
        self.guard(entry.access, Router::new().route(path, handler))
    }

    /// Answers such a route. Making the operation may block, as reading a large body does.
    pub(super) async fn answer<O: Operation>(
        self,
        operation: impl FnOnce() -> Result<O> + Send + 'static,
    ) -> Result<Json<O::Output>> {
        self.run_cancellable(|context| {
            let operation = operation()?;
            operation.check()?;
            operation.run(context).map(Json)
        })
        .await
    }

    /// Answers a quick operation with its output, and any other with its run, as JSON.
    pub(super) async fn operate(
        &self,
        caller: Caller,
        asked: OperationRequest,
        as_run: bool,
    ) -> Result<String> {
        let daemon = self.clone();
        self.run_cancellable(move |context| {
            let (entry, input) = daemon.prepare(caller, &asked, as_run)?;
            let uploads = asked.uploads.into_values();
            if entry.name == RebuildRecipe::NAME {
                let RebuildRecipe { recipe } = from_json(input.as_bytes())?;
                to_json(&daemon.rebuild(&recipe, Utc::now())?)
            } else if entry.is_run {
                to_json(&daemon.runs.submit(entry.name, &input, uploads.collect())?)
            } else {
                let output = (entry.run)(input.as_bytes(), context);
                uploads.for_each(|id| uploads::remove(&daemon.store, &id));
                output
            }
        })
        .await
    }

    /// Checks the caller, the settings and the sources.
    fn prepare(
        &self,
        caller: Caller,
        asked: &OperationRequest,
        as_run: bool,
    ) -> Result<(&Entry, String)> {
        let entry = registry::find(&asked.name)?;
        caller.require(if asked.uploads.is_empty() { entry.access } else { Access::Admin })?;
        if entry.local_only && !caller.local {
            bail!(Denied, "local-only");
        }
        if entry.is_run != as_run {
            let method = if entry.is_run { "Submit" } else { "Call" };
            bail!(Invalid, "wrong-method", name = entry.name, method);
        }
        check_size(asked.json.as_bytes())?;
        let mut vet = |sources: &mut [Source]| {
            if asked.uploads.keys().any(|&place| place as usize >= sources.len()) {
                bail!(Invalid, "upload-for-no-source");
            }
            for (place, Source { name, location, .. }) in (0..).zip(sources) {
                *location = match asked.uploads.get(&place) {
                    Some(id) => Location::File(uploads::path(&self.store, id)?),
                    None if caller.local && *location != Location::Stdin => continue,
                    None => {
                        self.allowed.vet(location).map_err(|e| e.at(excerpt(name.as_bytes())))?
                    }
                };
            }
            Ok(())
        };
        Ok((entry, (entry.prepare)(asked.json.as_bytes(), &mut vet)?))
    }
}
