//! What a worker does for each kind of job.

pub mod games;
pub mod solve;
