//! What the end-to-end tests and benchmarks share.

pub mod cluster;
mod sandbox;
pub mod synthetic;

pub use sandbox::{Sandbox, binary, project_root, python};
