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

use super::{DATA, Dispatcher, JobState, Posted, WorkerId};
use crate::jobs::status::WorkerStatus;

/// The most jobs that a worker may hold in waiting, for each slot.
const MAX_PREFETCH: usize = 32;
/// Losing its worker is seldom a job's fault, so that may happen this many times as often.
const LOSSES_PER_TRY: usize = 4;

pub enum Order {
    Run(Posted),
    Withdraw(JobId),
    /// A heartbeat's time. As this thread answers, the round trip includes any wait for Redis.
    Echo(u64),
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
    pub searches: bool,
    pub(super) offer: Offer,
    joined: Instant,
    /// When it last sent a heartbeat.
    heard: Instant,
    /// In the order given, so those past `slots` have not started.
    pub(super) jobs: Vec<JobId>,
    pub(super) done: u64,
    pub(super) failed: u64,
    orders: Box<dyn Fn(Order) + Send>,
}

impl Worker {
    /// `orders` is dropped when the worker is given up.
    pub fn new(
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
            heard: Instant::now(),
            jobs: Vec::new(),
            done: 0,
            failed: 0,
            orders: Box::new(orders),
        }
    }

    pub(super) fn order(&self, order: Order) {
        (self.orders)(order);
    }

    /// If it has the device, or else an engine, replies with when it joined, its name, and what it
    /// finds now.
    pub fn look(&self, device: Option<&str>, reply: &Sender<(Instant, String, Found)>) {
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
    /// Takes in a worker, with the `jobs` that it still has from an earlier connection.
    pub fn join(&mut self, id: WorkerId, worker: Worker, jobs: Vec<JobId>) {
        tracing::info!(worker = %id, name = worker.name, slots = worker.slots, "worker joined");
        self.workers.insert(id, worker);
        self.count_slots();
        for job in jobs {
            match self.jobs.get(&job).map(|tracked| (tracked.state, tracked.lane)) {
                Some((JobState::Held(_), _)) | None => {
                    self.workers[&id].order(Order::Withdraw(job))
                }
                Some((_, lane)) => {
                    self.relocate(job, JobState::Held(id));
                    self.lanes[lane].queue.renew(job);
                }
            }
        }
    }

    pub fn hear(&mut self, id: WorkerId, jobs: &[JobId], prefetch: usize, sent: u64) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.heard = Instant::now();
        worker.order(Order::Echo(sent));
        worker.prefetch = prefetch.clamp(worker.slots, worker.slots * MAX_PREFETCH);
        // The queue renews a lease for whoever asks, so the owner is checked here.
        for tracked in jobs.iter().filter_map(|job| self.jobs.get(job)) {
            if tracked.state == JobState::Held(id) {
                self.lanes[tracked.lane].queue.renew(tracked.posted.id);
            }
        }
    }

    pub fn part(&mut self, id: WorkerId, on_purpose: bool) {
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
        for id in Vec::from_iter(self.workers.keys().copied()) {
            if id != WorkerId::EMBEDDED && self.workers[&id].heard.elapsed() > self.policy.lease {
                self.part(id, false);
            }
        }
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
        if by != WorkerId::EMBEDDED {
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
        let reasons = tracked.failures.iter().map(|(_, reason)| reason.clone());
        let tries = tracked.failures.len() + tracked.losses;
        self.table.give_up(&tracked.posted, tries, reasons.chain(last_failure).collect());
        self.close(job, None);
    }

    /// Whether `worker` may take a job: if it can do it, but not if it has failed there and some
    /// other worker has yet to try.
    pub(super) fn may_take(&self, job: JobId, worker: WorkerId) -> bool {
        let tracked = &self.jobs[&job];
        let failed_on = |id: WorkerId| tracked.failures.iter().any(|(other, _)| *other == id);
        let is_able = |id: &WorkerId| self.workers[id].meets(&tracked.needs);
        is_able(&worker)
            && (!failed_on(worker) || self.workers.keys().all(|id| !is_able(id) || failed_on(*id)))
    }
}
