//! What an operator sees of workers and jobs.

use serde::{Deserialize, Serialize};
use tabiya_shared::message::Message;

/// The workers and the queue, at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// The engine that all searches use, once one is known.
    pub engine: Option<String>,
    pub workers: Vec<WorkerStatus>,
    pub queue: QueueStatus,
    /// Jobs done in a second, over the last minute.
    pub jobs_per_second: f64,
    pub totals: Totals,
    pub set_aside: Vec<SetAside>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkerStatus {
    /// What it calls itself; `embedded` for the coordinator's own.
    pub name: String,
    /// How many jobs it runs at once.
    pub slots: usize,
    /// How many it holds, with those that it has yet to start.
    pub jobs: usize,
    /// How many it has done since it joined.
    pub done: u64,
    pub failed: u64,
}

/// The open jobs. A run that waits for a worker before it can name its jobs counts as one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueueStatus {
    /// All of them: the figure to scale workers on.
    pub depth: usize,
    /// Those that no worker has.
    pub waiting: usize,
    /// Those that a worker has.
    pub leased: usize,
    /// Why Redis cannot be used, while it cannot.
    pub error: Option<Message>,
}

/// Counts since the coordinator started.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub done: u64,
    /// Tries that failed or were rejected.
    pub failed: u64,
    /// Leases that expired, or ended with their worker's connection.
    pub lost: u64,
    /// Time that slots spent on the jobs done.
    pub busy_seconds: f64,
}

/// A job that ran out of tries, and so failed the runs that needed it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetAside {
    pub job: String,
    /// What it was to do.
    pub task: Message,
    /// A run that needed it. Retrying the run tries the job again.
    pub run: u64,
    /// What went wrong at each try.
    pub failures: Vec<Message>,
}
