//! The queue in this process's memory.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use tabiya_proto::JobId;

use super::{Queue, WorkerId};
use crate::error::Result;

/// A queue that never fails.
#[derive(Default)]
pub struct MemoryQueue {
    pushed: u64,
    places: HashMap<JobId, u64>,
    waiting: BTreeMap<u64, JobId>,
    leased: BTreeMap<u64, (JobId, Instant)>,
}

impl Queue for MemoryQueue {
    fn open(&mut self) -> Result<()> {
        Ok(())
    }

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

    fn lease(&mut self, workers: &[WorkerId]) -> Result<Vec<(JobId, WorkerId)>> {
        let lease = |&worker| {
            let (place, job) = self.waiting.pop_first()?;
            self.leased.insert(place, (job, Instant::now()));
            Some((job, worker))
        };
        Ok(workers.iter().map_while(lease).collect())
    }

    fn renew(&mut self, leases: &[(JobId, WorkerId)]) -> Result<()> {
        for place in leases.iter().filter_map(|(job, _)| self.places.get(job)) {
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
