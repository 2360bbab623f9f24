//! The one thread that decides which worker has which job.
//!
//! Its changes go to Redis together, when it next asks for the leases that have expired.

mod lane;
mod table;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    fmt,
    sync::{Arc, atomic::Ordering, mpsc::Receiver},
    time::{Duration, Instant},
};

use tabiya_proto::{JobId, Needs, v1::Job};
use tabiya_shared::message::Message;
pub use table::{Delivery, JobTable, Waiter};
pub use worker::{Answer, Order, Worker};

use self::lane::Lane;
use super::{
    Policy,
    queue::Queue,
    status::{QueueStatus, Status, Totals},
};

/// The lane of jobs that need no engine. They come first, as their stages are short.
const DATA: usize = 0;
/// The lane of searches and games.
const ENGINES: usize = 1;

/// Names a worker for as long as one connection of its lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkerId(pub u64);

impl WorkerId {
    /// The workers inside the coordinator, which cannot be lost.
    pub const EMBEDDED: WorkerId = WorkerId(0);
}

impl fmt::Display for WorkerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A job and the run that first asked for it.
#[derive(Clone)]
pub struct Posted {
    pub id: JobId,
    pub run: Option<u64>,
    pub job: Arc<Job>,
}

/// Something for the dispatcher to do on its thread.
pub type Event = Box<dyn FnOnce(&mut Dispatcher) + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum JobState {
    /// Behind its run's share of the queue.
    Backlog,
    Queued,
    Held(WorkerId),
    /// Taken from its worker, or leased to one that cannot do it, and first in line for another.
    Reclaimed,
}

struct Tracked {
    posted: Posted,
    needs: Needs,
    lane: usize,
    state: JobState,
    failures: Vec<(WorkerId, Message)>,
    losses: usize,
}

pub struct Dispatcher {
    table: Arc<JobTable>,
    policy: Policy,
    jobs: HashMap<JobId, Tracked>,
    lanes: [Lane; 2],
    pub(super) workers: BTreeMap<WorkerId, Worker>,
    totals: Totals,
    /// The jobs done so far, at each tick of the last minute.
    history: VecDeque<(Instant, u64)>,
}

impl Dispatcher {
    pub fn new(table: Arc<JobTable>, policy: Policy, queues: [Box<dyn Queue>; 2]) -> Dispatcher {
        Dispatcher {
            table,
            policy,
            jobs: HashMap::new(),
            lanes: queues.map(|queue| Lane { queue, ..Lane::default() }),
            workers: BTreeMap::new(),
            totals: Totals::default(),
            history: VecDeque::from([(Instant::now(), 0)]),
        }
    }

    pub fn run(mut self, events: Receiver<Event>) {
        let tick = (self.policy.lease / 8).min(Duration::from_millis(500));
        let (mut next_tick, mut lane_to_ask) = (Instant::now(), DATA);
        loop {
            let first = events.recv_timeout(next_tick.saturating_duration_since(Instant::now()));
            for event in first.into_iter().chain(events.try_iter().take(100_000)) {
                event(&mut self);
            }
            if !self.table.is_open.load(Ordering::Relaxed) {
                return;
            }
            let ticked = Instant::now() >= next_tick;
            if ticked {
                next_tick = Instant::now() + tick;
                self.history.retain(|(then, _)| then.elapsed().as_secs() < 60);
                self.history.push_back((Instant::now(), self.totals.done));
                self.drop_silent_workers();
                // No job is handed out while a queue is asked, so the lanes take turns.
                lane_to_ask = (lane_to_ask + 1) % self.lanes.len();
            }
            for lane in [DATA, ENGINES] {
                if let Err(error) = self.serve(lane, ticked && lane == lane_to_ask) {
                    self.lanes[lane].in_step = false;
                    if self.lanes[lane].error.replace(error.message.clone()).is_none() {
                        tracing::warn!(%error, "the queue is down");
                    }
                }
            }
        }
    }

    fn post(&mut self, posted: Posted) {
        let (id, needs) = (posted.id, posted.job.needs());
        let lane = if needs == Needs::Nothing { DATA } else { ENGINES };
        self.close(id, None);
        self.lanes[lane].shares.entry(posted.run).or_default().backlog.push_back(id);
        let (state, failures) = (JobState::Backlog, Vec::new());
        self.jobs.insert(id, Tracked { posted, needs, lane, state, failures, losses: 0 });
    }

    /// `run` is the one that waited first, whose ticket may have withdrawn the job by now.
    fn finish(&mut self, worker: WorkerId, job: JobId, run: Option<u64>, took: Duration) {
        tracing::debug!(run, %job, %worker, seconds = took.as_secs_f64(), "job done");
        self.totals.done += 1;
        self.totals.busy_seconds += took.as_secs_f64();
        self.workers.entry(worker).and_modify(|worker| worker.done += 1);
        self.close(job, Some(worker));
    }

    /// Puts a job in another state, and keeps every count and list in step. Gives its last holder.
    fn relocate(&mut self, id: JobId, to: JobState) -> Option<WorkerId> {
        let tracked = self.jobs.get_mut(&id)?;
        let lane = &mut self.lanes[tracked.lane];
        let from = std::mem::replace(&mut tracked.state, to);
        match from {
            JobState::Backlog => lane.shares.entry(tracked.posted.run).or_default().admitted += 1,
            JobState::Queued => lane.queued -= 1,
            JobState::Reclaimed => lane.reclaimed.retain(|&other| other != id),
            JobState::Held(worker) => {
                self.workers.entry(worker).and_modify(|w| w.jobs.retain(|&other| other != id));
            }
        }
        match to {
            JobState::Backlog => lane.shares.entry(tracked.posted.run).or_default().admitted -= 1,
            JobState::Queued => lane.queued += 1,
            JobState::Reclaimed => lane.reclaimed.push(id),
            JobState::Held(worker) => {
                self.workers.entry(worker).and_modify(|worker| worker.jobs.push(id));
            }
        }
        if from == JobState::Backlog && to != JobState::Backlog {
            lane.queue.push(id);
        }
        if let JobState::Held(worker) = from { Some(worker) } else { None }
    }

    /// Moves a job, and tells the worker that had it.
    fn take_away(&mut self, id: JobId, to: JobState) {
        if let Some(holder) = self.relocate(id, to).and_then(|holder| self.workers.get(&holder)) {
            holder.order(Order::Withdraw(id));
        }
    }

    /// Forgets a job. Its backlog skips it when its turn comes.
    fn close(&mut self, id: JobId, done_by: Option<WorkerId>) {
        let Some(&Tracked { lane, state, .. }) = self.jobs.get(&id) else { return };
        if done_by.map(JobState::Held) == Some(state) {
            self.relocate(id, JobState::Backlog);
        } else {
            self.take_away(id, JobState::Backlog);
        }
        self.jobs.remove(&id);
        if state != JobState::Backlog {
            self.lanes[lane].queue.remove(id);
        }
    }

    pub(super) fn status(&self) -> Status {
        let leased = self.workers.values().map(|worker| worker.jobs.len()).sum();
        let depth = self.jobs.len() + Arc::strong_count(&self.table.stalled) - 1;
        let error = self.lanes.iter().find_map(|lane| lane.error.clone());
        let (then, done_then) = self.history[0];
        let mut workers: Vec<_> = self.workers.values().map(Worker::status).collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        Status {
            workers,
            queue: QueueStatus { depth, waiting: depth - leased, leased, error },
            jobs_per_second: (self.totals.done - done_then) as f64
                / then.elapsed().as_secs_f64().max(1.0),
            totals: self.totals.clone(),
            ..Status::default()
        }
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        self.table.is_open.store(false, Ordering::Relaxed);
    }
}
