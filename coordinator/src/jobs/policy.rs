//! The dispatcher's limits on time and tries.

use std::time::Duration;

/// When jobs are taken back and given up.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// How long a worker keeps a job with no heartbeat.
    pub lease: Duration,
    pub max_tries: u32,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy { lease: Duration::from_secs(30), max_tries: 3 }
    }
}
