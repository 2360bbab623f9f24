//! The side that a book or an almanac plays.

use shakmaty::Color;

use crate::{message, text::choice};

choice! {
    /// White, Black or both.
    #[derive(Default)]
    Side {
        /// White alone.
        White = "white",
        /// Black alone.
        #[default]
        Black = "black",
        /// Whichever colour the game brings.
        Both = "both",
    } else message!("unknown-side")
}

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
