//! The almanac as an operation.
