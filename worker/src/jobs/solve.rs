//! Solves part of an almanac.

use tabiya_proto::{Malformed, v1};

/// Solves the part that `job` holds.
pub fn solve(_job: &v1::SolveJob) -> Result<v1::SolveResult, Malformed> {
    Err(Malformed("this worker cannot solve".into()))
}
