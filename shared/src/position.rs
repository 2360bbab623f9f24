//! A position's identity, and FEN.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{
    CastlingMode, Chess, EnPassantMode, Move, Position, PositionError,
    fen::{Epd, Fen},
    zobrist::Zobrist64,
};

use crate::{error_enum, text::excerpt};

/// Names a position however it was reached: pieces, turn, castling rights and a legal en passant
/// square, but no move counters.
///
/// ```
/// use tabiya_shared::{line::Line, position::PositionId};
///
/// let id = |moves: &str| PositionId::of(&moves.parse::<Line>().unwrap().end());
/// assert_eq!(id("1. c4 d5 2. d4"), id("1. d4 d5 2. c4"));
/// assert_eq!(id("").to_string(), "463b96181691fc9c");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PositionId(pub u64);

impl PositionId {
    /// The identity of `position`.
    pub fn of(position: &Chess) -> PositionId {
        PositionId(position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0)
    }
}

impl fmt::Display for PositionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

error_enum! {
    /// Text that is no FEN of a legal position.
    #[derive(Debug)]
    pub enum FenError {
        Illegal { fen: String, cause: String } = "illegal-fen",
    }
}

/// Reads a FEN, with or without its move counters. Castling rights and an en passant square that
/// the board rules out are dropped, as board editors often leave them in.
pub fn parse_fen(text: &str) -> Result<Chess, FenError> {
    let refuse = |cause: String| FenError::Illegal { fen: excerpt(text.as_bytes()), cause };
    let fields = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let fen = Fen::from_ascii(fields.as_bytes()).map_err(|error| refuse(error.to_string()))?;
    fen.into_position(CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error| refuse(error.to_string()))
}

/// The position after `m`, which must be legal in `position`.
#[inline]
pub fn after(position: &Chess, m: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(m);
    next
}

/// The FEN of `position`, with its own move counters.
pub fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// The first four fields of the FEN: the same text for every way to reach `position`.
pub fn epd(position: &Chess) -> String {
    Epd::from_position(position, EnPassantMode::Legal).to_string()
}

/// Half-moves played before `position`, by its move counter.
pub fn ply(position: &Chess) -> u32 {
    (position.fullmoves().get() - 1).saturating_mul(2).saturating_add(position.turn().fold_wb(0, 1))
}

/// Writes a position as its FEN, for `#[serde(with = "as_fen")]`.
pub mod as_fen {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use shakmaty::Chess;

    /// Writes the FEN.
    pub fn serialize<S: Serializer>(position: &Chess, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&super::fen(position))
    }

    /// Reads the FEN.
    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Chess, D::Error> {
        super::parse_fen(&String::deserialize(input)?).map_err(D::Error::custom)
    }
}
