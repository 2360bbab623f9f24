//! The open jobs, and who waits for each.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicUsize},
        mpsc::Sender,
    },
};

use parking_lot::Mutex;
use tabiya_proto::{
    JobId, Needs,
    v1::{Job, JobResult},
};
use tabiya_shared::{message, message::Message};
use tabiya_worker::slots::Outcome;

use super::{Event, Posted};
use crate::{
    error::{Error, Kind, Result},
    jobs::queue::WorkerId,
};

/// A ticket's end of a job, which may refuse a result. Only the first that it accepts counts.
pub type Waiter = dyn Fn(Delivery) -> Result<(), Message> + Send + Sync;

pub enum Delivery {
    /// From another process, and so to be audited.
    Remote(JobResult),
    Trusted(JobResult),
    Failure(Error),
}

struct Open {
    job: Arc<Job>,
    waiters: Vec<(Option<u64>, Arc<Waiter>)>,
}

/// Events about a job are sent under the lock, so the dispatcher sees them in their true order.
pub struct JobTable {
    jobs: Mutex<HashMap<JobId, Open>>,
    events: Sender<Event>,
    pub slots: AtomicUsize,
    /// Cleared when the dispatcher stops.
    pub is_open: AtomicBool,
}

impl JobTable {
    pub fn new(events: Sender<Event>) -> JobTable {
        JobTable { jobs: Mutex::default(), events, slots: 0.into(), is_open: true.into() }
    }

    /// Tells the dispatcher, unless it has stopped.
    pub fn tell(&self, event: Event) {
        self.events.send(event).ok();
    }

    pub fn post(&self, job: Job, run: Option<u64>, waiter: Arc<Waiter>) -> JobId {
        // Hashing a slice of a dump would cost a good part of what parsing it does, and no other
        // run waits for the same slice.
        let id = match job.describe().needs {
            Needs::Nothing => JobId(fastrand::u128(..)),
            Needs::Engine | Needs::Devices(_) => JobId::of(&job),
        };
        let mut jobs = self.jobs.lock();
        let open = jobs.entry(id).or_insert_with(|| {
            let job = Arc::new(job);
            self.tell(Event::Posted(Posted { id, run, job: job.clone() }));
            Open { job, waiters: Vec::new() }
        });
        open.waiters.push((run, waiter));
        id
    }

    pub fn withdraw(&self, id: JobId, waiter: &Weak<Waiter>) {
        let mut jobs = self.jobs.lock();
        let Some(open) = jobs.get_mut(&id) else { return };
        open.waiters.retain(|(_, other)| !Arc::downgrade(other).ptr_eq(waiter));
        if open.waiters.is_empty() {
            jobs.remove(&id);
            self.tell(Event::Withdrawn(id));
        }
    }

    /// The input of a job that is still open.
    pub fn job(&self, id: JobId) -> Option<Arc<Job>> {
        self.jobs.lock().get(&id).map(|open| open.job.clone())
    }

    /// Takes a job's outcome from any worker. One for a job that is no longer open is dropped,
    /// so a result may come late, or twice.
    pub fn deliver(&self, worker: WorkerId, Outcome { job, result, took }: Outcome) {
        let first = self.jobs.lock().get(&job).map(|open| open.waiters[0].clone());
        let Some((run, first)) = first else { return };
        let delivery =
            if worker == WorkerId::EMBEDDED { Delivery::Trusted } else { Delivery::Remote };
        let rejected = |cause: Message| message!("result-rejected", cause);
        let checked = result.and_then(|result| {
            first(delivery(result.clone())).map_err(rejected)?;
            Ok(result)
        });
        let result = match checked {
            Ok(result) => result,
            Err(reason) => return self.tell(Event::Failed { worker, job, reason }),
        };
        let mut jobs = self.jobs.lock();
        let open = jobs.remove(&job);
        self.tell(Event::Done { worker, job, run, took });
        drop(jobs);

        for (_, waiter) in open.into_iter().flat_map(|open| open.waiters) {
            if !Arc::ptr_eq(&waiter, &first)
                && let Err(cause) = waiter(Delivery::Trusted(result.clone()))
            {
                waiter(Delivery::Failure(Kind::Job.error(cause))).ok();
            }
        }
    }

    /// Fails all who wait for a job, once `record` has been given their runs.
    pub fn give_up(&self, id: JobId, error: &Error, record: impl FnOnce(Vec<u64>)) {
        let waiters = self.jobs.lock().remove(&id).map_or(Vec::new(), |open| open.waiters);
        record(waiters.iter().filter_map(|(run, _)| *run).collect());
        for (_, waiter) in waiters {
            waiter(Delivery::Failure(error.clone())).ok();
        }
    }
}
