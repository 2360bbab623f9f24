//! The way from the async threads to work that may block.

use crate::error::{Error, Result};

/// Runs `work` on a thread that may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| match cause.is_panic() {
        true => error!(Job, "request-panicked", "the request panicked, which is a bug in Tabiya"),
        false => error!(Unavailable, "coordinator-stopping", "the coordinator is stopping"),
    })?
}

pub(crate) fn no_runtime(cause: std::io::Error) -> Error {
    error!(Io, "no-networking", "cannot start networking: {cause}", cause)
}
