//! The commands that fill, ask and look after the store.

pub mod analyse;
pub mod analyses;
pub mod ingest;
mod positions;
pub mod query;
pub mod sources;
pub mod store;
