//! How a network sees positions and names moves. Both are from the side to move, with the board
//! mirrored top to bottom for Black.

use shakmaty::{CastlingSide, Chess, Color, Move, Position, Role, Square};

use super::planes::Planes;

/// The current position and the seven before it.
pub(super) const HISTORY: usize = 8;
/// Our six kinds of piece, then theirs, then one for repetition.
const PLANES_PER_POSITION: usize = 13;
pub(super) const INPUT_PLANES: usize = HISTORY * PLANES_PER_POSITION + 8;
/// Of these, 73 name moves.
pub(super) const POLICY_PLANES: usize = 80;

/// Steps by file and rank, clockwise from straight ahead.
const RAYS: [(i32, i32); 8] =
    [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
const JUMPS: [(i32, i32); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
/// A promotion to a knight is named like any other step of the pawn.
const PROMOTIONS: [Role; 3] = [Role::Rook, Role::Bishop, Role::Queen];

/// Lc0's classical input for `current`, which is the last of `history`.
///
/// Two things are left at zero that Lc0 itself fills: the plane that marks a repeated position,
/// and the history of a game that was set up from a FEN.
pub(super) fn input(current: &Chess, history: &[Chess]) -> Planes {
    let us = current.turn();
    let mut planes = Planes::zeros(INPUT_PLANES);
    for (age, position) in history.iter().rev().take(HISTORY).enumerate() {
        for (square, piece) in position.board() {
            let kind = usize::from(piece.color != us) * 6 + usize::from(piece.role) - 1;
            planes.at_mut(seen_by(us, square).to_usize())[age * PLANES_PER_POSITION + kind] = 1.0;
        }
    }
    let may_castle = |color, side| f32::from(current.castles().has(color, side));
    let everywhere = [
        may_castle(us, CastlingSide::QueenSide),
        may_castle(us, CastlingSide::KingSide),
        may_castle(!us, CastlingSide::QueenSide),
        may_castle(!us, CastlingSide::KingSide),
        f32::from(us.is_black()),
        current.halfmoves() as f32,
        // The first was once the move's number. The second shows where the board ends.
        0.0,
        1.0,
    ];
    for square in 0..64 {
        planes.at_mut(square)[HISTORY * PLANES_PER_POSITION..INPUT_PLANES]
            .copy_from_slice(&everywhere);
    }
    planes
}

/// The square and the plane of the policy that stand for a legal move. Castling is the king's
/// move to its rook.
pub(super) fn policy_index(us: Color, legal: Move) -> (Square, usize) {
    let from = seen_by(us, legal.from().expect("chess has no drops"));
    let to = seen_by(us, legal.to());
    let (across, ahead) = (to.file() - from.file(), to.rank() - from.rank());
    let promotion = PROMOTIONS.iter().position(|&role| legal.promotion() == Some(role));
    let plane = if let Some(promotion) = promotion {
        64 + (across + 1) as usize * 3 + promotion
    } else if let Some(jump) = JUMPS.iter().position(|&jump| jump == (across, ahead)) {
        56 + jump
    } else {
        let ray = RAYS.iter().position(|&ray| ray == (across.signum(), ahead.signum()));
        ray.expect("a move leaves its square") * 7 + from.distance(to) as usize - 1
    };
    (from, plane)
}

fn seen_by(us: Color, square: Square) -> Square {
    us.fold_wb(square, square.flip_vertical())
}
