//! What engines say: taken from the store if it is there, and otherwise asked for as a job.

pub mod analyses;
pub(crate) mod games;
pub(crate) mod imported;
pub(crate) mod lookahead;
pub(crate) mod loss;
pub(crate) mod predictions;
#[cfg(test)]
mod tests;
