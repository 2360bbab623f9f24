//! How far a club player calculates: a move, the reply and one more move, and then all captures.

use std::cmp::Reverse;

use shakmaty::{Chess, Color, Move, MoveList, Position, Role, Square};

/// The value of giving mate. It bounds every other value.
pub const MATE: i32 = 10_000;
/// The half-moves that are searched in full after a candidate move.
const HORIZON: i32 = 2;
/// Captures are followed for this many more half-moves.
const EXCHANGES: i32 = 6;
/// No move changes the evaluation by more than this, besides what it takes.
const POSITIONAL: i32 = 60;
/// With this few pieces besides kings and pawns, kings come out and pawns run.
const ENDGAME_PIECES: usize = 6;

/// What `after` is worth to the side that has just moved, in centipawns. A value of `floor` or
/// less is only known to be that low.
pub fn value(after: &Chess, floor: i32) -> i32 {
    -search(after, HORIZON, -MATE, -floor)
}

fn search(position: &Chess, depth: i32, mut alpha: i32, beta: i32) -> i32 {
    let (standing, in_check) = (evaluate(position), position.is_check());
    if depth <= 0 && (!in_check && standing >= beta || depth <= -EXCHANGES) {
        return standing.clamp(alpha, beta);
    }
    let mut moves: MoveList = position.legal_moves();
    if moves.is_empty() {
        // A later mate is worth less, so that the nearest is played.
        return if in_check { 100 * (HORIZON - depth) - MATE } else { 0 }.clamp(alpha, beta);
    }
    if depth <= 0 && !in_check {
        alpha = alpha.max(standing);
        moves.retain(|&mut m| gain(m) > 0 && standing + gain(m) + POSITIONAL > alpha);
    }
    // No two moves have the same key, so the order does not depend on the sorting algorithm.
    moves.sort_unstable_by_key(|&m| (Reverse(gain(m)), m.role(), m.from(), m.to(), m.promotion()));
    for m in moves {
        let mut next = position.clone();
        next.play_unchecked(m);
        let is_futile = depth == 1 && standing + gain(m) + POSITIONAL <= alpha && !next.is_check();
        if !is_futile {
            alpha = alpha.max(-search(&next, depth - 1, -beta, -alpha));
        }
        if alpha >= beta {
            return beta;
        }
    }
    alpha
}

fn worth(role: Role) -> i32 {
    [100, 310, 320, 500, 900, 0][role as usize - 1]
}

fn gain(m: Move) -> i32 {
    m.capture().map_or(0, worth) + m.promotion().map_or(0, worth)
}

/// Material, and little else: judging positions is left to the model of people's moves. That
/// knows only openings, so the endgame's first lessons are here.
fn evaluate(position: &Chess) -> i32 {
    let board = position.board();
    let is_endgame = (board.occupied() ^ board.pawns() ^ board.kings()).count() <= ENDGAME_PIECES;
    let side = |color: Color| {
        let ours = board.by_color(color);
        let material = |role| worth(role) * (board.by_role(role) & ours).count() as i32;
        let mut sum: i32 = Role::ALL.into_iter().map(material).sum();
        let mut centred = board.knights() | board.bishops();
        if is_endgame {
            centred |= board.kings();
            let advance = |at: Square| color.relative_rank(at.rank()) as i32 - 1;
            sum += (board.pawns() & ours).into_iter().map(|at| 3 * advance(at).pow(2)).sum::<i32>();
        }
        sum + (centred & ours).into_iter().map(|at| 4 * centrality(at)).sum::<i32>()
    };
    side(position.turn()) - side(!position.turn())
}

/// From 0 in a corner to 6 in the centre.
fn centrality(at: Square) -> i32 {
    let inward = |line: i32| line.min(7 - line);
    inward(at.file() as i32) + inward(at.rank() as i32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    #[test]
    fn it_sees_a_hanging_piece_a_fork_and_a_mate() {
        let of = |moves: &str| value(&moves.parse::<Line>().unwrap().end(), -MATE);
        assert!(of("e4 e5 Nf3 Nc6").abs() < 60);
        assert!(of("e4 e5 Nf3 Qh4") < -700);
        assert!(of("e4 e5 Nf3 Bd6 d4 Nf6") < -90);
        assert!(of("e4 e5 Bc4 Nc6 Qh5 Nf6") < -9000);
        assert_eq!(of("f3 e5 g4 Qh4"), MATE);
    }
}
