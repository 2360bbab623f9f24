//! The way from the async threads to work that may block.

use crate::error::{Error, Kind, Result};

/// Runs `work` on a thread that may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| match cause.is_panic() {
        true => Kind::Job.error("the request panicked, which is a bug in Tabiya"),
        false => Kind::Unavailable.error("the coordinator is stopping"),
    })?
}

pub(crate) fn no_runtime(cause: std::io::Error) -> Error {
    Kind::Io.error(format!("cannot start networking: {cause}"))
}
