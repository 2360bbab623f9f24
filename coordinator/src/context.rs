//! What an operation works with.

use crate::{jobs::Jobs, progress::Progress, store::Store};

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
