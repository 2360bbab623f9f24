//! How a network sees positions and names moves. Both are from the side to move, with the board
//! mirrored top to bottom for Black.

use std::iter;

use shakmaty::{Board, CastlingSide, Chess, Color, Move, Position, Rank, Role, Square};

use super::planes::Planes;
use crate::position::PositionId;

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
/// The plane that marks a repeated position is left at zero, though Lc0 itself fills it.
pub(super) fn input(current: &Chess, history: &[Chess]) -> Planes {
    let us = current.turn();
    let mut planes = Planes::zeros(INPUT_PLANES);
    let earlier = board_before(&history[0]);
    let boards = history.iter().rev().map(Chess::board).chain(iter::repeat(&earlier));
    for (age, board) in boards.take(HISTORY).enumerate() {
        for (square, piece) in board {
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

/// What stands for every position before the `first` that is known, as with Lc0's default
/// `HistoryFill`. Nothing came before the initial position. Any other is repeated, with the pawn
/// that may be taken en passant back on its first square.
fn board_before(first: &Chess) -> Board {
    if PositionId::of(first) == PositionId::of(&Chess::default()) {
        return Board::empty();
    }
    let (mut board, mover) = (first.board().clone(), !first.turn());
    if let Some(passed) = first.maybe_ep_square() {
        let square = |rank| Square::from_coords(passed.file(), mover.relative_rank(rank));
        board.discard_piece_at(square(Rank::Fourth));
        board.set_piece_at(square(Rank::Second), mover.pawn());
    }
    board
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
