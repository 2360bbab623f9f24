//! How far a score from few games is distrusted, and in favour of what.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{message::Message, text::choice};

choice! {
    /// What a move's score is pulled toward.
    Prior {
        /// A half.
        Even = "even",
        /// The score of the position that the move is played in.
        Parent = "parent",
        /// That score, moved by how much the engine prefers what comes of the move, with the
        /// mistakes that people then make, to what comes of the others played there.
        Engine = "engine",
    } else Message::Text("scores are smoothed toward even, parent or engine".into())
}

/// Shrinks a score to `(games × score + k × prior) / (games + k)`.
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
