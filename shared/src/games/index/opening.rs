//! The moves with which all games of an index begin, and the positions that they rule out.
//!
//! A pawn never returns to its starting square. So if every game begins 1. e4 c5, none of them
//! reaches a later position with a pawn on e2 or c7.

use shakmaty::{Bitboard, Chess, Color, Position, Rank};
use xxhash_rust::xxh3::xxh3_64;

use crate::packed_move::PackedMove;

/// The starting squares that still have their pawns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HomePawns(Bitboard);

impl HomePawns {
    pub fn of(position: &Chess) -> HomePawns {
        let at_home = |color: Color| {
            position.board().by_piece(color.pawn())
                & Bitboard::from(color.relative_rank(Rank::Second))
        };
        HomePawns(at_home(Color::White) | at_home(Color::Black))
    }

    #[inline]
    pub fn after(self, m: PackedMove) -> HomePawns {
        HomePawns(self.0.without(m.origin()).without(m.target()))
    }

    pub fn hash(self) -> u64 {
        xxh3_64(&self.0.0.to_le_bytes())
    }
}

/// The home pawns before the shared moves, and after each.
pub struct Opening(Vec<HomePawns>);

impl Opening {
    pub fn new(moves: impl Iterator<Item = PackedMove>) -> Opening {
        let mut steps = vec![HomePawns::of(&Chess::default())];
        for m in moves {
            steps.push(steps[steps.len() - 1].after(m));
        }
        steps.dedup();
        Opening(steps)
    }

    /// Whether a game that begins so may reach a position with these pawns.
    #[inline]
    pub fn may_reach(&self, pawns: HomePawns) -> bool {
        self.0.contains(&pawns) || self.0.last().is_some_and(|last| pawns.0.is_subset(last.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    #[test]
    fn a_pawn_that_has_left_rules_out_the_positions_that_still_have_it() {
        let line = |text: &str| text.parse::<Line>().unwrap();
        let sicilian = Opening::new(line("e4 c5 Nf3").moves.into_iter().map(PackedMove::from));
        for (moves, may) in [
            ("Nf3", true),
            ("e4", true),
            ("e4 c5 d4 cxd4", true),
            ("e4 e5", false),
            ("d4 c5", false),
        ] {
            assert_eq!(sicilian.may_reach(HomePawns::of(&line(moves).end())), may, "{moves}");
        }
    }

    #[test]
    fn no_position_of_a_game_is_ruled_out_by_its_own_beginning() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let (mut position, mut moves, mut pawns) = (Chess::default(), Vec::new(), Vec::new());
            while let Some(m) = random.choice(position.legal_moves()).filter(|_| moves.len() < 60) {
                pawns.push(HomePawns::of(&position));
                position.play_unchecked(m);
                moves.push(PackedMove::from(m));
            }
            let opening = Opening::new(moves.iter().copied().take(random.usize(..50)));
            assert!(pawns.into_iter().all(|pawns| opening.may_reach(pawns)));
        }
    }
}
