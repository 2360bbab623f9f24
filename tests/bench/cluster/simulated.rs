//! Workers that speak the real protocol, and sleep where a real one would search.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use shakmaty::Position;
use tabiya_proto::{
    PROTOCOL,
    v1::{self, from_worker, outcome, to_worker, work_client::WorkClient},
};
use tabiya_shared::{packed_move::PackedMove, position::parse_fen};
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

/// The name under which every worker offers its engine as a device too.
pub const DEVICE: &str = "simulated";

pub struct Fleet {
    shared: Arc<Shared>,
    _runtime: Runtime,
}

struct Shared {
    answer: Box<Answer>,
    /// How long each job that ran to its end was due to take.
    worked: Mutex<Vec<Duration>>,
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
            let client = WorkClient::new(runtime.block_on(coordinator.link()));
            runtime.spawn(work(client, hello.clone(), shared.clone()));
        }
        coordinator.wait_for_workers(workers as usize);
        Fleet { shared, _runtime: runtime }
    }

    /// The time of each job that was done.
    pub fn worked(&self) -> Vec<Duration> {
        self.shared.worked.lock().unwrap().clone()
    }
}

/// A result that a search could have, with every move scored as level.
pub fn any_answer(assignment: &v1::Assignment) -> v1::JobResult {
    let Some(v1::Job { kind: Some(v1::job::Kind::Search(search)) }) = &assignment.job else {
        panic!("only searches are simulated");
    };
    let legal = parse_fen(&search.epd).unwrap().legal_moves().into_iter();
    let moves = legal.map(|m| u32::from(PackedMove::from(m).0));
    let allowed = moves.filter(|m| search.only.is_empty() || search.only.contains(m));
    let line =
        |m| v1::EngineLine { score: Some(v1::engine_line::Score::Centipawns(0)), moves: vec![m] };
    let lines = allowed.take(search.lines as usize).map(line).collect();
    let Some(v1::search_job::Effort::Nodes(nodes)) = search.effort else {
        panic!("only searches by nodes are simulated");
    };
    let result = v1::SearchResult { depth: 1, nodes, lines };
    v1::JobResult { kind: Some(v1::job_result::Kind::Search(result)) }
}

async fn work(
    mut client: WorkClient<tabiya_worker::link::Link>,
    hello: v1::Hello,
    shared: Arc<Shared>,
) {
    let (up, messages) = mpsc::unbounded_channel();
    let send = move |kind| drop(up.send(v1::FromWorker { kind: Some(kind) }));
    let (slots, prefetch) = (Arc::new(Semaphore::new(hello.slots as usize)), hello.slots);
    let devices = vec![v1::OfferedDevice { name: DEVICE.into(), engine: hello.engine.clone() }];
    let engine = hello.engine.clone();
    send(from_worker::Kind::Hello(hello));
    send(from_worker::Kind::Offer(v1::Offer { devices, timeout_millis: 0 }));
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
                    let (takes, result) = (shared.answer)(&job);
                    if !takes.is_zero() {
                        time::sleep(takes).await;
                    }
                    shared.worked.lock().unwrap().push(takes);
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
            Some(to_worker::Kind::Look(v1::Look { id, .. })) => {
                let found = v1::Found { id, engine: engine.clone(), failure: String::new() };
                send(from_worker::Kind::Found(found));
            }
            Some(_) => {}
            None => return,
        }
    }
}
