//! What the model sees of a position and of each move, always from the mover's side of the board.

use std::cmp::Ordering;

use shakmaty::{Bitboard, Board, Chess, Color, Move, Piece, Position, Role, Square, attacks};

const PIECE_SQUARES: usize = 6 * 64;
/// How many different facts [`layout`] can name.
pub const LAYOUTS: usize = 2 * PIECE_SQUARES + 2;
/// How many different pairs of a piece and its target there are.
pub const TARGETS: usize = PIECE_SQUARES;

/// How many values each of a move's traits can take. The first is the piece and its target.
const TRAIT_SIZES: [usize; TRAITS] =
    [TARGETS, PIECE_SQUARES, 6 * 6 * 4, 6 * 4 * 4, 6 * 3, 6 * 6 * 2, 6 * 2, 6 * 6, 6 * 2, 6 * 4];
/// How many traits a move has.
pub const TRAITS: usize = 10;
/// How many values all traits have together.
pub const TRAIT_VALUES: usize = {
    let (mut sum, mut index) = (0, 0);
    while index < TRAITS {
        sum += TRAIT_SIZES[index];
        index += 1;
    }
    sum
};

/// The mover's colour, and each way in which the board differs from the initial one.
pub fn layout(position: &Chess) -> Vec<u16> {
    let (us, start) = (position.turn(), Board::new());
    let mut facts = vec![(2 * PIECE_SQUARES + us as usize) as u16];
    for (side, color) in [us, !us].into_iter().enumerate() {
        for role in Role::ALL {
            let piece = Piece { color, role };
            let changed = position.board().by_piece(piece) ^ start.by_piece(piece);
            facts.extend(
                changed.into_iter().map(|at| (side * PIECE_SQUARES + placed(us, role, at)) as u16),
            );
        }
    }
    facts
}

/// The traits of each of `moves`, as indices below [`TRAIT_VALUES`].
pub fn traits(position: &Chess, moves: &[Move]) -> Vec<[u16; TRAITS]> {
    let (us, board) = (position.turn(), position.board());
    let balance = (balance(board, us) as isize + 1) as usize;
    let at_stake = costliest_in_danger(board, us);
    let age = (position.fullmoves().get() as usize / 3).min(3);

    let describe = |&m: &Move| {
        let (role, from, to) = (m.role(), m.from().unwrap_or(m.to()), m.to());
        let mut after = position.clone();
        after.play_unchecked(m);
        let next = after.board();
        let mover = role as usize - 1;
        let victim = m.capture().map_or(0, |role| role as usize);
        let landing = if m.is_castle() { 0 } else { danger(next, to, us) };
        let safe = usize::from(landing < 2);
        let struck = attacks::attacks(to, role.of(us), next.occupied()) & next.by_color(!us);
        let threatened = (struck & !next.kings())
            .into_iter()
            .filter(|&at| danger(next, at, !us) >= 2)
            .filter_map(|at| next.role_at(at))
            .max();
        let values = [
            placed(us, role, to),
            placed(us, role, from),
            (mover * 6 + victim) * 4 + landing,
            (mover * 4 + danger(board, from, us)) * 4 + landing,
            victim * 3 + balance,
            (mover * 6 + threatened.map_or(0, |role| role as usize)) * 2 + safe,
            if after.is_check() { (mover + 1).min(5) * 2 + safe } else { 0 },
            at_stake * 6 + costliest_in_danger(next, us),
            mover * 2 + usize::from(us.relative_rank(to.rank()) < us.relative_rank(from.rank())),
            mover * 4 + age,
        ];
        let mut offset = 0;
        std::array::from_fn(|index| {
            offset += TRAIT_SIZES[index];
            (offset - TRAIT_SIZES[index] + values[index]) as u16
        })
    };
    moves.iter().map(describe).collect()
}

/// Whether `us` has more material than the other side.
pub fn balance(board: &Board, us: Color) -> Ordering {
    let material =
        |color| -> u8 { board.by_color(color).into_iter().map(|at| worth_at(board, at)).sum() };
    material(us).cmp(&material(!us))
}

fn placed(us: Color, role: Role, at: Square) -> usize {
    (role as usize - 1) * 64 + us.fold_wb(at, at.flip_vertical()) as usize
}

fn worth_at(board: &Board, at: Square) -> u8 {
    board.role_at(at).map_or(0, |role| [1, 3, 3, 5, 9, 20][role as usize - 1])
}

/// How a piece of `owner` stands: 0 unattacked, 1 attacked but held, 2 outnumbered or attacked by
/// a cheaper piece, 3 hanging.
fn danger(board: &Board, at: Square, owner: Color) -> usize {
    let attackers = board.attacks_to(at, !owner, board.occupied());
    if attackers.is_empty() {
        return 0;
    }
    let defenders = board.attacks_to(at, owner, board.occupied());
    let cheapest = |pieces: Bitboard| pieces.into_iter().map(|from| worth_at(board, from)).min();
    let worth = Some(worth_at(board, at));
    if defenders.is_empty() {
        3
    } else if cheapest(attackers) < worth
        || attackers.count() > defenders.count() && cheapest(defenders) >= cheapest(attackers)
    {
        2
    } else {
        1
    }
}

/// The role, from 1 for a pawn, of the best piece that `owner` stands to lose; or 0.
fn costliest_in_danger(board: &Board, owner: Color) -> usize {
    let mut under_fire = Bitboard::EMPTY;
    for from in board.by_color(!owner) {
        under_fire |= board.attacks_from(from);
    }
    (under_fire & board.by_color(owner) & !board.kings())
        .into_iter()
        .filter(|&at| danger(board, at, owner) >= 2)
        .filter_map(|at| board.role_at(at))
        .max()
        .map_or(0, |role| role as usize)
}
