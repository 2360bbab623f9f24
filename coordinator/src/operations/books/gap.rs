//! Where games leave a book, as reports give it.

use serde::{Deserialize, Serialize};
use tabiya_shared::{position, walk::Gap};

/// A position that the book has no move for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedGap {
    pub fen: String,
    /// The likeliest way to it, in SAN.
    pub line: String,
    /// The share of games that leave the book there.
    pub reach: f64,
}

impl From<&Gap> for ReportedGap {
    fn from(gap: &Gap) -> ReportedGap {
        let fen = position::fen(&gap.line.end());
        ReportedGap { fen, line: gap.line.to_string(), reach: gap.reach }
    }
}
