//! Threads that run jobs in the order given: the same inside the coordinator and in a daemon.

use std::{
    collections::{HashMap, VecDeque},
    io,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use tabiya_proto::{
    JobId,
    v1::{Job, JobResult},
};
use tabiya_shared::{message, message::Message};

use crate::{jobs::Engines, programs::Programs, uci::EngineArgs};

/// The most slots that one process has.
pub const MAX_SLOTS: usize = 4096;

/// Flags for the workers inside this process.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct WorkerArgs {
    /// Jobs to run at once [default: all cores]
    #[arg(long, value_name = "N")]
    pub workers: Option<usize>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

pub struct Outcome {
    pub job: JobId,
    pub result: Result<JobResult, Message>,
    pub took: Duration,
}

/// A fixed number of threads. Dropping it calls off their searches and ends their engines.
pub struct Slots {
    shared: Arc<(Mutex<State>, Condvar)>,
    pub programs: Arc<Programs>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(JobId, Arc<Job>)>,
    /// Each running job's switch that withdraws it.
    running: HashMap<JobId, Arc<AtomicBool>>,
    closed: bool,
}

/// One slot for each core.
pub fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

impl Slots {
    /// Starts `count` threads, which call `report` for each job that was not withdrawn.
    pub fn start(
        count: usize,
        engine: &EngineArgs,
        report: impl Fn(Outcome) + Send + Sync + 'static,
    ) -> io::Result<Slots> {
        let programs = Arc::new(Programs::new(engine));
        let mut slots = Slots { shared: Arc::default(), programs, threads: Vec::new() };
        let report = Arc::new(report);
        for number in 1..=count {
            let (shared, programs) = (slots.shared.clone(), slots.programs.clone());
            let report = report.clone();
            let work = move || work(&shared, Engines::new(programs), &*report);
            let thread = thread::Builder::new().name(format!("slot {number}")).stack_size(8 << 20);
            slots.threads.push(thread.spawn(work)?);
        }
        Ok(slots)
    }

    /// Adds a job, unless it is already here.
    pub fn give(&self, id: JobId, job: Arc<Job>) {
        let mut state = self.shared.0.lock();
        if !state.running.contains_key(&id) && state.waiting.iter().all(|other| other.0 != id) {
            state.waiting.push_back((id, job));
            self.shared.1.notify_one();
        }
    }

    /// Forgets a job, and stops it if it is a running search or game.
    pub fn withdraw(&self, id: JobId) {
        let mut state = self.shared.0.lock();
        match state.running.remove(&id) {
            Some(withdrawn) => withdrawn.store(true, Ordering::Relaxed),
            None => state.waiting.retain(|other| other.0 != id),
        }
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        let mut state = self.shared.0.lock();
        state.closed = true;
        state.running.values().for_each(|withdrawn| withdrawn.store(true, Ordering::Relaxed));
        drop(state);
        self.shared.1.notify_all();
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
    }
}

fn work((state, wake): &(Mutex<State>, Condvar), mut engines: Engines, report: &dyn Fn(Outcome)) {
    loop {
        let mut guard = state.lock();
        wake.wait_while(&mut guard, |state| state.waiting.is_empty() && !state.closed);
        let (false, Some((id, job))) = (guard.closed, guard.waiting.pop_front()) else { return };
        engines.withdrawn.store(false, Ordering::Relaxed);
        guard.running.insert(id, engines.withdrawn.clone());
        drop(guard);

        let began = Instant::now();
        let result = panic::catch_unwind(AssertUnwindSafe(|| engines.run(&job)))
            .unwrap_or_else(|_| Err(message!("job-panicked")));
        drop(job);
        engines.release_boards();

        let mut guard = state.lock();
        if !engines.withdrawn.load(Ordering::Relaxed) {
            guard.running.remove(&id);
            drop(guard);
            report(Outcome { job: id, result, took: began.elapsed() });
        }
    }
}
