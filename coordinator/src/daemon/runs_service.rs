//! Operations, runs and status over gRPC.

use std::{io::Cursor, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use serde::Serialize;
use tabiya_proto::v1::{self, runs_server};
use tabiya_shared::message::in_words;
use tabiya_worker::transfer::{self, Incoming};
use tonic::{Request, Response, Status, Streaming};

use super::{Access, Caller, Daemon, blocking, runs::uploads};
use crate::{error, operations::to_json};

/// How often a follower hears of its run.
const FOLLOW_EVERY: Duration = Duration::from_millis(200);

type Reply<T> = Result<Response<T>, Status>;

impl Daemon {
    async fn reply<T: Serialize>(
        &self,
        work: impl FnOnce(Daemon) -> error::Result<T> + Send + 'static,
    ) -> Reply<v1::Json> {
        let daemon = self.clone();
        Ok(Response::new(worded(&blocking(move || to_json(&work(daemon)?)).await?)))
    }
}

fn worded(json: &str) -> v1::Json {
    v1::Json { json: String::from_utf8_lossy(&in_words(json.as_bytes())).into() }
}

fn caller<T>(request: &Request<T>) -> Result<Caller, Status> {
    request.extensions().get().copied().ok_or_else(|| Status::unauthenticated("unknown caller"))
}

#[tonic::async_trait]
impl runs_server::Runs for Daemon {
    type FollowStream = BoxStream<'static, Result<v1::Json, Status>>;
    type OutputStream = BoxStream<'static, Result<v1::Chunk, Status>>;

    async fn call(&self, request: Request<v1::OperationRequest>) -> Reply<v1::Json> {
        let json = self.operate(caller(&request)?, request.into_inner(), false).await?;
        Ok(Response::new(worded(&json)))
    }

    async fn upload(&self, request: Request<Streaming<v1::Chunk>>) -> Reply<v1::Uploaded> {
        caller(&request)?.require(Access::Admin)?;
        let incoming = Incoming::new(request.into_inner(), self.max_upload);
        let pieces = stream::try_unfold(incoming, |mut incoming| async move {
            Ok(incoming.next().await?.map(|piece| (piece, incoming)))
        });
        Ok(Response::new(v1::Uploaded { id: uploads::spool(&self.store, pieces).await? }))
    }

    async fn submit(&self, request: Request<v1::OperationRequest>) -> Reply<v1::Json> {
        let json = self.operate(caller(&request)?, request.into_inner(), true).await?;
        Ok(Response::new(worded(&json)))
    }

    async fn list(&self, _: Request<v1::ListRequest>) -> Reply<v1::Json> {
        self.reply(|daemon| daemon.runs.list()).await
    }

    async fn show(&self, request: Request<v1::RunRequest>) -> Reply<v1::Json> {
        self.reply(move |daemon| daemon.runs.show(request.get_ref().id)).await
    }

    async fn follow(&self, request: Request<v1::RunRequest>) -> Reply<Self::FollowStream> {
        let (runs, id) = (self.runs.clone(), request.get_ref().id);
        // The state is the last JSON sent, and nothing once the run has ended.
        let changes = stream::try_unfold(Some(String::new()), move |last| {
            let runs = runs.clone();
            async move {
                let Some(last) = last else { return Ok(None) };
                loop {
                    let runs = runs.clone();
                    let run = blocking(move || runs.wait_for(id, FOLLOW_EVERY)).await?;
                    let json = to_json(&run)?;
                    if json != last {
                        let next = (!run.state.is_finished()).then(|| json.clone());
                        return Ok(Some((worded(&json), next)));
                    }
                }
            }
        });
        Ok(Response::new(changes.boxed()))
    }

    async fn output(&self, request: Request<v1::RunRequest>) -> Reply<Self::OutputStream> {
        let runs = self.runs.clone();
        let output = blocking(move || runs.output(request.get_ref().id)).await?;
        Ok(Response::new(
            transfer::send(move || Cursor::new(in_words(&output).into_owned())).0.map(Ok).boxed(),
        ))
    }

    async fn cancel(&self, request: Request<v1::RunRequest>) -> Reply<v1::Json> {
        caller(&request)?.require(Access::Admin)?;
        self.reply(move |daemon| daemon.runs.cancel(request.get_ref().id)).await
    }

    async fn retry(&self, request: Request<v1::RunRequest>) -> Reply<v1::Json> {
        caller(&request)?.require(Access::Admin)?;
        self.reply(move |daemon| daemon.runs.retry(request.get_ref().id)).await
    }

    async fn status(&self, _: Request<v1::StatusRequest>) -> Reply<v1::Json> {
        self.reply(|daemon| daemon.hub.status()).await
    }
}
