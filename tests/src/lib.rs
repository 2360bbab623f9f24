//! What the end-to-end tests and benchmarks share.

pub mod cluster;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub mod faults;
mod packing;
pub mod quality;
mod sandbox;
pub mod synthetic;

pub use packing::pzstd;
pub use sandbox::{SECRET, Sandbox, binary, project_root, python};
