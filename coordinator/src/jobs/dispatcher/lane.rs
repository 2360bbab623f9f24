//! One queue, and the changes that have yet to reach it.

use std::collections::{BTreeMap, HashSet, VecDeque};

use tabiya_proto::JobId;
use tabiya_shared::message::Message;

use crate::{
    error::Error,
    jobs::queue::{Queue, WorkerId},
};

/// One run's part of a lane.
#[derive(Default)]
pub struct Share {
    pub backlog: VecDeque<JobId>,
    /// How many of its jobs are past the backlog.
    pub admitted: usize,
}

/// Searches and games have a lane of their own, as not every worker has an engine.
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
    pub to_renew: Vec<(JobId, WorkerId)>,
    pub to_remove: Vec<JobId>,
}

impl Lane {
    pub fn new(queue: Box<dyn Queue>) -> Lane {
        Lane {
            queue,
            in_step: false,
            error: None,
            shares: BTreeMap::new(),
            queued: 0,
            reclaimed: Vec::new(),
            unleased: HashSet::new(),
            to_push: Vec::new(),
            to_renew: Vec::new(),
            to_remove: Vec::new(),
        }
    }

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
