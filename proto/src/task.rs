//! The typed face of a job.

use crate::v1::{Job, JobResult};

/// A message that breaks the protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct Malformed(pub String);

/// Work that a worker can do.
pub trait Task: Send + Sync + 'static {
    /// What the work gives.
    type Output: Send + 'static;

    /// The message that asks for it. Equal tasks give equal messages.
    fn job(&self) -> Job;

    /// Checks that are too dear for results from this process, and so are made only on those
    /// from remote workers, before [`output`](Task::output).
    fn audit(&self, _result: &JobResult) -> Result<(), Malformed> {
        Ok(())
    }

    /// Checks a worker's answer against the question, and converts it.
    fn output(&self, result: JobResult) -> Result<Self::Output, Malformed>;
}

impl From<Malformed> for tonic::Status {
    fn from(error: Malformed) -> tonic::Status {
        tonic::Status::invalid_argument(error.to_string())
    }
}
