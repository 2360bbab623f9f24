//! Workers that speak the real protocol, and sleep where a real one would search.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tabiya_proto::{
    PROTOCOL,
    v1::{self, from_worker, outcome, to_worker, work_client::WorkClient},
};
use tabiya_tests::cluster::{Coordinator, runtime};
use tokio::{
    runtime::Runtime,
    sync::{Semaphore, mpsc},
    task::JoinHandle,
    time,
};
use tokio_stream::wrappers::UnboundedReceiverStream;

/// How long a job is to take, and its result.
pub type Answer = dyn Fn(&v1::Assignment) -> (Duration, v1::JobResult) + Send + Sync;

pub struct Fleet {
    shared: Arc<Shared>,
    _runtime: Runtime,
}

struct Shared {
    answer: Box<Answer>,
    /// When each job that ran to its end began, and how long it was due to take.
    worked: Mutex<Vec<(Instant, Duration)>>,
}

impl Fleet {
    /// Returns once all have joined.
    pub fn join(
        coordinator: &Coordinator,
        (workers, slots): (u32, u32),
        engine: v1::Engine,
        answer: Box<Answer>,
    ) -> Fleet {
        let (runtime, shared) = (runtime(), Arc::new(Shared { answer, worked: Mutex::default() }));
        let version = env!("CARGO_PKG_VERSION").into();
        let hello = v1::Hello {
            protocol: PROTOCOL,
            version,
            slots,
            engine: Some(engine),
            ..Default::default()
        };
        for _ in 0..workers {
            let client = runtime.block_on(WorkClient::connect(coordinator.grpc.clone())).unwrap();
            runtime.spawn(work(client, hello.clone(), shared.clone()));
        }
        coordinator.wait_for_workers(workers as usize);
        Fleet { shared, _runtime: runtime }
    }

    /// The jobs done, in the order in which they began.
    pub fn worked(&self) -> Vec<(Instant, Duration)> {
        let mut worked = self.shared.worked.lock().unwrap().clone();
        worked.sort();
        worked
    }
}

async fn work(
    mut client: WorkClient<tonic::transport::Channel>,
    hello: v1::Hello,
    shared: Arc<Shared>,
) {
    let (up, messages) = mpsc::unbounded_channel();
    let send = move |kind| drop(up.send(v1::FromWorker { kind: Some(kind) }));
    let (slots, prefetch) = (Arc::new(Semaphore::new(hello.slots as usize)), hello.slots);
    send(from_worker::Kind::Hello(hello));
    let mut down = client.join(UnboundedReceiverStream::new(messages)).await.unwrap().into_inner();
    let mut jobs: HashMap<String, JoinHandle<()>> = HashMap::new();
    let mut heartbeat = time::interval(Duration::from_secs(2));
    loop {
        let order = tokio::select! {
            order = down.message() => order.ok().flatten().and_then(|order| order.kind),
            _ = heartbeat.tick() => {
                jobs.retain(|_, task| !task.is_finished());
                let jobs = jobs.keys().cloned().collect();
                send(from_worker::Kind::Heartbeat(v1::Heartbeat { jobs, prefetch, sent_micros: 0 }));
                continue;
            }
        };
        match order {
            Some(to_worker::Kind::Assignment(job)) => {
                let (id, send, slots, shared) =
                    (job.id.clone(), send.clone(), slots.clone(), shared.clone());
                let task = tokio::spawn(async move {
                    let _slot = slots.acquire().await;
                    let (began, (takes, result)) = (Instant::now(), (shared.answer)(&job));
                    if !takes.is_zero() {
                        time::sleep(takes).await;
                    }
                    shared.worked.lock().unwrap().push((began, takes));
                    let (micros, kind) =
                        (takes.as_micros() as u64, Some(outcome::Kind::Result(result)));
                    send(from_worker::Kind::Outcome(v1::Outcome {
                        worker: 0,
                        id: job.id,
                        micros,
                        kind,
                    }));
                });
                jobs.insert(id, task);
            }
            Some(to_worker::Kind::Withdraw(id)) => {
                jobs.remove(&id).iter().for_each(JoinHandle::abort)
            }
            Some(_) => {}
            None => return,
        }
    }
}
