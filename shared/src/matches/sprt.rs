//! The generalised sequential probability ratio test, as fishtest has it.
//!
//! For each hypothesis it finds the likeliest distribution of a round's difference in points that
//! has the hypothesis's mean. That allows for kinds of round that have yet to occur, which the
//! variance of the sample does not, so it holds for books that differ in few rounds.

use serde::{Deserialize, Serialize};

use super::statistics::{Comparison, STEPS};

/// How often the test may accept either hypothesis when the other is true.
const ERROR_RATE: f64 = 0.05;
/// The rounds that count for a difference of whole or half points that has not occurred.
const UNSEEN: f64 = 1e-3;
/// Wald's bound lets 7% of errors through when hardly any rounds differ, since the distributions
/// are fitted to the very rounds that they judge. So the ratio must pass it by this much more.
const MARGIN: f64 = 0.5;
/// With so many rounds that differ, half of that margin is left.
const HALF_MARGIN_ROUNDS: f64 = 20.0;
const BISECTIONS: u32 = 32;

/// A test between two values of a difference in Elo. It may be consulted after every round, which
/// an interval may not.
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
    /// The test ends when the ratio is this far from 0, or a little further if few rounds differ.
    pub fn bound() -> f64 {
        libm::log((1.0 - ERROR_RATE) / ERROR_RATE)
    }

    /// The logarithm of the likelihood ratio of `elo1` to `elo0`.
    pub fn llr(self, duel: &Comparison) -> f64 {
        misfit(duel, duel.points_of(self.elo0)) - misfit(duel, duel.points_of(self.elo1))
    }

    /// The value that the games have decided for, if they have.
    pub fn decision(self, duel: &Comparison) -> Option<Hypothesis> {
        let ratio = self.llr(duel);
        let favoured = if ratio > 0.0 { Hypothesis::Elo1 } else { Hypothesis::Elo0 };
        (ratio.abs() >= Sprt::bound() + margin(duel)).then_some(favoured)
    }

    /// The verdict of a test that has ended, by a decision or at its last round: whether the games
    /// show that the difference is above `elo0`. A decision for `elo1` always does, and so does a
    /// lead that is far beyond both values. Ask it only once.
    pub fn rules_out_elo0(self, duel: &Comparison) -> bool {
        let points = duel.points_of(self.elo0);
        self.decision(duel) != Some(Hypothesis::Elo0)
            && duel.difference().value > points
            && misfit(duel, points) >= Sprt::bound() + margin(duel)
    }
}

fn margin(duel: &Comparison) -> f64 {
    let differing: f64 = duel.leads.iter().filter(|(lead, _)| **lead != 0).map(|(_, n)| n).sum();
    MARGIN / (1.0 + differing / HALF_MARGIN_ROUNDS)
}

/// The log-likelihood that is lost by holding the mean difference to `mean`.
///
/// A difference `dᵢ` that occurred `nᵢ` times then has a probability in proportion to
/// `nᵢ / (1 + λaᵢ)`, where `aᵢ = dᵢ − mean` and `λ` solves `Σ nᵢaᵢ / (1 + λaᵢ) = 0`.
fn misfit(duel: &Comparison, mean: f64) -> f64 {
    let mut leads = duel.leads.clone();
    for halves in -2..=2 {
        leads.entry(halves * STEPS / 2).or_insert(UNSEEN);
    }
    let term = |(lead, rounds)| (f64::from(lead) / f64::from(STEPS) - mean, rounds);
    let terms: Vec<(f64, f64)> = leads.into_iter().map(term).collect();
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / (1.0 + mean));
    for _ in 0..BISECTIONS {
        let lambda = (low + high) / 2.0;
        if terms.iter().map(|(a, n)| n * a / (1.0 + lambda * a)).sum::<f64>() > 0.0 {
            low = lambda;
        } else {
            high = lambda;
        }
    }
    let lambda = (low + high) / 2.0;
    terms.iter().map(|(a, n)| n * libm::log1p(lambda * a)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matches::{Rng, expected_score};

    /// Fishtest's `LLR_logistic` gave these. Its pair of games scores `(difference + 1) / 2`.
    #[test]
    fn the_ratio_is_fishtest_s() {
        for (elos, counts, expected) in [
            ([-10.0, 0.0], [0, 0, 150, 0, 0], 4.37059),
            ([-10.0, 0.0], [2, 0, 148, 0, 0], -0.58166),
            ([-10.0, 0.0], [3, 1, 290, 2, 1], 2.89215),
            ([0.0, 5.0], [120, 900, 2100, 1010, 140], 3.69049),
            ([-20.0, 20.0], [1, 4, 2, 0, 0], -0.80569),
            ([0.0, 10.0], [0, 0, 0, 0, 12], 0.34047),
        ] {
            let mut duel = Comparison::default();
            for (quarters, count) in (0..).zip(counts) {
                let first = f64::from(quarters) / 4.0;
                (0..count).for_each(|_| duel.add(first, 1.0 - first));
            }
            let [of_elo0, of_elo1] = elos.map(|elo| misfit(&duel, 2.0 * expected_score(elo) - 1.0));
            assert!((of_elo0 - of_elo1 - expected).abs() < 1e-4, "{counts:?}");
        }
    }

    /// The share of 1,000 tests of up to `most` rounds that pass a book which is `truth` Elo
    /// stronger than one that takes `score`. The two differ in a `share` of the rounds.
    fn passes(test: Sprt, truth: f64, score: f64, share: f64, most: u32) -> f64 {
        let level = 400.0 * libm::log10(score / (1.0 - score));
        let lead = expected_score(level + truth) - score;
        let (gains, losses) = ((share + lead) / 2.0, (share - lead) / 2.0);
        assert!(gains >= 0.0 && score >= losses, "no such books exist");
        let passes = |&seed: &u64| {
            let mut duel = Comparison::default();
            for round in 0..most {
                match Rng::new(seed, round).unit() {
                    luck if luck < losses => duel.add(0.0, 1.0),
                    luck if luck < share => duel.add(1.0, 0.0),
                    luck if luck < score + gains => duel.add(1.0, 1.0),
                    _ => duel.add(0.0, 0.0),
                }
                // A look costs far more than a round, and little changes in one that agrees.
                if (round % 16 == 0 || Rng::new(seed, round).unit() < share)
                    && test.decision(&duel).is_some()
                {
                    break;
                }
            }
            test.rules_out_elo0(&duel)
        };
        (0..1000).filter(passes).count() as f64 / 1000.0
    }

    /// Two standard errors above the stated rate.
    const MOST_ERRORS: f64 = 0.064;

    #[test]
    fn it_errs_at_most_once_in_20_however_few_rounds_differ() {
        for (tolerance, score, share) in [(20.0, 0.96, 0.005), (20.0, 0.81, 0.02), (80.0, 0.7, 0.4)]
        {
            let test = Sprt { elo0: -tolerance, elo1: 0.0 };
            let weaker_passes = passes(test, -tolerance, score, share, u32::MAX);
            let equal_fails = 1.0 - passes(test, 0.0, score, share, u32::MAX);
            let errors = [weaker_passes, equal_fails];
            assert!(errors.iter().all(|&rate| rate <= MOST_ERRORS), "{errors:?} at {share}");
        }
    }

    #[test]
    fn a_test_that_runs_out_of_rounds_passes_only_a_clear_lead() {
        let test = Sprt { elo0: -20.0, elo1: 0.0 };
        assert!(passes(test, -20.0, 0.81, 0.02, 100) <= MOST_ERRORS);
        assert!(passes(test, -20.0, 0.5, 0.4, 100) <= MOST_ERRORS);
        assert!(passes(test, 400.0, 0.3, 0.6, 30) > 0.95);
    }
}
