//! The open jobs, and who waits for each.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering},
        mpsc::{Sender, SyncSender},
    },
    time::Duration,
};

use parking_lot::{Condvar, Mutex};
use tabiya_proto::{
    JobId, Malformed, Task,
    v1::{Job, JobResult, job},
};
use tabiya_worker::slots::Outcome;

use super::{Event, Posted};
use crate::{
    error::{Error, Kind, Result},
    jobs::queue::WorkerId,
};

/// A ticket's end of a job. Only its first answer counts.
pub trait Waiter: Send + Sync {
    fn offer(&self, result: JobResult, audit: bool) -> Result<(), Malformed>;
    fn fail(&self, error: Error);
}

impl<T: Task> Waiter for (T, SyncSender<Result<T::Output>>) {
    fn offer(&self, result: JobResult, audit: bool) -> Result<(), Malformed> {
        if audit {
            self.0.audit(&result)?;
        }
        self.1.try_send(Ok(self.0.output(result)?)).ok();
        Ok(())
    }

    fn fail(&self, error: Error) {
        self.1.try_send(Err(error)).ok();
    }
}

struct Open {
    job: Arc<Job>,
    waiters: Vec<(Option<u64>, Arc<dyn Waiter>)>,
}

/// Events about a job are sent under the lock, so the dispatcher sees them in their true order.
pub struct JobTable {
    jobs: Mutex<HashMap<JobId, Open>>,
    events: Sender<Event>,
    /// Is told whenever a job is done.
    done: Condvar,
    slots: AtomicUsize,
    /// Those of the slots that have an engine.
    engines: AtomicUsize,
    has_remote_workers: AtomicBool,
    open: AtomicBool,
}

impl JobTable {
    pub fn new(events: Sender<Event>) -> JobTable {
        JobTable {
            jobs: Mutex::default(),
            events,
            done: Condvar::new(),
            slots: 0.into(),
            engines: 0.into(),
            has_remote_workers: false.into(),
            open: true.into(),
        }
    }

    /// Tells the dispatcher, unless it has stopped.
    pub fn tell(&self, event: Event) {
        self.events.send(event).ok();
    }

    pub fn post(&self, job: Job, run: Option<u64>, waiter: Arc<dyn Waiter>) -> JobId {
        // Hashing a slice of a dump would cost a good part of what parsing it does, and no other
        // run waits for the same slice.
        let id = match job.kind {
            Some(job::Kind::Search(_) | job::Kind::Play(_) | job::Kind::Predict(_)) => {
                JobId::of(&job)
            }
            _ => JobId(fastrand::u128(..)),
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

    pub fn withdraw(&self, id: JobId, waiter: &Weak<dyn Waiter>) {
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
        let checked = result.and_then(|result| {
            match first.offer(result.clone(), worker != WorkerId::EMBEDDED) {
                Ok(()) => Ok(result),
                Err(Malformed(cause)) => Err(format!("its result was rejected: {cause}")),
            }
        });
        let result = match checked {
            Ok(result) => result,
            Err(reason) => return self.tell(Event::Failed { worker, job, reason }),
        };
        let mut jobs = self.jobs.lock();
        let open = jobs.remove(&job);
        self.tell(Event::Done { worker, job, run, took });
        drop(jobs);
        self.done.notify_all();
        for (_, waiter) in open.into_iter().flat_map(|open| open.waiters) {
            if !Arc::ptr_eq(&waiter, &first)
                && let Err(cause) = waiter.offer(result.clone(), false)
            {
                waiter.fail(Kind::Job.error(cause));
            }
        }
    }

    /// Fails all who wait for a job, once `record` has been given their runs.
    pub fn give_up(&self, id: JobId, error: &Error, record: impl FnOnce(Vec<u64>)) {
        let waiters = self.jobs.lock().remove(&id).map_or(Vec::new(), |open| open.waiters);
        record(waiters.iter().filter_map(|(run, _)| *run).collect());
        waiters.iter().for_each(|(_, waiter)| waiter.fail(error.clone()));
    }

    pub fn slots(&self) -> usize {
        self.slots.load(Ordering::Relaxed)
    }

    pub fn set_slots(&self, slots: usize) {
        self.slots.store(slots, Ordering::Relaxed);
    }

    pub fn has_remote_workers(&self) -> bool {
        self.has_remote_workers.load(Ordering::Relaxed)
    }

    pub fn set_remote_workers(&self, has_any: bool) {
        self.has_remote_workers.store(has_any, Ordering::Relaxed);
    }

    pub fn set_engines(&self, engines: usize) {
        self.engines.store(engines, Ordering::Relaxed);
    }

    /// Whether an engine is idle now, or becomes so within `patience`. One in eight does not count,
    /// so that a few urgent jobs need not wait behind those that were given to fill the time.
    pub fn has_idle_engine(&self, patience: Duration) -> bool {
        let engines = self.engines.load(Ordering::Relaxed);
        let is_busy = |jobs: &mut HashMap<_, _>| jobs.len() >= engines - engines / 8;
        !self.done.wait_while_for(&mut self.jobs.lock(), is_busy, patience).timed_out()
    }

    pub fn is_open(&self) -> bool {
        self.open.load(Ordering::Relaxed)
    }

    pub fn close(&self) {
        self.open.store(false, Ordering::Relaxed);
    }
}
