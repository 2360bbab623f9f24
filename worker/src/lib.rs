//! Runs Tabiya's jobs, inside the coordinator or as a daemon, and drives engines.

mod conversation;
pub mod daemon;
pub mod devices;
mod jobs;
pub mod link;
pub mod logs;
mod peer;
mod port;
mod process;
mod program_files;
pub mod programs;
pub mod resources;
pub mod secret;
pub mod settings;
pub mod signals;
pub mod slots;
pub mod transfer;
pub mod uci;
