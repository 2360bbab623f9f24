//! Scheduled rebuilds and their releases.
