//! What engines say: taken from the store if it is there, and otherwise asked for as a job.

pub mod analyses;
pub mod games;
pub mod imported;
mod key;
pub mod loss;
pub mod predictions;
#[cfg(test)]
mod tests;
pub mod typical_loss;
