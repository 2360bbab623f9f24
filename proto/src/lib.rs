//! Tabiya's gRPC protocol, and the kinds of job that travel by it.
//!
//! A kind of job is its messages in `tabiya/job.proto`, a [`JobKind`] in a module of its own, and a
//! row of the table at the end of this file.

pub mod fold;
pub mod games;
mod job_id;
mod kind;
pub mod play;
pub mod predict;
pub mod search;
pub mod trial;

pub use job_id::JobId;
pub use kind::{Description, JobKind, Needs, Result, Slot, Task, misfit, unreadable};
use tabiya_shared::message;

/// The code generated from `tabiya/*.proto`, which `tests/generated.rs` keeps up to date.
#[allow(missing_docs)]
pub mod v1 {
    include!("../generated/tabiya.v1.rs");
}

/// The protocol's number. A worker with another is refused.
pub const PROTOCOL: u32 = 3;

/// The encoded `FileDescriptorSet` of the protocol, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!("../generated/descriptors.bin");

/// Ties each field of `Job` and `JobResult` to its [`JobKind`]. The matches are exhaustive, so a
/// field with no row does not compile.
macro_rules! job_kinds {
    ($($field:ident => $kind:ty,)*) => {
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
            pub fn describe(&self) -> Description {
                match &self.kind {
                    $(Some(v1::job::Kind::$field(job)) => <$kind>::describe(job),)*
                    None => Description { name: unreadable(), needs: Needs::Nothing },
                }
            }

            pub fn attachments(&mut self) -> Vec<&mut v1::Attachment> {
                match &mut self.kind {
                    $(Some(v1::job::Kind::$field(job)) => <$kind>::attachments(job),)*
                    None => Vec::new(),
                }
            }

            pub fn run(&self, slot: &mut dyn Slot) -> Result<v1::JobResult> {
                let reply = match &self.kind {
                    $(Some(v1::job::Kind::$field(job)) => {
                        v1::job_result::Kind::$field(<$kind>::run(job, slot)?)
                    })*
                    None => return Err(unreadable()),
                };
                Ok(v1::JobResult { kind: Some(reply) })
            }
        }
    };
}

job_kinds! {
    Search => search::SearchTask,
    Parse => games::Parse,
    Count => games::Count,
    Play => play::PlayTask,
    Predict => predict::PredictTask,
    Fold => fold::FoldTask,
    Trial => trial::Trial,
}
