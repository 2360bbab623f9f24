//! How far a score from few games is distrusted, and in favour of what.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// What a move's score is pulled toward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prior {
    /// A half.
    Even,
    /// The score of the position that the move is played in.
    Parent,
    /// That score, moved by how much the engine prefers what comes of the move, with the mistakes
    /// that people then make, to what comes of the others played there.
    Engine,
}

impl FromStr for Prior {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Prior, &'static str> {
        match word.trim().to_ascii_lowercase().as_str() {
            "even" => Ok(Prior::Even),
            "parent" => Ok(Prior::Parent),
            "engine" => Ok(Prior::Engine),
            _ => Err("scores are smoothed toward even, parent or engine"),
        }
    }
}

/// How far to distrust a score from few games.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smoothing {
    /// How many games the prior counts for.
    pub k: f64,
    pub toward: Prior,
}

impl fmt::Display for Smoothing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let toward = match self.toward {
            Prior::Even => "50%",
            Prior::Parent => "the parent's score",
            Prior::Engine => "the engine's score",
        };
        if self.k == 0.0 {
            f.write_str("none")
        } else {
            write!(f, "{} games toward {toward}", self.k)
        }
    }
}
