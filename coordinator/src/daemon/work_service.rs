//! The gRPC door for workers on other machines.

use std::{collections::HashMap, net::SocketAddr, sync::Arc, time::Duration};

use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use prost::Message as _;
use tabiya_proto::{
    JobId, PROTOCOL,
    v1::{self, from_worker, outcome, to_worker, work_server},
};
use tabiya_shared::{message, message::Message, text::excerpt};
use tabiya_worker::{
    slots::{MAX_SLOTS, Outcome},
    transfer::{self, MAX_INLINE},
};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::{StreamExt, wrappers::UnboundedReceiverStream};
use tonic::{Request, Response, Status, Streaming};

use super::blocking;
use crate::jobs::{
    Hold, Hub,
    dispatcher::{Answer, Order, Posted, Worker, WorkerId},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The looks that one worker has yet to answer, by their ids.
type Looks = Mutex<HashMap<u64, Answer>>;

#[derive(Clone)]
pub struct WorkService {
    pub hub: Hub,
    pub lease: Duration,
}

#[tonic::async_trait]
impl work_server::Work for WorkService {
    type JoinStream = BoxStream<'static, Result<v1::ToWorker, Status>>;
    type FetchStream = BoxStream<'static, Result<v1::Chunk, Status>>;

    async fn join(
        &self,
        request: Request<Streaming<v1::FromWorker>>,
    ) -> Result<Response<Self::JoinStream>, Status> {
        let address = request
            .extensions()
            .get::<SocketAddr>()
            .map_or("unknown".into(), |peer| peer.to_string());
        let mut messages = request.into_inner();
        let Some(from_worker::Kind::Hello(hello)) = messages.message().await?.and_then(|m| m.kind)
        else {
            return Err(Status::invalid_argument("a session must begin with Hello"));
        };
        let name = if hello.name.is_empty() { address } else { excerpt(hello.name.as_bytes()) };
        let engine = self.admit(&hello).await.inspect_err(|status| {
            tracing::warn!(name, reason = status.message(), "worker refused");
        })?;

        let id = WorkerId(fastrand::u64(1..));
        let (sender, orders) = mpsc::unbounded_channel();
        let lease_millis = self.lease.as_millis() as u64;
        sender.send(to_worker::Kind::Welcome(v1::Welcome { worker: id.0, lease_millis })).ok();
        // Only the dispatcher keeps the session open: it ends when that drops the worker.
        let (alive, given_up) = oneshot::channel::<()>();
        let looks = Arc::<Looks>::default();
        let asked = looks.clone();
        let worker = Worker::new(name, hello.slots as usize, engine.is_some(), move |order| {
            let _held = (&alive, &engine);
            sender.send(to_message(order, &asked)).ok();
        });
        let jobs = job_ids(&hello.jobs)?;
        self.hub.table().tell(move |dispatcher| dispatcher.join(id, worker, jobs));

        let service = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = given_up => {}
                end = service.listen(id, messages, &looks) => {
                    service.hub.table().tell(move |dispatcher| dispatcher.part(id, end.is_ok()));
                }
            }
        });
        let orders = UnboundedReceiverStream::new(orders);
        Ok(Response::new(Box::pin(orders.map(|kind| Ok(v1::ToWorker { kind: Some(kind) })))))
    }

    async fn fetch(
        &self,
        request: Request<v1::FetchRequest>,
    ) -> Result<Response<Self::FetchStream>, Status> {
        let job = self.hub.table().job(request.get_ref().id.parse()?);
        let job = job.ok_or_else(|| Status::not_found("the job is no longer open"))?;
        Ok(Response::new(Box::pin(transfer::send_message(job).map(Ok))))
    }

    async fn deliver(
        &self,
        request: Request<Streaming<v1::Chunk>>,
    ) -> Result<Response<v1::Delivered>, Status> {
        let outcome: v1::Outcome = transfer::receive_message(request.into_inner()).await?;
        self.take(WorkerId(outcome.worker.max(1)), outcome).await?;
        Ok(Response::new(v1::Delivered {}))
    }
}

impl WorkService {
    async fn admit(&self, hello: &v1::Hello) -> Result<Option<Hold>, Status> {
        if (hello.protocol, &hello.version[..]) != (PROTOCOL, VERSION) {
            let refusal = error!(
                Job,
                "worker-other-release",
                version = excerpt(hello.version.as_bytes()),
                protocol = hello.protocol,
                own_version = VERSION,
                own_protocol = PROTOCOL
            );
            return Err(refusal.into());
        }
        if !(1..=MAX_SLOTS).contains(&(hello.slots as usize)) {
            return Err(Status::invalid_argument(format!("a worker has 1 to {MAX_SLOTS} slots")));
        }
        let Some(engine) = hello.engine.clone().map(tidy_engine) else { return Ok(None) };
        let hub = self.hub.clone();
        Ok(Some(blocking(move || hub.engines().admit(engine)).await?))
    }

    /// Returns when the worker leaves, and fails when it is lost.
    async fn listen(
        &self,
        worker: WorkerId,
        mut messages: Streaming<v1::FromWorker>,
        looks: &Looks,
    ) -> Result<(), Status> {
        loop {
            match messages.message().await?.and_then(|message| message.kind) {
                Some(from_worker::Kind::Outcome(outcome)) => self.take(worker, outcome).await?,
                Some(from_worker::Kind::Heartbeat(beat)) => {
                    let (jobs, prefetch) = (job_ids(&beat.jobs)?, beat.prefetch as usize);
                    self.hub
                        .table()
                        .tell(move |to| to.hear(worker, &jobs, prefetch, beat.sent_micros));
                }
                Some(from_worker::Kind::Offer(offer)) => {
                    self.hub.table().offered(worker, tidy(offer));
                }
                Some(from_worker::Kind::Found(v1::Found { id, engine, failure })) => {
                    if let Some(answer) = looks.lock().remove(&id) {
                        answer(
                            engine
                                .map(tidy_engine)
                                .ok_or_else(|| Message::Text(one_line(&failure))),
                        );
                    }
                }
                Some(from_worker::Kind::Leaving(_)) => return Ok(()),
                Some(from_worker::Kind::Hello(_)) | None => return Err(Status::aborted("lost")),
            }
        }
    }

    async fn take(&self, worker: WorkerId, outcome: v1::Outcome) -> Result<(), Status> {
        let result = match outcome.kind {
            Some(outcome::Kind::Result(result)) => Ok(result),
            Some(outcome::Kind::Failure(reason)) => Err(Message::Text(one_line(&reason))),
            None => Err(message!("outcome-empty")),
        };
        let (job, took) = (outcome.id.parse()?, Duration::from_micros(outcome.micros));
        let table = self.hub.table().clone();
        let deliver = move || {
            table.deliver(worker, Outcome { job, result, took });
            Ok(())
        };
        Ok(blocking(deliver).await?)
    }
}

fn to_message(order: Order, looks: &Looks) -> to_worker::Kind {
    match order {
        Order::Look(device, answer) => {
            let id = fastrand::u64(..);
            looks.lock().insert(id, answer);
            to_worker::Kind::Look(v1::Look { id, device })
        }
        Order::Echo(sent) => to_worker::Kind::Echo(sent),
        Order::Withdraw(id) => to_worker::Kind::Withdraw(id.to_string()),
        Order::Run(Posted { id, run, job }) => to_worker::Kind::Assignment(v1::Assignment {
            id: id.to_string(),
            run: run.unwrap_or(0),
            job: Some(job.outline()).filter(|outline| outline.encoded_len() <= MAX_INLINE),
        }),
    }
}

fn job_ids(ids: &[String]) -> Result<Vec<JobId>, Status> {
    ids.iter().map(|id| id.parse()).collect()
}

fn tidy(mut offer: v1::Offer) -> v1::Offer {
    for device in &mut offer.devices {
        device.name = one_line(&device.name);
        device.engine = device.engine.take().map(tidy_engine);
    }
    offer
}

fn tidy_engine(engine: v1::Engine) -> v1::Engine {
    v1::Engine { name: one_line(&engine.name), ..engine }
}

/// A worker's words, fit for a log and a terminal.
fn one_line(text: &str) -> String {
    text.chars().take(1000).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
