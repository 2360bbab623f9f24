//! How far a search is off. Everything that the optimiser doubts, it doubts by this one model.
//!
//! The error of a score falls with its nodes, and is larger where one side is well ahead. It is
//! also larger where searches have disagreed, since some positions are sharper than others. The
//! figures are from searches of 1,500 to 96,000 nodes against far longer ones, by Stockfish 15.1;
//! `bench-errors` measures them again.

use std::ops::Add;

use super::worth::MAX_CP;

/// The standard error of a search of [`REFERENCE_NODES`] in a level position, in centipawns.
const ERROR: f32 = 27.5;
const REFERENCE_NODES: f32 = 6_000.0;
/// The lead that doubles the error.
const DOUBLING_LEAD: f32 = 300.0;
/// The model weighs as much as this many comparisons of two searches. The fewer, the heavier the
/// tails of its errors.
const MODEL_COMPARISONS: f32 = 4.0;

/// The standard error of a score, in centipawns:
/// `ERROR × (1 + |cp| / DOUBLING_LEAD) × (REFERENCE_NODES / nodes) ^ ⅜`.
pub fn error(cp: f32, nodes: f32) -> f32 {
    let fourth_root = (REFERENCE_NODES / nodes).sqrt().sqrt();
    ERROR * lead_factor(cp) * fourth_root * fourth_root.sqrt()
}

pub fn lead_factor(cp: f32) -> f32 {
    1.0 + cp.abs() / DOUBLING_LEAD
}

/// A score in centipawns, and the nodes behind it. With no nodes, nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub cp: f32,
    pub nodes: f32,
}

impl Score {
    pub fn is_known(self) -> bool {
        self.nodes > 0.0
    }

    /// Two searches share many of their errors, so together they count as one of all their nodes.
    pub fn merged(self, other: Score) -> Score {
        let nodes = self.nodes + other.nodes;
        Score { cp: (self.cp * self.nodes + other.cp * other.nodes) / nodes.max(1e-9), nodes }
    }

    pub fn against(self, other: Score) -> Disagreement {
        if !self.is_known() || !other.is_known() {
            return Disagreement::default();
        }
        let [one, two] = [self, other].map(|score| score.cp.clamp(-MAX_CP, MAX_CP));
        let [a, b] = [self, other].map(|score| error((one + two) / 2.0, score.nodes));
        let gap = one - two;
        Disagreement { squares: gap * gap / (a * a + b * b), comparisons: 1.0 }
    }
}

/// How far searches of one position have differed, in squared standard errors.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disagreement {
    squares: f32,
    comparisons: f32,
}

impl Disagreement {
    /// The variance of errors here, over that of an ordinary position.
    pub fn variance_ratio(self) -> f32 {
        (MODEL_COMPARISONS + self.squares) / (MODEL_COMPARISONS + self.comparisons)
    }
}

impl Add for Disagreement {
    type Output = Disagreement;

    fn add(self, other: Disagreement) -> Disagreement {
        let squares = self.squares + other.squares;
        let comparisons = self.comparisons + other.comparisons;
        Disagreement { squares, comparisons }
    }
}

/// A quantity that is not known exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaussian {
    pub mean: f32,
    pub variance: f32,
}

impl Gaussian {
    pub const fn new(mean: f32, deviation: f32) -> Gaussian {
        Gaussian { mean, variance: deviation * deviation }
    }

    /// What to believe of a score, after expecting this and finding `score`. The best of many noisy
    /// scores is too high, so each is drawn toward what was expected. Blunders are commoner than a
    /// bell curve allows, so the pull is limited, as it is under a Laplace distribution.
    pub fn given(self, score: Score) -> Gaussian {
        if !score.is_known() {
            return self;
        }
        let error = error(self.mean, score.nodes);
        let noise = error * error;
        let uncertainty_left = noise / (noise + self.variance);
        let limit = noise * (2.0 / self.variance).sqrt();
        let pull = (uncertainty_left * (self.mean - score.cp)).clamp(-limit, limit);
        Gaussian { mean: score.cp + pull, variance: uncertainty_left * self.variance }
    }

    /// The larger of two independent quantities, and the chance that it is the first (Clark, 1961).
    pub fn max(self, other: Gaussian) -> (Gaussian, f32) {
        let (gap, spread) = (self.mean - other.mean, (self.variance + other.variance).sqrt());
        if gap.abs() >= 4.0 * spread {
            return if gap >= 0.0 { (self, 1.0) } else { (other, 0.0) };
        }
        let z = gap / spread;
        let chance = 0.5 * libm::erfcf(-z * std::f32::consts::FRAC_1_SQRT_2);
        let bump = spread * libm::expf(-0.5 * z * z) / std::f32::consts::TAU.sqrt();
        let lead = gap * chance + bump;
        let square =
            (gap * gap + self.variance) * chance + other.variance * (1.0 - chance) + gap * bump;
        (Gaussian { mean: other.mean + lead, variance: (square - lead * lead).max(0.0) }, chance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_larger_of_two_standard_normals_has_its_known_moments() {
        let (larger, chance) = Gaussian::new(0.0, 1.0).max(Gaussian::new(0.0, 1.0));
        let pi = std::f32::consts::PI;
        assert!((larger.mean - 1.0 / pi.sqrt()).abs() < 1e-6 && chance == 0.5);
        assert!((larger.variance - (1.0 - 1.0 / pi)).abs() < 1e-6);
        assert_eq!(
            Gaussian::new(1.0, 0.0).max(Gaussian::new(2.0, 0.0)),
            (Gaussian::new(2.0, 0.0), 0.0)
        );
    }

    #[test]
    fn a_short_search_is_shrunk_more_but_a_blunder_stays_one() {
        let believed = |cp, nodes| Gaussian::new(0.0, 30.0).given(Score { cp, nodes }).mean;
        assert!(believed(40.0, 1_500.0) < 20.0 && believed(40.0, 400_000.0) > 37.0);
        assert!(believed(400.0, 1_500.0) > 280.0);
    }

    #[test]
    fn searches_that_disagree_raise_the_error_of_their_position() {
        let score = |cp| Score { cp, nodes: 6_000.0 };
        let [calm, sharp] = [5.0, 150.0].map(|cp| score(0.0).against(score(cp)).variance_ratio());
        assert!(calm < 1.0 && sharp > 2.0, "{calm} {sharp}");
    }
}
