//! Tabiya's gRPC protocol, and the kinds of job that travel by it.
//!
//! A kind of job is its messages in `tabiya/job.proto`, a [`JobKind`] in a module of its own, a
//! row of the table at the end of this file, and its work in the worker's `jobs.rs`.

pub mod fold;
pub mod games;
mod job_id;
mod kind;
pub mod play;
pub mod predict;
pub mod search;
pub mod trial;

pub use job_id::JobId;
pub use kind::{JobKind, Needs, Result, Task, misfit, unreadable};
use tabiya_shared::{message, message::Message};

/// The code generated from `tabiya/*.proto`, which `tests/generated.rs` keeps up to date.
#[allow(missing_docs)]
pub mod v1 {
    include!("../generated/tabiya.v1.rs");
}

/// The protocol's number. A worker with another is refused.
pub const PROTOCOL: u32 = 3;

/// The encoded `FileDescriptorSet` of the protocol, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!("../generated/descriptors.bin");

/// Ties each field of `Job` and `JobResult` to its [`JobKind`] and its name. The matches are
/// exhaustive, so a field with no row does not compile.
macro_rules! job_kinds {
    ($($field:ident($job:pat) => $kind:ty, $name:expr;)*) => {
        $(impl Task for $kind {
            fn job(&self) -> v1::Job {
                v1::Job { kind: Some(v1::job::Kind::$field(self.encode().into())) }
            }

            fn output(&self, result: v1::JobResult) -> Result<Self::Output> {
                let Some(v1::job_result::Kind::$field(reply)) = result.kind else {
                    return Err(message!("result-of-other-kind"));
                };
                self.decode(reply)
            }
        })*

        impl v1::Job {
            /// Such as "parsing games".
            pub fn name(&self) -> Message {
                match &self.kind {
                    $(Some(v1::job::Kind::$field($job)) => $name,)*
                    None => unreadable(),
                }
            }

            pub fn needs(&self) -> Needs {
                match &self.kind {
                    $(Some(v1::job::Kind::$field(job)) => <$kind>::needs(job),)*
                    None => Needs::Nothing,
                }
            }

            pub fn attachments(&mut self) -> Vec<&mut v1::Attachment> {
                match &mut self.kind {
                    $(Some(v1::job::Kind::$field(job)) => <$kind>::attachments(job),)*
                    None => Vec::new(),
                }
            }
        }
    };
}

job_kinds! {
    Search(job) => search::SearchTask, message!("job-search", epd = job.epd);
    Parse(_) => games::Parse, message!("job-parse");
    Count(_) => games::Count, message!("job-count");
    Play(_) => play::PlayTask, message!("job-play");
    Predict(_) => predict::PredictTask, message!("job-predict");
    Fold(_) => fold::FoldTask, message!("job-fold");
    Trial(_) => trial::Trial, message!("job-trial");
}
