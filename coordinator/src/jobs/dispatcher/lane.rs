//! One queue, and the handing out of its jobs.

use std::{
    collections::{BTreeMap, HashSet, VecDeque},
    time::Duration,
};

use tabiya_proto::JobId;
use tabiya_shared::message::Message;

use super::{DATA, Dispatcher, JobState, Order, WorkerId};
use crate::{error::Result, jobs::queue::Queue};

/// One run's part of a lane.
#[derive(Default)]
pub struct Share {
    pub backlog: VecDeque<JobId>,
    /// How many of its jobs are past the backlog.
    pub admitted: usize,
}

/// Searches and games have a lane of their own, as not every worker has an engine.
#[derive(Default)]
pub struct Lane {
    pub queue: Box<dyn Queue>,
    /// Whether the queue is believed to hold just what it should.
    pub in_step: bool,
    pub error: Option<Message>,
    pub shares: BTreeMap<Option<u64>, Share>,
    /// How many jobs wait in the queue.
    pub queued: usize,
    pub reclaimed: Vec<JobId>,
}

impl Dispatcher {
    /// After an error, it hands out nothing until the queue has been opened again.
    pub(super) fn serve(&mut self, lane: usize, ticked: bool) -> Result<()> {
        if !self.lanes[lane].in_step {
            if self.lanes[lane].error.is_some() && !ticked {
                return Ok(());
            }
            self.restore(lane)?;
        }
        self.admit(lane);
        if ticked {
            self.reclaim_expired(lane)?;
        }
        self.assign_reclaimed(lane);
        self.assign_queued(lane);
        self.assign_reclaimed(lane);
        self.even_out(lane);
        Ok(())
    }

    /// Brings a queue that has lost anything, or kept too much, back in step.
    fn restore(&mut self, lane: usize) -> Result<()> {
        let state = &mut self.lanes[lane];
        state.queue.open()?;
        for job in self.jobs.values().filter(|job| job.lane == lane) {
            if job.state != JobState::Backlog {
                state.queue.push(job.posted.id);
            }
            if matches!(job.state, JobState::Held(_) | JobState::Reclaimed) {
                state.queue.renew(job.posted.id);
            }
        }
        for job in self.lanes[lane].queue.expired(Duration::ZERO)? {
            self.settle(lane, job);
        }
        self.lanes[lane].in_step = true;
        if self.lanes[lane].error.take().is_some() {
            tracing::info!(queued = self.lanes[lane].queued, "the queue is back");
        }
        Ok(())
    }

    /// Deals with a lease that the queue has and that no worker was told of.
    fn settle(&mut self, lane: usize, job: JobId) {
        match self.jobs.get(&job).map(|tracked| tracked.state) {
            None | Some(JobState::Backlog) => self.lanes[lane].queue.remove(job),
            Some(JobState::Held(_)) => self.lanes[lane].queue.renew(job),
            Some(JobState::Queued) => drop(self.relocate(job, JobState::Reclaimed)),
            Some(JobState::Reclaimed) => {}
        }
    }

    /// Lets each run into the queue up to twice what the workers hold, so that a short run never
    /// waits behind the whole stage of a long one.
    fn admit(&mut self, lane: usize) {
        let capacity: usize = self.workers.values().map(|worker| worker.capacity(lane)).sum();
        let window = (2 * capacity).max(8);
        self.lanes[lane].shares.retain(|_, share| share.admitted + share.backlog.len() > 0);
        for run in self.lanes[lane].shares.keys().copied().collect::<Vec<_>>() {
            while let Some(share) = self.lanes[lane].shares.get_mut(&run)
                && share.admitted < window
                && let Some(job) = share.backlog.pop_front()
            {
                if self.jobs.get(&job).is_some_and(|tracked| tracked.state == JobState::Backlog) {
                    self.relocate(job, JobState::Queued);
                }
            }
        }
    }

    fn reclaim_expired(&mut self, lane: usize) -> Result<()> {
        for job in self.lanes[lane].queue.expired(self.policy.lease)? {
            match self.jobs.get(&job).map(|tracked| tracked.state) {
                Some(JobState::Held(holder)) if holder != WorkerId::EMBEDDED => self.lose(job),
                _ => self.settle(lane, job),
            }
        }
        Ok(())
    }

    /// A worker for each of up to `most` more jobs. Every idle slot comes before any prefetching.
    fn vacancies(&self, lane: usize, most: usize) -> Vec<WorkerId> {
        let mut vacancies = Vec::new();
        for (&id, worker) in self.workers.iter().filter(|_| most > 0) {
            let mut room = most;
            if lane == DATA {
                // These are bulky, so however slow its link, a worker holds two for each slot.
                let held = worker.jobs.iter().filter(|job| self.jobs[job].lane == DATA).count();
                room = room.min((2 * worker.slots).saturating_sub(held));
            }
            let places = (worker.jobs.len()..worker.capacity(lane)).take(room);
            vacancies.extend(places.map(|state| (state * 1024 / worker.slots, id)));
        }
        vacancies.sort_unstable();
        vacancies.into_iter().take(most).map(|(_, id)| id).collect()
    }

    fn hand(&mut self, job: JobId, worker: WorkerId) {
        self.take_away(job, JobState::Held(worker));
        self.workers[&worker].order(Order::Run(self.jobs[&job].posted.clone()));
    }

    fn assign_reclaimed(&mut self, lane: usize) {
        if self.lanes[lane].reclaimed.is_empty() {
            return;
        }
        let reclaimed = self.lanes[lane].reclaimed.clone();
        self.pair_off(lane, self.vacancies(lane, usize::MAX), reclaimed);
    }

    /// Gives each vacancy in turn the first of `jobs` that its worker may take.
    fn pair_off(&mut self, lane: usize, vacancies: Vec<WorkerId>, mut jobs: Vec<JobId>) {
        let mut unable = HashSet::new();
        for worker in vacancies {
            if unable.contains(&worker) {
                continue;
            }
            if let Some(place) = jobs.iter().position(|&job| self.may_take(job, worker)) {
                let job = jobs.remove(place);
                self.hand(job, worker);
                self.lanes[lane].queue.renew(job);
            } else {
                unable.insert(worker);
            }
        }
    }

    fn assign_queued(&mut self, lane: usize) {
        loop {
            let vacancies = self.vacancies(lane, self.lanes[lane].queued);
            let leases = self.lanes[lane].queue.lease(vacancies.len());
            if leases.is_empty() {
                return;
            }
            for (job, worker) in leases.into_iter().zip(vacancies) {
                match self.jobs.get(&job).map(|tracked| tracked.state) {
                    Some(JobState::Queued) if self.may_take(job, worker) => self.hand(job, worker),
                    _ => self.settle(lane, job),
                }
            }
        }
    }

    /// At a stage's tail, moves jobs that wait at one worker to the idle slots of another.
    fn even_out(&mut self, lane: usize) {
        let able = || self.workers.iter().filter(|(_, worker)| worker.capacity(lane) > 0);
        let idle =
            able().flat_map(|(&id, worker)| (worker.jobs.len()..worker.slots).map(move |_| id));
        let idle: Vec<_> = idle.collect();
        let waiting = able()
            .filter(|_| !idle.is_empty())
            .flat_map(|(_, worker)| worker.jobs.iter().skip(worker.slots).rev().copied())
            .filter(|job| self.jobs[job].lane == lane && self.jobs[job].failures.is_empty())
            .collect();
        self.pair_off(lane, idle, waiting);
    }
}
