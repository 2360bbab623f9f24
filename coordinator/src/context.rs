//! What an operation works with.

use crate::{
    error::Result,
    jobs::{Hub, Jobs, Policy, WorkerArgs},
    progress::Progress,
    store::Store,
};

/// Handles on the store, the workers and whoever is watching.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub jobs: Jobs,
    pub progress: Progress,
}

impl Context {
    /// A context with workers of its own, in this process. They stop when its last clone is dropped.
    pub fn embedded(store: Store, workers: &WorkerArgs, progress: Progress) -> Result<Context> {
        if workers.workers == Some(0) {
            bail!(Invalid, "no-workers-asked");
        }

        let hub = Hub::start(&store, workers, Policy::default(), Default::default())?;
        let jobs = hub.jobs(None, progress.clone());
        Ok(Context { store, jobs, progress })
    }
}
