//! The open jobs, and who waits for each.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicUsize},
        mpsc::{self, Sender},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tabiya_proto::{
    JobId, Needs,
    v1::{Job, JobResult, Offer},
};
use tabiya_shared::{message, message::Message};
use tabiya_worker::slots::Outcome;

use super::{Dispatcher, Event, Posted, WorkerId};
use crate::{
    error::{Error, Kind, Result},
    jobs::status::SetAside,
    store::Table,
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
    /// Under their run's number and then their id.
    pub set_aside: Table<SetAside>,
    pub slots: AtomicUsize,
    /// Each run that needs a worker before it can name its jobs holds a clone of this.
    pub stalled: Arc<()>,
    /// Cleared to stop the dispatcher, and when it has stopped.
    pub is_open: AtomicBool,
}

impl JobTable {
    pub fn new(events: Sender<Event>, set_aside: Table<SetAside>) -> JobTable {
        let (jobs, slots, stalled) = Default::default();
        JobTable { jobs, events, set_aside, slots, stalled, is_open: true.into() }
    }

    /// Has the dispatcher do something, unless it has stopped.
    pub fn tell(&self, event: impl FnOnce(&mut Dispatcher) + Send + 'static) {
        self.events.send(Box::new(event)).ok();
    }

    pub fn ask<T: Send + 'static>(&self, question: fn(&Dispatcher) -> T) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        self.tell(move |dispatcher| drop(reply.send(question(dispatcher))));
        let answer = answer.recv_timeout(Duration::from_secs(30));
        answer.map_err(|_| error!(Unavailable, "dispatcher-silent"))
    }

    /// Notes what a worker offers now.
    pub fn offered(&self, id: WorkerId, offer: Offer) {
        self.tell(move |to| _ = to.workers.entry(id).and_modify(|worker| worker.offer = offer));
    }

    pub fn offers(&self) -> Result<Vec<Offer>> {
        self.ask(|all| all.workers.values().map(|worker| worker.offer.clone()).collect())
    }

    pub fn post(&self, job: Job, run: Option<u64>, waiter: Arc<Waiter>) -> JobId {
        // Hashing a slice of a dump would cost a good part of what parsing it does, and no other
        // run waits for the same slice.
        let id = match job.needs() {
            Needs::Nothing => JobId(fastrand::u128(..)),
            Needs::Engine | Needs::Devices(_) => JobId::of(&job),
        };
        let mut jobs = self.jobs.lock();
        let open = jobs.entry(id).or_insert_with(|| {
            let job = Arc::new(job);
            let posted = Posted { id, run, job: job.clone() };
            self.tell(|dispatcher| dispatcher.post(posted));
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
            self.tell(move |dispatcher| dispatcher.close(id, None));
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
            Err(reason) => {
                return self.tell(move |dispatcher| dispatcher.fail(worker, job, reason));
            }
        };
        let mut jobs = self.jobs.lock();
        let open = jobs.remove(&job);
        self.tell(move |dispatcher| dispatcher.finish(worker, job, run, took));
        drop(jobs);

        for (_, waiter) in open.into_iter().flat_map(|open| open.waiters) {
            if !Arc::ptr_eq(&waiter, &first)
                && let Err(cause) = waiter(Delivery::Trusted(result.clone()))
            {
                waiter(Delivery::Failure(Kind::Job.error(cause))).ok();
            }
        }
    }

    /// Fails all who wait for a job, once it has been recorded for their runs.
    pub fn give_up(&self, posted: &Posted, tries: usize, failures: Vec<Message>) {
        let (job, task) = (posted.id, posted.job.name());
        let last = failures.last().expect("a job is set aside only after a failure");
        let error = error!(Job, "job-given-up", task, tries, last);
        tracing::error!(run = posted.run, %job, %error, "job set aside");
        let waiters = self.jobs.lock().remove(&job).map_or(Vec::new(), |open| open.waiters);
        for run in waiters.iter().filter_map(|(run, _)| *run) {
            let (task, failures) = (task.clone(), failures.clone());
            let record = SetAside { job: job.to_string(), task, run, failures };
            let key = [&run.to_be_bytes()[..], &job.0.to_be_bytes()].concat();
            if let Err(error) = self.set_aside.put(key, &record) {
                tracing::error!(run, %job, %error, "cannot record the job");
            }
        }
        for (_, waiter) in waiters {
            waiter(Delivery::Failure(error.clone())).ok();
        }
    }
}
