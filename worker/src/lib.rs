//! Runs Tabiya's jobs, inside the coordinator or as a daemon, and drives UCI engines.

pub mod daemon;
pub mod embedded;
pub mod jobs;
pub mod link;
pub mod logs;
pub mod resources;
pub mod secret;
pub mod settings;
pub mod signals;
pub mod slots;
pub mod transfer;
pub mod uci;
