//! The side that a book or an almanac plays.

use shakmaty::{Chess, Color, Position};

use crate::{message, position::after, text::choice};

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

    /// That of a book which `knows` a position within two half-moves of its `starts`, or else Black.
    /// A book for a device may leave White's first move to it, so White's second counts too.
    pub fn of_book(starts: &[Chess], knows: &dyn Fn(&Chess) -> bool) -> Side {
        let next = |at: Chess| at.legal_moves().into_iter().map(move |m| after(&at, m));
        let first = starts.iter().cloned().flat_map(next);
        let near = starts.iter().cloned().chain(first.clone()).chain(first.flat_map(next));
        let plays = |color| near.clone().any(|at| at.turn() == color && knows(&at));
        match (plays(Color::White), plays(Color::Black)) {
            (true, true) => Side::Both,
            (true, false) => Side::White,
            (false, _) => Side::Black,
        }
    }
}

impl From<Color> for Side {
    fn from(color: Color) -> Side {
        color.fold_wb(Side::White, Side::Black)
    }
}
