//! The side that a book or an almanac plays.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use shakmaty::Color;

/// White, Black or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// White alone.
    White,
    /// Black alone.
    #[default]
    Black,
    /// Whichever colour the game brings.
    Both,
}

/// A word that names no side.
#[derive(Debug, thiserror::Error)]
#[error("a side is white, black or both")]
pub struct UnknownSide;

impl Side {
    /// The colours played, White first.
    pub fn colors(self) -> &'static [Color] {
        match self {
            Side::White => &[Color::White],
            Side::Black => &[Color::Black],
            Side::Both => &[Color::White, Color::Black],
        }
    }
}

impl From<Color> for Side {
    fn from(color: Color) -> Side {
        color.fold_wb(Side::White, Side::Black)
    }
}

impl FromStr for Side {
    type Err = UnknownSide;

    fn from_str(word: &str) -> Result<Side, UnknownSide> {
        match word.trim().to_ascii_lowercase().as_str() {
            "white" => Ok(Side::White),
            "black" => Ok(Side::Black),
            "both" => Ok(Side::Both),
            _ => Err(UnknownSide),
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Side::White => "white",
            Side::Black => "black",
            Side::Both => "both",
        })
    }
}
