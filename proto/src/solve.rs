//! Solving part of an almanac as a job.
