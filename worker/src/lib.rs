//! Runs Tabiya's jobs, inside the coordinator or as a daemon, and drives UCI engines.

pub mod jobs;
pub mod settings;
pub mod slots;
pub mod uci;
