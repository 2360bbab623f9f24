//! Parses PGN and indexes games.

use tabiya_proto::{Malformed, v1};

/// Digests the games in one slice of a source.
pub fn parse(_job: &v1::ParseJob) -> Result<v1::ParseResult, Malformed> {
    Err(Malformed("this worker cannot parse games".into()))
}

/// Indexes one batch of digests.
pub fn count(_job: &v1::CountJob) -> Result<v1::CountResult, Malformed> {
    Err(Malformed("this worker cannot count games".into()))
}
