//! Workers as the dispatcher sees them: joining, staying, failing and leaving. A job that one fails
//! or loses is tried again, and in the end set aside.

use std::{
    sync::{atomic::Ordering::Relaxed, mpsc::Sender},
    time::Instant,
};

use tabiya_proto::{
    JobId, Needs,
    v1::{self, Offer},
};
use tabiya_shared::{message, message::Message};

use super::{DATA, Dispatcher, JobState, Posted};
use crate::jobs::{
    queue::WorkerId,
    status::{SetAside, WorkerStatus},
};

/// The most jobs that a worker may hold in waiting, for each slot.
const MAX_PREFETCH: usize = 32;
/// Losing its worker is seldom a job's fault, so that may happen this many times as often.
const LOSSES_PER_TRY: usize = 4;

pub enum Order {
    Run(Posted),
    Withdraw(JobId),
    /// Identify this device afresh, or else the engine.
    Look(Option<String>, Answer),
}

/// A program as it is now, or why it cannot be used.
pub type Found = Result<v1::Engine, Message>;

pub type Answer = Box<dyn FnOnce(Found) + Send>;

pub struct Worker {
    pub(super) name: String,
    pub(super) slots: usize,
    /// How many searches it wants in waiting, to keep its slots busy while messages travel.
    prefetch: usize,
    pub(super) searches: bool,
    pub(super) offer: Offer,
    joined: Instant,
    /// When it last sent a heartbeat; `None` inside this process, where it cannot be lost.
    heard: Option<Instant>,
    /// In the order given, so those past `slots` have not started.
    pub(super) jobs: Vec<JobId>,
    pub(super) done: u64,
    pub(super) failed: u64,
    orders: Box<dyn Fn(Order) + Send>,
}

impl Worker {
    /// A worker at the end of a connection. `orders` is dropped when it is given up.
    pub fn remote(
        name: String,
        slots: usize,
        searches: bool,
        orders: impl Fn(Order) + Send + 'static,
    ) -> Worker {
        Worker {
            name,
            slots,
            prefetch: slots,
            searches,
            offer: Offer::default(),
            joined: Instant::now(),
            heard: Some(Instant::now()),
            jobs: Vec::new(),
            done: 0,
            failed: 0,
            orders: Box::new(orders),
        }
    }

    pub fn embedded(slots: usize, orders: impl Fn(Order) + Send + 'static) -> Worker {
        Worker { heard: None, ..Worker::remote("embedded".into(), slots, false, orders) }
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.heard.is_none()
    }

    pub(super) fn order(&self, order: Order) {
        (self.orders)(order);
    }

    pub(super) fn look(&self, device: Option<&str>, reply: &Sender<(Instant, String, Found)>) {
        let offers = |name| self.offer.devices.iter().any(|offered| offered.name == name);
        if device.map_or(self.searches, offers) {
            let (reply, joined, name) = (reply.clone(), self.joined, self.name.clone());
            let answer = move |found| drop(reply.send((joined, name, found)));
            self.order(Order::Look(device.map(Into::into), Box::new(answer)));
        }
    }

    /// It is given jobs of `lane` until it holds this many of any kind.
    pub(super) fn capacity(&self, lane: usize) -> usize {
        let serves = lane == DATA || self.searches || !self.offer.devices.is_empty();
        if serves { self.slots + self.prefetch } else { 0 }
    }

    pub(super) fn meets(&self, needs: &Needs) -> bool {
        let offers = |engine| self.offer.devices.iter().any(|d| d.engine.as_ref() == Some(engine));
        match needs {
            Needs::Nothing => true,
            Needs::Engine => self.searches,
            Needs::Devices(devices) => devices.iter().all(offers),
        }
    }

    pub(super) fn status(&self) -> WorkerStatus {
        let Worker { slots, done, failed, .. } = *self;
        WorkerStatus { name: self.name.clone(), slots, jobs: self.jobs.len(), done, failed }
    }
}

impl Dispatcher {
    pub(super) fn join(&mut self, id: WorkerId, worker: Worker, jobs: Vec<JobId>) {
        tracing::info!(worker = %id, name = worker.name, slots = worker.slots, "worker joined");
        self.workers.insert(id, worker);
        self.count_slots();
        for job in jobs {
            match self.jobs.get(&job).map(|tracked| (tracked.state, tracked.lane)) {
                Some((JobState::Held(_), _)) | None => {
                    self.workers[&id].order(Order::Withdraw(job))
                }
                Some((state, lane)) => {
                    if state != JobState::Reclaimed {
                        self.lanes[lane].unleased.insert(job);
                    }
                    self.relocate(job, JobState::Held(id));
                    self.lanes[lane].to_renew.push((job, id));
                }
            }
        }
    }

    pub(super) fn hear(&mut self, id: WorkerId, jobs: &[JobId], prefetch: usize) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.heard = Some(Instant::now());
        worker.prefetch = prefetch.clamp(worker.slots, worker.slots * MAX_PREFETCH);
        // Redis renews a lease for whoever asks, so the owner is checked here.
        for tracked in jobs.iter().filter_map(|job| self.jobs.get(job)) {
            if tracked.state == JobState::Held(id) {
                self.lanes[tracked.lane].to_renew.push((tracked.posted.id, id));
            }
        }
    }

    pub(super) fn part(&mut self, id: WorkerId, on_purpose: bool) {
        let Some(worker) = self.workers.remove(&id) else { return };
        let Worker { name, jobs, slots, .. } = worker;
        tracing::info!(worker = %id, name, on_purpose, jobs = jobs.len(), "worker left");
        self.count_slots();
        for (index, job) in jobs.into_iter().enumerate() {
            if on_purpose || index >= slots {
                self.relocate(job, JobState::Reclaimed);
            } else {
                self.lose(job);
            }
        }
    }

    pub(super) fn drop_silent_workers(&mut self) {
        let silent =
            |worker: &Worker| worker.heard.is_some_and(|t| t.elapsed() > self.policy.lease);
        let ids: Vec<_> =
            self.workers.iter().filter(|(_, w)| silent(w)).map(|(&id, _)| id).collect();
        ids.into_iter().for_each(|id| self.part(id, false));
    }

    pub(super) fn count_slots(&self) {
        self.table.slots.store(self.workers.values().map(|worker| worker.slots).sum(), Relaxed);
    }

    pub(super) fn fail(&mut self, by: WorkerId, job: JobId, mut reason: Message) {
        let tracked = self.jobs.get_mut(&job).filter(|tracked| tracked.state == JobState::Held(by));
        let (Some(tracked), Some(worker)) = (tracked, self.workers.get_mut(&by)) else { return };
        tracing::warn!(run = tracked.posted.run, %job, worker = worker.name, %reason, "job failed");
        self.totals.failed += 1;
        worker.failed += 1;
        if !worker.is_embedded() {
            reason = message!("on-worker", name = worker.name, reason);
        }
        tracked.failures.push((by, reason));
        let spent = tracked.failures.len() >= self.policy.max_tries as usize;
        self.relocate(job, JobState::Reclaimed);
        if spent {
            self.set_aside(job, None);
        }
    }

    pub(super) fn lose(&mut self, job: JobId) {
        let Some(tracked) = self.jobs.get_mut(&job) else { return };
        tracing::warn!(run = tracked.posted.run, %job, "lease lost");
        self.totals.lost += 1;
        tracked.losses += 1;
        let losses = tracked.losses;
        self.take_away(job, JobState::Reclaimed);
        if losses >= self.policy.max_tries as usize * LOSSES_PER_TRY {
            let failure = message!("job-lost-workers", losses);
            self.set_aside(job, Some(failure));
        }
    }

    fn set_aside(&mut self, job: JobId, last_failure: Option<Message>) {
        let tracked = &self.jobs[&job];
        let task = &tracked.description.name;
        let failures: Vec<_> =
            tracked.failures.iter().map(|(_, reason)| reason.clone()).chain(last_failure).collect();
        let tries = tracked.failures.len() + tracked.losses;
        let last = failures.last().expect("a job is set aside only after a failure");
        let error = error!(Job, "job-given-up", task, tries, last);

        tracing::error!(run = tracked.posted.run, %job, %error, "job set aside");
        self.table.give_up(job, &error, |runs| {
            for run in runs {
                let (task, failures) = (task.clone(), failures.clone());
                let record = SetAside { job: job.to_string(), task, run, failures };
                let key = [&run.to_be_bytes()[..], &job.0.to_be_bytes()].concat();
                if let Err(error) = self.set_aside.put(key, &record) {
                    tracing::error!(run, %job, %error, "cannot record the job");
                }
            }
        });
        self.close(job, None);
    }

    /// Whether `worker` may take a job: if it can do it, but not if it has failed there and some
    /// other worker has yet to try.
    pub(super) fn may_take(&self, job: JobId, worker: WorkerId) -> bool {
        let tracked = &self.jobs[&job];
        let failed_on = |id: WorkerId| tracked.failures.iter().any(|(other, _)| *other == id);
        let is_able = |id: &WorkerId| self.workers[id].meets(&tracked.description.needs);
        is_able(&worker)
            && (!failed_on(worker) || self.workers.keys().all(|id| !is_able(id) || failed_on(*id)))
    }
}
