//! Solves part of an almanac.

use tabiya_proto::{Malformed, v1};
use tabiya_shared::solver::Part;

/// Solves the part that `job` holds.
pub fn solve(job: &v1::SolveJob) -> Result<v1::SolveResult, Malformed> {
    Ok(Part::try_from(job)?.solve().into())
}
