//! Parsing and counting games as jobs.
