//! A short cut for the nine moves in ten that are a piece and a square, or a pawn's push or capture.
//! Reading moves is the largest part of an ingest, and this lists no legal moves.

use shakmaty::{Bitboard, Chess, File, Move, Position, Rank, Role, Square, attacks};

/// The move, if it is plain and legal. Anything else is left to the full rules.
#[inline]
pub(super) fn plain_move(position: &Chess, text: &[u8]) -> Option<Move> {
    let text = &text[..text.len() - usize::from(*text.last()? == b'+')];
    let (&[.., file, rank], length @ 2..=4) = (text, text.len()) else { return None };
    let (file, rank) = (file.wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
    let role = ROLES[usize::from(text[0])]?;
    // Which piece moves is unpredictable, so this computes where it might branch.
    let (is_pawn, takes) = (role == Role::Pawn, (length == 4) & (text[1] == b'x'));
    if (file | rank > 7) | !(takes | (length == 3 - usize::from(is_pawn))) {
        return None;
    }
    let to = Square::new(u32::from(file | rank << 3));
    let (board, turn) = (position.board(), position.turn());
    let (occupied, target) = (board.occupied(), Bitboard::from_square(to));
    let back = |squares: Bitboard| squares.shift(turn.fold_wb(-8, 8));
    let pushers = back(target & !occupied)
        | back(back(target & !occupied) & !occupied) & turn.relative_rank(Rank::Second);
    let takers = attacks::pawn_attacks(!turn, to)
        & File::new(u32::from(text[0].wrapping_sub(b'a') & 7))
        & Bitboard(u64::from(occupied.contains(to)).wrapping_neg());
    let pawns = [pushers, takers][usize::from(takes)]
        & Bitboard(u64::from(!Bitboard::BACKRANKS.contains(to)).wrapping_neg());
    let (diagonals, lines) = RAYS[to as usize];
    let reach = [pawns, attacks::knight_attacks(to), diagonals, lines, diagonals | lines]
        [role as usize - 1];
    let is_open = |from: Square, to: Square, occupied: Bitboard| {
        (attacks::between(from, to) & occupied).is_empty()
    };
    let mut origins = reach & position.our(role);
    if origins.more_than_one() {
        origins = origins.into_iter().filter(|&from| is_open(from, to, occupied)).collect();
    }
    let from = origins
        .single_square()
        .filter(|&from| is_open(from, to, occupied) & !position.us().contains(to))?;

    let (king, foes, after) =
        (board.king_of(turn)?, position.them() & !target, occupied.without(from) | target);
    let (diagonals, lines) = RAYS[king as usize];
    let steppers = attacks::knight_attacks(king) & board.knights()
        | attacks::pawn_attacks(turn, king) & board.pawns();
    let sliders = diagonals & board.bishops_and_queens() | lines & board.rooks_and_queens();
    let is_safe = (steppers & foes).is_empty()
        && !(sliders & foes).into_iter().any(|foe| is_open(foe, king, after));
    is_safe.then(|| Move::Normal { role, from, capture: board.role_at(to), to, promotion: None })
}

/// The piece that a plain move's first letter stands for.
static ROLES: [Option<Role>; 256] = {
    let mut roles = [None; 256];
    let mut file = b'a';
    while file <= b'h' {
        roles[file as usize] = Some(Role::Pawn);
        file += 1;
    }
    roles[b'N' as usize] = Some(Role::Knight);
    roles[b'B' as usize] = Some(Role::Bishop);
    roles[b'R' as usize] = Some(Role::Rook);
    roles[b'Q' as usize] = Some(Role::Queen);
    roles
};

/// A bishop's and a rook's reach on an empty board. Unlike the full tables, they stay in cache.
static RAYS: [(Bitboard, Bitboard); 64] = {
    let mut rays = [(Bitboard::EMPTY, Bitboard::EMPTY); 64];
    let mut square = 0;
    while square < 64 {
        let from = Square::ALL[square];
        rays[square] = (
            attacks::bishop_attacks(from, Bitboard::EMPTY),
            attacks::rook_attacks(from, Bitboard::EMPTY),
        );
        square += 1;
    }
    rays
};

#[cfg(test)]
mod tests {
    use super::{super::any_move, *};

    #[test]
    fn the_short_cut_never_disagrees_with_the_rules() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..10 {
            let mut position = Chess::default();
            for _ in 0..150 {
                for (head, to) in ["", "N", "Bx", "R", "Qx", "ax", "bx", "ex"]
                    .iter()
                    .flat_map(|head| Square::ALL.map(|to| (head, to)))
                {
                    let text = format!("{head}{to}");
                    if let Some(m) = plain_move(&position, text.as_bytes()) {
                        assert_eq!(any_move(&position, text.as_bytes()), Ok(m));
                        taken += 1;
                    }
                }
                let Some(m) = random.choice(position.legal_moves()) else { break };
                position.play_unchecked(m);
            }
        }
        assert!(taken > 10_000);
    }
}
