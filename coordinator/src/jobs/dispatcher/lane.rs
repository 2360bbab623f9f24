//! One queue with the changes that have yet to reach it, and the handing out of its jobs.

use std::{
    collections::{BTreeMap, HashSet, VecDeque},
    mem,
    time::Duration,
};

use tabiya_proto::JobId;
use tabiya_shared::message::Message;

use super::{DATA, Dispatcher, JobState, Order, WorkerId};
use crate::{
    error::{Error, Result},
    jobs::queue::Queue,
};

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
    /// Jobs that a worker has or had, while the queue thinks that they wait.
    pub unleased: HashSet<JobId>,
    pub to_push: Vec<JobId>,
    pub to_renew: Vec<JobId>,
    pub to_remove: Vec<JobId>,
}

impl Lane {
    /// Hands out nothing more until the queue has been opened again. Results are still taken.
    pub fn break_down(&mut self, error: Error) {
        if self.error.is_none() {
            tracing::warn!(%error, "the queue is down");
        }
        self.in_step = false;
        self.error = Some(error.message);
        self.to_renew.clear();
    }
}

impl Dispatcher {
    pub(super) fn serve(&mut self, lane: usize, ticked: bool) -> Result<()> {
        if !self.lanes[lane].in_step {
            if self.lanes[lane].error.is_some() && !ticked {
                return Ok(());
            }
            self.restore(lane)?;
        }
        self.admit(lane);
        self.flush(lane)?;
        self.restore_leases(lane)?;
        if ticked {
            self.reclaim_expired(lane)?;
        }
        self.assign_reclaimed(lane);
        self.assign_queued(lane)?;
        self.assign_reclaimed(lane);
        self.even_out(lane);
        self.flush(lane)
    }

    /// Brings a queue that has lost anything, or kept too much, back in step.
    fn restore(&mut self, lane: usize) -> Result<()> {
        let state = &mut self.lanes[lane];
        state.queue.open()?;
        let due =
            self.jobs.values().filter(|job| job.lane == lane && job.state != JobState::Backlog);
        let (waiting, out): (Vec<_>, Vec<_>) = due.partition(|job| job.state == JobState::Queued);
        state.to_push = out.iter().chain(&waiting).map(|job| job.posted.id).collect();
        state.unleased = out.iter().map(|job| job.posted.id).collect();
        self.flush(lane)?;
        for job in self.lanes[lane].queue.expired(Duration::ZERO)? {
            self.settle(lane, job);
        }
        self.lanes[lane].in_step = true;
        if self.lanes[lane].error.take().is_some() {
            tracing::info!(queued = self.lanes[lane].queued, "the queue is back");
        }
        Ok(())
    }

    /// Reads the queue as far as the last job that is out with no lease, which could never expire.
    fn restore_leases(&mut self, lane: usize) -> Result<()> {
        self.lanes[lane].unleased.retain(|job| self.jobs.contains_key(job));
        while let count @ 1.. = self.lanes[lane].unleased.len() {
            let leases = self.lanes[lane].queue.lease(count)?;
            if leases.is_empty() {
                self.lanes[lane].unleased.clear();
            }
            leases.into_iter().for_each(|job| self.settle(lane, job));
        }
        Ok(())
    }

    /// Deals with a lease that the queue has and that no worker was told of.
    fn settle(&mut self, lane: usize, job: JobId) {
        self.lanes[lane].unleased.remove(&job);
        match self.jobs.get(&job).map(|tracked| tracked.state) {
            None | Some(JobState::Backlog) => self.lanes[lane].to_remove.push(job),
            Some(JobState::Held(_)) => self.lanes[lane].to_renew.push(job),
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

    fn flush(&mut self, lane: usize) -> Result<()> {
        let lane = &mut self.lanes[lane];
        lane.queue.remove(&mem::take(&mut lane.to_remove))?;
        lane.to_push.retain(|job| self.jobs.get(job).is_some_and(|t| t.state != JobState::Backlog));
        lane.queue.push(&mem::take(&mut lane.to_push))?;
        lane.queue.renew(&mem::take(&mut lane.to_renew))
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
                self.lanes[lane].to_renew.push(job);
            } else {
                unable.insert(worker);
            }
        }
    }

    fn assign_queued(&mut self, lane: usize) -> Result<()> {
        loop {
            let vacancies = self.vacancies(lane, self.lanes[lane].queued);
            if vacancies.is_empty() {
                return Ok(());
            }
            let leases = self.lanes[lane].queue.lease(vacancies.len())?;
            if leases.is_empty() {
                // Entries have vanished with no error to tell of it.
                self.lanes[lane].in_step = false;
                return Ok(());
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
