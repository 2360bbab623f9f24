//! By default nobody is admin without a secret, incomplete work fails, and the store loses nothing.

#![cfg(unix)]

mod access;
mod ingest;
mod upgrade;
