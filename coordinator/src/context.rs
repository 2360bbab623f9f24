//! What an operation works with.

use crate::{
    error::Result,
    jobs::{Hub, Jobs, WorkerArgs},
    progress::Progress,
    store::Store,
};

/// Handles on the store, the workers and whoever is watching.
#[derive(Clone)]
pub struct Context {
    /// The store.
    pub store: Store,
    /// The workers.
    pub jobs: Jobs,
    /// The run's progress.
    pub progress: Progress,
}

impl Context {
    /// A context with workers of its own, in this process. They stop when its last clone is dropped.
    pub fn embedded(store: Store, workers: &WorkerArgs, progress: Progress) -> Result<Context> {
        let jobs = Hub::embedded(&store, workers)?.jobs(None, progress.clone());
        Ok(Context { store, jobs, progress })
    }
}
