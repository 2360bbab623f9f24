//! Elo from pairs of games, its interval, and a sequential test.
//!
//! The two games of a round share their luck, so their results are not independent. As fishtest
//! does with its game pairs, the variance is taken over rounds, and no model of draws is assumed.

use std::f64::consts::LN_10;

use serde::{Deserialize, Serialize};

/// Standard errors in a 95% interval.
const Z: f64 = 1.959_964;
/// How often the sequential test may accept either hypothesis when the other is true.
const ERROR_RATE: f64 = 0.05;

/// The score of a player who is `elo` stronger than its opponent.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::pow(10.0, -elo / 400.0))
}

/// Sums over rounds, in each of which two players meet the same opponent.
///
/// ```
/// use tabiya_shared::matches::Comparison;
///
/// let mut comparison = Comparison::default();
/// (0..400).for_each(|round| comparison.add(f64::from(round % 4 > 0), 0.5));
/// let elo = comparison.elo();
/// assert_eq!([elo.value, elo.margin()].map(f64::round), [191.0, 39.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    rounds: f64,
    sums: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Comparison {
    /// Counts a round in which the first player took `first` points and the other `second`.
    pub fn add(&mut self, first: f64, second: f64) {
        self.add_weighted([first, second], 1.0);
    }

    fn add_weighted(&mut self, points: [f64; 2], weight: f64) {
        self.rounds += weight;
        self.products += weight * points[0] * points[1];
        for (player, points) in points.into_iter().enumerate() {
            self.sums[player] += weight * points;
            self.squares[player] += weight * points * points;
        }
    }

    /// Each player's points a game.
    pub fn scores(&self) -> [f64; 2] {
        self.sums.map(|sum| sum / self.rounds)
    }

    /// How much stronger the first player is.
    pub fn elo(&self) -> Estimate {
        // Losing every game would be infinitely bad, so it counts as just under half a point.
        let least = 0.5 / (self.rounds + 1.0);
        let [first, second] = self.scores().map(|score| {
            let score = score.clamp(least, 1.0 - least);
            400.0 * libm::log10(score / (1.0 - score))
        });
        let padded = self.padded();
        let slopes = padded.scores().map(|score| 400.0 / LN_10 / (score * (1.0 - score)));
        Estimate { value: first - second, error: padded.error(slopes) }
    }

    /// How many more points a game the first player takes.
    pub fn difference(&self) -> Estimate {
        let [first, second] = self.scores();
        Estimate { value: first - second, error: self.padded().error([1.0; 2]) }
    }

    /// With half a round of each decisive kind, as Agresti and Min add for matched pairs. Without
    /// them, a few rounds that happen to agree would claim to be exact.
    fn padded(&self) -> Comparison {
        let mut padded = *self;
        for points in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            padded.add_weighted(points, 0.5);
        }
        padded
    }

    /// The standard error of `a × first score − b × second score`.
    fn error(&self, [a, b]: [f64; 2]) -> f64 {
        let [x, y] = self.scores();
        let [xx, yy] = self.squares.map(|sum| sum / self.rounds);
        let covariance = self.products / self.rounds - x * y;
        let variance = a * a * (xx - x * x) + b * b * (yy - y * y) - 2.0 * a * b * covariance;
        (variance / self.rounds).sqrt()
    }
}

impl Estimate {
    /// Half the width of the 95% interval.
    pub fn margin(self) -> f64 {
        Z * self.error
    }

    pub fn interval(self) -> [f64; 2] {
        [self.value - self.margin(), self.value + self.margin()]
    }
}

/// A sequential probability ratio test between two values of a difference in Elo. It may be
/// consulted after every round, which an interval may not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
}

/// One of the values of an [`Sprt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hypothesis {
    Elo0,
    Elo1,
}

impl Sprt {
    /// The test ends when the ratio is this far from 0.
    pub fn bound() -> f64 {
        libm::log((1.0 - ERROR_RATE) / ERROR_RATE)
    }

    /// In the normal approximation, `LLR = (elo1 − elo0) × (elo − (elo0 + elo1) / 2) / error²`.
    pub fn log_likelihood_ratio(self, elo: Estimate) -> f64 {
        let middle = (self.elo0 + self.elo1) / 2.0;
        (self.elo1 - self.elo0) * (elo.value - middle) / (elo.error * elo.error)
    }

    /// The value that the games have decided for, if they have.
    pub fn accepted(self, elo: Estimate) -> Option<Hypothesis> {
        let ratio = self.log_likelihood_ratio(elo);
        let favoured = if ratio > 0.0 { Hypothesis::Elo1 } else { Hypothesis::Elo0 };
        (ratio.abs() >= Sprt::bound()).then_some(favoured)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matches::Rng;

    /// Rounds of two players so much stronger than their opponent. A tenth of the games are
    /// drawn, and in `shared` of the rounds both have the same luck.
    fn rounds(seed: u64, elos: [f64; 2], shared: f64) -> impl Iterator<Item = Comparison> {
        let scores = elos.map(expected_score);
        (0..).scan(Comparison::default(), move |comparison, round| {
            let rng = Rng::new(seed, round);
            let points = |player: usize| {
                let luck = if rng.unit() < shared { 0 } else { player as u64 };
                match rng.split(luck).unit() - scores[player] {
                    ..-0.05 => 1.0,
                    ..0.05 => 0.5,
                    _ => 0.0,
                }
            };
            comparison.add(points(0), points(1));
            Some(*comparison)
        })
    }

    fn assert_honest(truth: f64, estimate: impl Fn(u64) -> Estimate) {
        let holds = |elo: &Estimate| (elo.value - truth).abs() <= elo.margin();
        let held = (0..1000).map(estimate).filter(holds).count();
        assert!((930..=975).contains(&held), "{held} of 1000 intervals hold {truth}");
    }

    #[test]
    fn the_interval_holds_the_truth_19_times_in_20() {
        for (count, elos, shared) in
            [(30, [50.0, 0.0], 0.0), (200, [260.0, 200.0], 0.1), (300, [100.0, 80.0], 0.8)]
        {
            let elo = |seed| rounds(seed, elos, shared).nth(count - 1).unwrap().elo();
            assert_honest(elos[0] - elos[1], elo);
        }
    }

    #[test]
    fn so_it_does_when_the_match_stops_at_a_precision() {
        assert_honest(60.0, |seed| {
            let mut estimates = rounds(seed, [260.0, 200.0], 0.1).map(|sums| sums.elo());
            estimates.find(|elo| elo.margin() <= 70.0).unwrap()
        });
    }

    #[test]
    fn the_sequential_test_errs_about_once_in_20_either_way() {
        let test = Sprt { elo0: 0.0, elo1: 60.0 };
        for (truth, right) in [(test.elo0, Hypothesis::Elo0), (test.elo1, Hypothesis::Elo1)] {
            let decide = |seed| {
                rounds(seed, [200.0 + truth, 200.0], 0.1).find_map(|sums| test.accepted(sums.elo()))
            };
            let errors = (0..1000).filter(|&seed| decide(seed) != Some(right)).count();
            assert!((20..=65).contains(&errors), "{errors} errors in 1000 tests at {truth}");
        }
    }

    #[test]
    fn a_clean_sweep_has_a_finite_elo_and_a_wide_interval() {
        let mut comparison = Comparison::default();
        comparison.add(1.0, 0.0);
        let elo = comparison.elo();
        assert!(elo.value.is_finite() && elo.interval()[0] < 0.0, "{elo:?}");
    }
}
