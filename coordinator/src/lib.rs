//! Tabiya's coordinator: the store, the job queue, the operations that use them, and the command
//! line, gRPC and HTTP doors onto those operations.

pub mod almanac;
pub mod analyses;
pub mod books;
pub mod build;
pub mod cli;
pub mod context;
pub mod error;
pub mod evaluate;
pub mod explorer;
pub mod files;
pub mod ingest;
pub mod jobs;
pub mod operation;
pub mod progress;
pub mod runs;
pub mod schedule;
pub mod server;
pub mod session;
pub mod source;
pub mod store;
pub mod web;
