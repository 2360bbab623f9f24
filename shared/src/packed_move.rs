//! A move in 16 bits.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Role, Square, uci::UciMove};

/// A move as Polyglot encodes it: target square, origin square and promotion. Castling is the
/// king taking its own rook, so each legal move has one code.
///
/// ```
/// use tabiya_shared::{notation::parse_move, packed_move::PackedMove, shakmaty::Chess};
///
/// let start = Chess::default();
/// let e4 = parse_move(&start, "e4").unwrap();
/// assert_eq!(PackedMove::from(e4), PackedMove(0x031C));
/// assert_eq!(PackedMove(0x031C).to_move(&start), Some(e4));
/// ```
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct PackedMove(pub u16);

impl PackedMove {
    /// No move: a1 to a1.
    pub const NONE: PackedMove = PackedMove(0);

    /// Packs the parts of a move.
    #[inline]
    pub fn new(origin: Square, target: Square, promotion: Option<Role>) -> PackedMove {
        let promotion = promotion.map_or(0, |role| u16::from(role) - 1);
        PackedMove(u16::from(target) | u16::from(origin) << 6 | promotion << 12)
    }

    /// The square that the piece leaves.
    #[inline]
    pub fn origin(self) -> Square {
        Square::new(u32::from(self.0 >> 6 & 63))
    }

    /// The square that the piece reaches; for castling, the rook's.
    #[inline]
    pub fn target(self) -> Square {
        Square::new(u32::from(self.0 & 63))
    }

    /// The piece that a pawn becomes.
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        Role::ALL[1..5].get(usize::from(self.0 >> 12).checked_sub(1)?).copied()
    }

    /// The move, if it is legal in `position`. Castling may be spelt e1g1 as well as e1h1.
    pub fn to_move(self, position: &Chess) -> Option<Move> {
        if self.0 >> 12 > 4 {
            return None;
        }
        self.to_uci().to_move(position).ok()
    }

    /// The squares as they are stored, so castling reads e1h1.
    pub fn to_uci(self) -> UciMove {
        UciMove::Normal { from: self.origin(), to: self.target(), promotion: self.promotion() }
    }
}

impl From<Move> for PackedMove {
    #[inline]
    fn from(m: Move) -> PackedMove {
        PackedMove::new(m.from().unwrap_or(m.to()), m.to(), m.promotion())
    }
}
