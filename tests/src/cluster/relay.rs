//! Stands between workers and a coordinator, and catches a result on its way. While the test
//! holds the result, its job is open and leased, so a fault lands in the stage that it is meant for.

use std::sync::{Arc, Mutex, mpsc as std_mpsc};

use futures_util::StreamExt;
use prost::Message;
use tabiya_proto::v1::{
    self, from_worker, job_result, outcome,
    work_client::WorkClient,
    work_server::{Work, WorkServer},
};
use tabiya_worker::link::{Link, LinkArgs};
use tokio::{runtime::Runtime, sync::mpsc};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};

use super::PATIENCE;
use crate::SECRET;

type Reply<T> = Result<Response<T>, Status>;
type Trap = (fn(&job_result::Kind) -> bool, std_mpsc::Sender<v1::Outcome>);

/// A `Work` service that passes everything on.
pub struct Relay {
    /// The URL for its workers.
    pub url: String,
    service: Service,
    runtime: Runtime,
}

#[derive(Clone)]
struct Service {
    coordinator: String,
    traps: Arc<Mutex<Vec<Trap>>>,
    searches: Arc<Mutex<Vec<v1::Outcome>>>,
}

impl Relay {
    /// Starts one in front of the coordinator at `address`.
    pub fn start(address: &str) -> Relay {
        let runtime = super::runtime();
        let service = Service {
            coordinator: format!("http://{address}"),
            traps: Arc::default(),
            searches: Arc::default(),
        };
        let incoming = runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()) });
        let incoming = incoming.unwrap().with_nodelay(Some(true));
        let url = format!("http://{}", incoming.local_addr().unwrap());
        runtime.spawn(
            Server::builder().serve_with_incoming(WorkServer::new(service.clone()), incoming),
        );
        Relay { url, service, runtime }
    }

    /// Sets a trap for the next result that is `wanted`. The function waits for that result,
    /// which never reaches the coordinator unless it is delivered.
    pub fn catch(
        &self,
        wanted: fn(&job_result::Kind) -> bool,
    ) -> impl FnOnce() -> v1::Outcome + use<> {
        let (sender, caught) = std_mpsc::channel();
        self.service.traps.lock().unwrap().push((wanted, sender));
        move || caught.recv_timeout(PATIENCE).expect("such a result comes")
    }

    /// The results of all searches that have come by.
    pub fn searches(&self) -> Vec<v1::Outcome> {
        self.service.searches.lock().unwrap().clone()
    }

    /// Sends a result on.
    pub fn deliver(&self, outcome: &v1::Outcome) {
        self.runtime.block_on(self.service.pass_on(outcome)).unwrap();
    }
}

impl Service {
    async fn upstream(&self) -> Result<WorkClient<Link>, Status> {
        let (coordinator, token) = (Some(self.coordinator.clone()), SECRET.parse().ok());
        LinkArgs { coordinator, token, ..LinkArgs::default() }.connect().await.map(WorkClient::new)
    }

    fn traps(&self, outcome: &v1::Outcome) -> bool {
        let Some(outcome::Kind::Result(v1::JobResult { kind: Some(kind) })) = &outcome.kind else {
            return false;
        };
        if matches!(kind, job_result::Kind::Search(_)) {
            self.searches.lock().unwrap().push(outcome.clone());
        }
        let mut traps = self.traps.lock().unwrap();
        let sprung = traps.iter().position(|(wanted, _)| wanted(kind)).map(|at| traps.remove(at));
        sprung.is_some_and(|(_, test)| test.send(outcome.clone()).is_ok())
    }

    async fn pass_on(&self, outcome: &v1::Outcome) -> Reply<v1::Delivered> {
        let chunk = |plain: &[u8]| v1::Chunk {
            zstd: zstd::encode_all(plain, 1).unwrap().into(),
            last: plain.is_empty(),
        };
        let bytes = outcome.encode_to_vec();
        let chunks: Vec<_> = bytes.chunks(1 << 20).map(chunk).chain([chunk(&[])]).collect();
        self.upstream().await?.deliver(tokio_stream::iter(chunks)).await
    }
}

#[tonic::async_trait]
impl Work for Service {
    type JoinStream = Streaming<v1::ToWorker>;
    type FetchStream = Streaming<v1::Chunk>;

    async fn join(&self, request: Request<Streaming<v1::FromWorker>>) -> Reply<Self::JoinStream> {
        let (service, mut messages) = (self.clone(), request.into_inner());
        let (sender, passed) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(Ok(message)) = messages.next().await {
                if !matches!(&message.kind, Some(from_worker::Kind::Outcome(o)) if service.traps(o))
                {
                    sender.send(message).ok();
                }
            }
        });
        self.upstream().await?.join(UnboundedReceiverStream::new(passed)).await
    }

    async fn fetch(&self, request: Request<v1::FetchRequest>) -> Reply<Self::FetchStream> {
        self.upstream().await?.fetch(request.into_inner()).await
    }

    async fn deliver(&self, request: Request<Streaming<v1::Chunk>>) -> Reply<v1::Delivered> {
        let (mut chunks, mut bytes, mut whole) = (request.into_inner(), Vec::new(), false);
        while !whole {
            let chunk = chunks.message().await?.ok_or_else(|| Status::unavailable("cut"))?;
            bytes.extend(zstd::decode_all(&chunk.zstd[..])?);
            whole = chunk.last;
        }
        let outcome = v1::Outcome::decode(&bytes[..]).unwrap();
        if self.traps(&outcome) {
            Ok(Response::new(v1::Delivered {}))
        } else {
            self.pass_on(&outcome).await
        }
    }
}
