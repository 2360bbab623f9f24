//! The way from the async threads to work that may block.

use std::any::Any;

use crate::error::{Error, Result};

type Work = Box<dyn FnOnce() -> Result<Box<dyn Any + Send>> + Send>;

/// Runs `work` on a thread that may block. It is boxed, so that tokio's task is compiled only once.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let work: Work = Box::new(|| Ok(Box::new(work()?)));
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => Ok(*outcome?.downcast().expect("it is what the work gave")),
        Err(cause) if cause.is_panic() => Err(error!(Job, "request-panicked")),
        Err(_) => Err(error!(Unavailable, "coordinator-stopping")),
    }
}

pub fn no_runtime(cause: std::io::Error) -> Error {
    error!(Io, "no-networking", cause)
}
