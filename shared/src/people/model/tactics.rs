//! The traits of a move that take static exchanges and a look at the replies.

use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Role, Square, attacks};

/// How many values each of the [`traits`] can take.
pub const SIZES: [usize; 8] =
    [6 * 9 * 2, 11 * 6, 6 * 3 * 4, 6 * 7 * 7, 6 * 4 * 4, 3 * 3 * 3 * 3, 6 * 8 * 3, 6 * 3 * 2 * 4];

/// What describes each move in `position`, given the position after it.
pub fn traits(position: &Chess) -> impl Fn(Move, &Chess) -> [usize; SIZES.len()] {
    let (us, board) = (position.turn(), position.board());
    let [at_stake, on_offer] = [!us, us].map(|taker| threats(board, taker).max().unwrap_or(0));
    let (peril, reach) = (king_peril(board, us), under_fire(board, us).count());

    move |play, after| {
        let (next, to, replies) = (after.board(), play.to(), after.legal_moves());
        let mover = play.role() as usize - 1;
        let won = play.capture().map_or(0, worth);
        let best_reply = |wanted: Bitboard| {
            let captures = replies.iter().filter(|reply| wanted.contains(reply.to()));
            let gains = captures.filter_map(|reply| {
                let occupied = next.occupied().without(reply.from()?);
                Some(
                    worth(reply.capture()?)
                        - exchange(next, reply.to(), reply.role(), us, occupied),
                )
            });
            gains.fold(0, i32::max)
        };
        let (threat, targets) =
            threats(next, us).fold((0, 0), |(best, count), gain| (best.max(gain), count + 1));
        let guards = |color| next.attacks_to(to, color, next.occupied()).count().min(3);
        let safe = !under_fire(next, us);
        let checks = replies.iter().filter(|reply| {
            let covered = || attacks::attacks(reply.to(), reply.role().of(!us), next.occupied());
            safe.contains(reply.to()) && (covered() & next.kings() & next.by_color(us)).any()
        });
        let escapes = if after.is_check() { replies.len().min(2) } else { 3 };
        let rights = |position: &Chess| position.castles().has_color(us);
        let kind = if play.is_castle() || play.is_en_passant() {
            2
        } else {
            usize::from(rights(position) && !rights(after))
        };
        let space = (8 + (!safe).count()).saturating_sub(reach).min(15) / 2;
        let pinned = behind(board, play.from().unwrap_or(to), !us);
        [
            (mover * 9 + level(won - best_reply(to.into()), -4, 4)) * 2 + usize::from(won > 0),
            level(won - best_reply(Bitboard::FULL), -5, 5) * 6 + level(at_stake, 0, 5),
            (level(threat, 0, 5) * 3 + targets.min(2)) * 4 + level(on_offer, 0, 3),
            (mover * 7 + pinned) * 7 + skewered(next, to, us),
            (mover * 4 + guards(us)) * 4 + guards(!us),
            ((peril * 3 + king_peril(next, us)) * 3 + king_peril(next, !us)) * 3
                + checks.count().min(2),
            (mover * 8 + space) * 3 + (next.attacks_from(to) & Bitboard::CENTER).count().min(2),
            ((mover * 3 + kind) * 2 + usize::from(position.is_check())) * 4 + escapes,
        ]
    }
}

/// In pawns.
pub fn worth(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 20][role as usize - 1]
}

/// The squares that `attacker` attacks.
pub fn under_fire(board: &Board, attacker: Color) -> Bitboard {
    let (men, occupied) = (board.by_color(attacker), board.occupied());
    let mut squares = board.king_of(attacker).map_or(Bitboard::EMPTY, attacks::king_attacks);
    (men & board.pawns()).for_each(|from| squares |= attacks::pawn_attacks(attacker, from));
    (men & board.knights()).for_each(|from| squares |= attacks::knight_attacks(from));
    (men & board.bishops_and_queens())
        .for_each(|from| squares |= attacks::bishop_attacks(from, occupied));
    (men & board.rooks_and_queens())
        .for_each(|from| squares |= attacks::rook_attacks(from, occupied));
    squares
}

/// `value` counted from `least`, and held to `most`.
fn level(value: i32, least: i32, most: i32) -> usize {
    (value.clamp(least, most) - least) as usize
}

/// Static exchange evaluation: what `taker` wins by capturing the `victim` on `at`, or 0.
fn exchange(board: &Board, at: Square, victim: Role, taker: Color, occupied: Bitboard) -> i32 {
    let attackers = board.attacks_to(at, taker, occupied) & occupied;
    let cheapest = |role| Some((role, (attackers & board.by_role(role)).first()?));
    let Some((role, from)) = Role::ALL.into_iter().find_map(cheapest) else { return 0 };
    (worth(victim) - exchange(board, at, role, !taker, occupied.without(from))).max(0)
}

/// What `taker` wins on each square where it wins something.
fn threats(board: &Board, taker: Color) -> impl Iterator<Item = i32> {
    let targets = under_fire(board, taker) & board.by_color(!taker) & !board.kings();
    let gain = move |at| Some(exchange(board, at, board.role_at(at)?, taker, board.occupied()));
    targets.into_iter().filter_map(gain).filter(|&gain| gain > 0)
}

/// On how many squares next to its king `owner` is outnumbered, up to two.
fn king_peril(board: &Board, owner: Color) -> usize {
    let near = board.king_of(owner).map_or(Bitboard::EMPTY, attacks::king_attacks);
    let force = |at, color| board.attacks_to(at, color, board.occupied()).count();
    let attacked = (near & under_fire(board, !owner)).into_iter();
    attacked.filter(|&at| force(at, !owner) > force(at, owner)).count().min(2)
}

/// The role, from 1 for a pawn, of the best piece that the one on `at` shields from `attacker`.
fn behind(board: &Board, at: Square, attacker: Color) -> usize {
    let sliders = board.attacks_to(at, attacker, board.occupied()) & board.sliders();
    let shielded = sliders.into_iter().filter_map(|from| {
        let through = attacks::attacks(from, board.piece_at(from)?, board.occupied().without(at));
        board.role_at((through & !board.attacks_from(from) & board.by_color(!attacker)).first()?)
    });
    shielded.max().map_or(0, |role| role as usize)
}

/// The best piece [`behind`] those that the piece of `us` on `from` attacks.
fn skewered(board: &Board, from: Square, us: Color) -> usize {
    let struck = board.attacks_from(from) & board.by_color(!us);
    struck.into_iter().map(|at| behind(board, at, us)).max().unwrap_or(0)
}
