//! Elo from pairs of games, and its interval.
//!
//! The two games of a round share their luck, so their results are not independent. As fishtest
//! does with its game pairs, the variance is taken over rounds, and no model of draws is assumed.

use std::{collections::BTreeMap, f64::consts::LN_10};

/// Standard errors in a 95% interval.
const Z: f64 = 1.959_964;
/// Differences in points are rounded to so many steps a point. Only estimated points need it.
pub(super) const STEPS: i32 = 100;

/// The score of a player who is `elo` stronger than its opponent.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::pow(10.0, -elo / 400.0))
}

/// Sums over rounds, in each of which two players meet the same opponent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    rounds: f64,
    sums: [f64; 2],
    squares: [f64; 2],
    products: f64,
    /// How many rounds the first player led by each number of [`STEPS`].
    pub(super) leads: BTreeMap<i32, f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Comparison {
    /// The mean points of the first and of the second.
    pub fn scores(&self) -> [f64; 2] {
        self.sums.map(|sum| sum / self.rounds)
    }

    /// Counts a round in which the first player took `first` points and the other `second`.
    pub fn add(&mut self, first: f64, second: f64) {
        self.add_moments([first, second], 1.0);
        let lead = ((first - second) * f64::from(STEPS)).round() as i32;
        *self.leads.entry(lead).or_default() += 1.0;
    }

    /// How much stronger the first player is.
    pub fn elo(&self) -> Estimate {
        // Losing every game would be infinitely bad, so it counts as just under half a point.
        let least = 0.5 / (self.rounds + 1.0);
        let [first, second] = self.scores().map(|score| elo_of(score.clamp(least, 1.0 - least)));
        let padded = self.padded();
        let slopes = padded.scores().map(|score| 400.0 / LN_10 / (score * (1.0 - score)));
        Estimate { value: first - second, error: padded.error(slopes) }
    }

    /// How many more points a game the first player takes.
    pub fn difference(&self) -> Estimate {
        let [first, second] = self.scores();
        Estimate { value: first - second, error: self.padded().error([1.0; 2]) }
    }

    /// The points a game that a difference of `elo` comes to, at the level of these two players.
    pub(super) fn points_of(&self, elo: f64) -> f64 {
        let [first, second] = self.padded().scores().map(elo_of);
        let level = (first + second) / 2.0;
        expected_score(level + elo / 2.0) - expected_score(level - elo / 2.0)
    }

    fn add_moments(&mut self, points: [f64; 2], weight: f64) {
        self.rounds += weight;
        self.products += weight * points[0] * points[1];
        for (player, points) in points.into_iter().enumerate() {
            self.sums[player] += weight * points;
            self.squares[player] += weight * points * points;
        }
    }

    /// With half a round of each decisive kind, as Agresti and Min add for matched pairs. Without
    /// them, a few rounds that happen to agree would claim to be exact.
    fn padded(&self) -> Comparison {
        let mut padded = Comparison { leads: BTreeMap::new(), ..*self };
        for points in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            padded.add_moments(points, 0.5);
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

fn elo_of(score: f64) -> f64 {
    400.0 * libm::log10(score / (1.0 - score))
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
            Some(comparison.clone())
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
    fn a_clean_sweep_has_a_finite_elo_and_a_wide_interval() {
        let mut comparison = Comparison::default();
        comparison.add(1.0, 0.0);
        let elo = comparison.elo();
        assert!(elo.value.is_finite() && elo.interval()[0] < 0.0, "{elo:?}");
    }

    #[test]
    fn three_points_in_four_against_a_half_are_191_elo() {
        let mut comparison = Comparison::default();
        (0..400).for_each(|round| comparison.add(f64::from(round % 4 > 0), 0.5));
        let elo = comparison.elo();
        assert_eq!([elo.value, elo.margin()].map(f64::round), [191.0, 39.0]);
    }
}
