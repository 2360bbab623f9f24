//! The order in which jobs are handed out, and the table of who has which since when.
//!
//! A queue holds only ids, and has one user, the dispatcher. It may lose everything at any time:
//! after any error the dispatcher opens it again and pushes what is missing.

mod memory;
mod redis;
#[cfg(test)]
pub mod tests;

use std::{fmt, time::Duration};

use tabiya_proto::JobId;

pub use self::{memory::MemoryQueue, redis::RedisQueue};
use crate::error::Result;

/// Names a worker for as long as one connection of its lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkerId(pub u64);

impl WorkerId {
    /// The workers inside the coordinator.
    pub const EMBEDDED: WorkerId = WorkerId(0);
}

impl fmt::Display for WorkerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Jobs that wait, first in and first out, and jobs that are leased.
pub trait Queue: Send {
    /// Makes the queue usable, at first and after an error.
    fn open(&mut self) -> Result<()>;

    /// Adds those of `jobs` that are not in the queue.
    fn push(&mut self, jobs: &[JobId]) -> Result<()>;

    /// Leases the oldest waiting jobs, one to each of `workers` in turn, while there are any.
    fn lease(&mut self, workers: &[WorkerId]) -> Result<Vec<(JobId, WorkerId)>>;

    /// Starts each lease afresh, in the given worker's name. A job with no lease is left alone.
    fn renew(&mut self, leases: &[(JobId, WorkerId)]) -> Result<()>;

    /// The jobs whose leases have gone unrenewed for `lease` or longer.
    fn expired(&mut self, lease: Duration) -> Result<Vec<JobId>>;

    /// Takes jobs out, whether they wait or are leased.
    fn remove(&mut self, jobs: &[JobId]) -> Result<()>;
}
