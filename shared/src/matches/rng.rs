//! The luck of one game.

use shakmaty::Move;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::packed_move::PackedMove;

/// A splittable generator: its numbers depend on what they are for, and not on how many were drawn
/// before. Two games of one round therefore share their luck for as long as they can, and a choice
/// does not depend on the order of its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rng(u64);

impl Rng {
    /// The generator of one round of the match with this seed.
    pub fn new(seed: u64, round: u32) -> Rng {
        Rng(0).split(seed).split(round.into())
    }

    /// Another generator, independent for each `purpose`.
    pub fn split(self, purpose: u64) -> Rng {
        Rng(xxh3_64_with_seed(&purpose.to_le_bytes(), self.0))
    }

    /// A number between 0 and 1, and never either.
    pub fn unit(self) -> f64 {
        ((self.0 >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Gumbel noise for `m`: `−ln(−ln u)`. The move with the highest `ln weight + noise` is a
    /// fair draw by weight.
    pub(super) fn gumbel(self, m: Move) -> f64 {
        -libm::log(-libm::log(self.split(PackedMove::from(m).0.into()).unit()))
    }

    /// Draws one of the moves by weight, unless none has any.
    pub fn pick(self, moves: impl IntoIterator<Item = (Move, f64)>) -> Option<Move> {
        let weighted = moves.into_iter().filter(|&(_, weight)| weight > 0.0);
        let scored = weighted.map(|(m, weight)| (m, libm::log(weight) + self.gumbel(m)));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(m, _)| m)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;

    #[test]
    fn moves_are_drawn_by_weight_in_whatever_order_they_come() {
        let moves = Chess::default().legal_moves();
        let weighted = [(moves[0], 6.0), (moves[1], 3.0), (moves[2], 1.0), (moves[3], 0.0)];
        let mut drawn = [0.0; 4];
        for round in 0..10_000 {
            let rng = Rng::new(1, round);
            let m = rng.pick(weighted);
            assert_eq!(m, rng.pick(weighted.into_iter().rev()));
            drawn[moves.iter().position(|&other| Some(other) == m).unwrap()] += 0.001;
        }
        for (drawn, (_, weight)) in drawn.into_iter().zip(weighted) {
            assert!((drawn - weight).abs() <= 0.1 * weight.sqrt(), "{drawn} for {weight}");
        }
    }

    #[test]
    fn a_number_depends_on_the_seed_and_the_round() {
        assert_eq!(Rng::new(7, 0).unit(), Rng::new(7, 0).unit());
        assert_ne!(Rng::new(7, 1).unit(), Rng::new(8, 0).unit());
    }
}
