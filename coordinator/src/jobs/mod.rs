//! Hands jobs to workers, in this process or on other machines.
//!
//! An operation [submits](Jobs::submit) tasks and waits on their tickets. The `JobTable` knows who
//! waits for each job, and checks results on the thread that brings them. One `dispatcher` thread
//! moves jobs through the `queue` to workers, and owns all leases, tries and timers.

pub mod dispatcher;
mod engines;
mod hub;
mod programs;
pub mod queue;
pub mod status;

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock, Weak,
        atomic::Ordering::Relaxed,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

pub use engines::Hold;
pub use hub::Hub;
use parking_lot::Mutex;
use tabiya_proto::{JobId, Task, v1};
pub use tabiya_worker::slots::WorkerArgs;
use tabiya_worker::slots::all_cores;

use self::dispatcher::{Delivery, Waiter};
use crate::{error::Result, progress::Progress};

/// How often a wait looks whether its run was cancelled.
const POLL: Duration = Duration::from_millis(50);

/// One run's handle on the workers.
#[derive(Clone)]
pub struct Jobs {
    pub hub: Hub,
    /// The daemon's number for the run, if it has one.
    run: Option<u64>,
    progress: Progress,
    /// Holding the engine keeps workers with another one out until the run ends.
    engine: Arc<OnceLock<(v1::Engine, Hold)>>,
    /// A resumed run holds the engine from its start.
    _resumed: Option<Hold>,
    /// What each name that the run has used means, until it ends.
    devices: Arc<Mutex<HashMap<String, v1::Engine>>>,
}

impl Jobs {
    /// Queues a task. Equal searches or games that wait at the same time, in any run, are done once.
    pub fn submit<T: Task>(&self, task: T) -> Ticket<T::Output> {
        self.submit_then(task, |_, output| Ok(output))
    }

    /// Queues a task, and has `finish` take its output the moment that it arrives. What `finish`
    /// stores is therefore safe from a kill, even if the run is still waiting for earlier tickets.
    pub fn submit_then<T: Task, U: Send + 'static>(
        &self,
        task: T,
        finish: impl Fn(&T, T::Output) -> Result<U> + Send + Sync + 'static,
    ) -> Ticket<U> {
        let (sender, output) = mpsc::sync_channel(1);
        let job = task.job();
        let waiter: Arc<Waiter> = Arc::new(move |delivery| {
            let end = match delivery {
                Delivery::Remote(result) => {
                    let output = task.output(result)?;
                    task.audit(&output)?;
                    finish(&task, output)
                }
                Delivery::Trusted(result) => finish(&task, task.output(result)?),
                Delivery::Failure(error) => Err(error),
            };
            sender.try_send(end).ok();
            Ok(())
        });
        let weak = Arc::downgrade(&waiter);
        let id = self.hub.table().post(job, self.run, waiter);
        Ticket { id, waiter: weak, output, jobs: self.clone() }
    }

    /// How many jobs can run at once just now; at least 1.
    pub fn slots(&self) -> usize {
        self.hub.table().slots.load(Relaxed).max(1)
    }

    /// How many threads the coordinator may use for its own part of a run.
    pub fn threads(&self) -> usize {
        self.slots().min(all_cores())
    }

    /// A run waits for workers to come, but someone at a board should be told at once.
    pub fn require_workers(&self) -> Result<()> {
        if self.hub.status()?.workers.is_empty() {
            bail!(Unavailable, "no-worker");
        }
        Ok(())
    }
}

/// A claim on a job's output. Dropping it withdraws the job, unless another ticket wants it.
#[must_use = "dropping a ticket withdraws its job"]
pub struct Ticket<T> {
    id: JobId,
    /// Weak, so that a bulky task is freed once it is done.
    waiter: Weak<Waiter>,
    output: Receiver<Result<T>>,
    jobs: Jobs,
}

impl<T> Ticket<T> {
    /// Blocks until the job is done, has run out of tries, or its run is cancelled. It also fails
    /// once one of the run's devices has been replaced, and has had its time to come back.
    pub fn wait(self) -> Result<T> {
        let (table, mut since) = (self.jobs.hub.table(), Instant::now());
        loop {
            self.jobs.progress.check()?;
            match self.output.recv_timeout(POLL) {
                Ok(output) => return output,
                Err(RecvTimeoutError::Timeout) if table.is_open.load(Relaxed) => {}
                Err(_) => bail!(Unavailable, "jobs-stopping"),
            }
            match self.jobs.replaced() {
                Some(error) if since.elapsed() > programs::LONGEST_WAIT => return Err(error),
                Some(_) => {}
                None => since = Instant::now(),
            }
        }
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        self.jobs.hub.table().withdraw(self.id, &self.waiter);
    }
}

/// When jobs are taken back and given up.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// How long a worker keeps a job with no heartbeat.
    pub lease: Duration,
    pub max_tries: u32,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy { lease: Duration::from_secs(30), max_tries: 3 }
    }
}
