//! Tabiya's gRPC protocol, and conversions between its messages and the types of `tabiya-shared`.

mod attachment;
pub mod fold;
pub mod games;
mod job_id;
mod json;
pub mod look_up;
pub mod play;
pub mod predict;
pub mod search;
pub mod solve;
mod task;

pub use job_id::JobId;
pub use task::{Malformed, Task};

/// The code generated from `tabiya/*.proto`.
#[allow(missing_docs)]
pub mod v1 {
    tonic::include_proto!("tabiya.v1");
}

/// The protocol's number. A worker with another is refused.
pub const PROTOCOL: u32 = 1;

/// The encoded `FileDescriptorSet` of the protocol, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
