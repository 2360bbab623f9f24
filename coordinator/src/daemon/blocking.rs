//! The way from the async threads to work that may block.

use crate::error::{Error, Result};

/// Runs `work` on a thread that may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| match cause.is_panic() {
        true => error!(Job, "request-panicked"),
        false => error!(Unavailable, "coordinator-stopping"),
    })?
}

pub fn no_runtime(cause: std::io::Error) -> Error {
    error!(Io, "no-networking", cause)
}
