//! The order in which jobs are handed out, and the table of which are out since when.
//!
//! A queue holds only ids, and has one user, the dispatcher. It may lose everything at any time:
//! after any error the dispatcher opens it again and pushes what is missing. A change may stay
//! here until the next question, so that it costs no round trip of its own.

mod redis;
#[cfg(test)]
pub mod tests;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use tabiya_proto::JobId;

pub use self::redis::RedisQueue;
use crate::error::Result;

/// Jobs that wait, first in and first out, and jobs that are leased.
pub trait Queue: Send {
    /// Makes the queue usable, at first and after an error.
    fn open(&mut self) -> Result<()> {
        Ok(())
    }

    /// Adds a job, unless it is in the queue.
    fn push(&mut self, job: JobId);

    /// Leases up to `count` of the oldest waiting jobs.
    fn lease(&mut self, count: usize) -> Vec<JobId>;

    /// Starts its lease afresh. One that was waiting may still be given by `lease`, once.
    fn renew(&mut self, job: JobId);

    /// The jobs whose leases have gone unrenewed for `lease` or longer.
    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>>;

    /// Takes a job out, whether it waits or is leased.
    fn remove(&mut self, job: JobId);
}

/// A queue that never fails.
#[derive(Default)]
pub struct MemoryQueue {
    pushed: u64,
    places: HashMap<JobId, u64>,
    waiting: BTreeMap<u64, JobId>,
    leased: BTreeMap<u64, (JobId, Instant)>,
}

impl Default for Box<dyn Queue> {
    fn default() -> Self {
        Box::<MemoryQueue>::default()
    }
}

impl Queue for MemoryQueue {
    fn push(&mut self, job: JobId) {
        self.places.entry(job).or_insert_with(|| {
            self.pushed += 1;
            self.waiting.insert(self.pushed, job);
            self.pushed
        });
    }

    fn lease(&mut self, count: usize) -> Vec<JobId> {
        let jobs: Vec<_> = self.waiting.values().take(count).copied().collect();
        jobs.iter().for_each(|&job| self.renew(job));
        jobs
    }

    fn renew(&mut self, job: JobId) {
        if let Some(&place) = self.places.get(&job) {
            self.waiting.remove(&place);
            self.leased.insert(place, (job, Instant::now()));
        }
    }

    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>> {
        let expired = self.leased.values().filter(|(_, since)| since.elapsed() >= lease);
        Ok(expired.map(|&(job, _)| job).collect())
    }

    fn remove(&mut self, job: JobId) {
        if let Some(place) = self.places.remove(&job) {
            self.waiting.remove(&place);
            self.leased.remove(&place);
        }
    }
}
