//! What describes a kind of job.

use tabiya_shared::{message, message::Message};

use crate::v1;

/// The result of reading, running or checking a job.
pub type Result<T, E = Message> = std::result::Result<T, E>;

/// One kind of job, implemented on its input. The coordinator encodes a job, a worker runs it, and
/// the coordinator decodes the reply.
pub trait JobKind: Send + Sync + 'static {
    /// Its message in a `Job`.
    type Job;
    /// Its message in a `JobResult`.
    type Reply;
    type Output: Send + 'static;

    fn needs(_job: &Self::Job) -> Needs {
        Needs::Nothing
    }

    /// The parts that travel to each worker only once.
    fn attachments(_job: &mut Self::Job) -> Vec<&mut v1::Attachment> {
        Vec::new()
    }

    /// Equal inputs give equal messages.
    fn encode(&self) -> Self::Job;

    /// Checks a worker's reply against the input, and converts it.
    fn decode(&self, reply: Self::Reply) -> Result<Self::Output>;

    /// Further checks, which cost so much that they are made only on remote workers' outputs.
    fn audit(&self, _output: &Self::Output) -> Result<()> {
        Ok(())
    }
}

/// A [`JobKind`] that has its row in the table of kinds, which implements this.
pub trait Task: JobKind {
    /// [`encode`](JobKind::encode), in a `Job`.
    fn job(&self) -> v1::Job;

    /// [`decode`](JobKind::decode), from a `JobResult`.
    fn output(&self, result: v1::JobResult) -> Result<Self::Output>;
}

/// What a worker must have to be given a job.
#[derive(PartialEq)]
pub enum Needs {
    /// Only a core.
    Nothing,
    /// The cluster's engine.
    Engine,
    /// These devices. There are none if only a network plays.
    Devices(Vec<v1::Engine>),
}

/// For a job that no coordinator of this release would send.
pub fn unreadable() -> Message {
    message!("job-unreadable")
}

/// For a reply of the wrong shape.
pub fn misfit() -> Message {
    message!("result-misfit")
}
