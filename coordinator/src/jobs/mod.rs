//! Hands jobs to workers.

/// A handle on the queue.
#[derive(Clone)]
pub struct Jobs;
