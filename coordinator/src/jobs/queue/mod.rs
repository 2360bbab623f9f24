//! The order in which jobs are handed out, and the table of which are out since when.
//!
//! A queue holds only ids, and has one user, the dispatcher. It may lose everything at any time:
//! after any error the dispatcher opens it again and pushes what is missing.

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

    /// Adds those of `jobs` that are not in the queue.
    fn push(&mut self, jobs: &[JobId]) -> Result<()>;

    /// Leases up to `count` of the oldest waiting jobs. It is at least 1.
    fn lease(&mut self, count: usize) -> Result<Vec<JobId>>;

    /// Starts each lease afresh. A job with no lease is left alone.
    fn renew(&mut self, jobs: &[JobId]) -> Result<()>;

    /// The jobs whose leases have gone unrenewed for `lease` or longer.
    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>>;

    /// Takes jobs out, whether they wait or are leased.
    fn remove(&mut self, jobs: &[JobId]) -> Result<()>;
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
    fn push(&mut self, jobs: &[JobId]) -> Result<()> {
        for &job in jobs {
            self.places.entry(job).or_insert_with(|| {
                self.pushed += 1;
                self.waiting.insert(self.pushed, job);
                self.pushed
            });
        }
        Ok(())
    }

    fn lease(&mut self, count: usize) -> Result<Vec<JobId>> {
        let lease = |_| {
            let (place, job) = self.waiting.pop_first()?;
            self.leased.insert(place, (job, Instant::now()));
            Some(job)
        };
        Ok((0..count).map_while(lease).collect())
    }

    fn renew(&mut self, jobs: &[JobId]) -> Result<()> {
        for place in jobs.iter().filter_map(|job| self.places.get(job)) {
            self.leased.entry(*place).and_modify(|(_, since)| *since = Instant::now());
        }
        Ok(())
    }

    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>> {
        let expired = self.leased.values().filter(|(_, since)| since.elapsed() >= lease);
        Ok(expired.map(|&(job, _)| job).collect())
    }

    fn remove(&mut self, jobs: &[JobId]) -> Result<()> {
        for place in jobs.iter().filter_map(|job| self.places.remove(job)) {
            self.waiting.remove(&place);
            self.leased.remove(&place);
        }
        Ok(())
    }
}
