//! Chooses the smoothing by cross-validation, nested so that the games which choose it do not
//! also judge it.
//!
//! A smoothing is scored by how well it forecasts all of our moves in the fold left out. Scoring
//! it by the gain of its few instructions would be slower, and so noisy as to be a lottery.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Fold, Prior, Runner, Smoothing};
use crate::{games::FOLDS, message};

/// The values of `k` that are tried. Of those that do equally well, the first wins.
const STRENGTHS: [f64; 8] = [100.0, 200.0, 50.0, 500.0, 20.0, 1000.0, 10.0, 5000.0];

/// Cross-validation chooses this `k` or more where moves differ by no more than about three points.
/// People's tastes alone make differences of that size: the folds share them, but other players and
/// other sources do not.
const TASTE: f64 = 200.0;
/// The engine's prior then holds up better, so it counts for this many games.
const TRUSTED: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    #[serde(flatten)]
    pub smoothing: Smoothing,
    /// The squared error that it removes from the results of games left out; more is better.
    pub explained: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    /// The smoothing for all the games.
    pub smoothing: Smoothing,
    /// What was tried; nothing if there was no choice.
    pub trials: Vec<Trial>,
    /// For each fold, the smoothing that the other folds chose.
    pub(super) without: [Smoothing; FOLDS],
}

impl Smoothing {
    /// The smoothings to choose among. With no priors named, a given `k` pulls toward a half.
    pub fn candidates(k: Option<f64>, priors: &[Prior]) -> Vec<Smoothing> {
        let priors = match (priors, k) {
            ([], Some(_)) => &[Prior::Even],
            ([], None) => &[Prior::Parent, Prior::Even][..],
            _ => priors,
        };
        let strengths = k.map_or(STRENGTHS.to_vec(), |k| vec![k]);
        let with = |k| priors.iter().map(move |&toward| Smoothing { k, toward });
        let mut candidates = Vec::new();
        for candidate in strengths.into_iter().flat_map(with) {
            if !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        candidates
    }
}

impl Tuning {
    /// Tries each candidate without each fold, and if `nested`, without each pair of folds too.
    pub(super) fn new<R: Runner>(
        excerpt: &Bytes,
        candidates: &[Smoothing],
        nested: bool,
        runner: &R,
    ) -> Result<Tuning, R::Error> {
        if let [smoothing] = *candidates {
            return Ok(Tuning { smoothing, trials: Vec::new(), without: [smoothing; FOLDS] });
        }
        let pairs = (0..FOLDS).flat_map(|a| (a..FOLDS).map(move |b| (a, b)));
        let pairs: Vec<_> = pairs.filter(|(a, b)| nested || a == b).collect();
        runner.stage(message!("stage-smoothing"), "folds", Some(pairs.len() as u64));
        let fold = |&(a, b): &_| Fold::Tune { without: [a, b], candidates: candidates.to_vec() };
        let results = runner.run_folds(excerpt, pairs.iter().map(fold).collect())?;

        // Each candidate's merits: for the choice without each fold, and last for that of all.
        let mut sums = vec![vec![0.0; candidates.len()]; FOLDS + 1];
        for (&(a, b), findings) in pairs.iter().zip(results) {
            for (candidate, [on_a, on_b]) in findings.merits.into_iter().enumerate() {
                if a == b {
                    sums[FOLDS][candidate] += on_a;
                } else {
                    sums[b][candidate] += on_a;
                    sums[a][candidate] += on_b;
                }
            }
        }
        let best = |merits: &[f64]| {
            let better = |best, next| if merits[next] > merits[best] + 1e-12 { next } else { best };
            let Smoothing { k, toward } = candidates[(0..merits.len()).fold(0, better)];
            let is_taste = k >= TASTE && candidates.iter().any(|other| other.k != k);
            Smoothing { k: if is_taste && toward == Prior::Engine { TRUSTED } else { k }, toward }
        };
        let trial = |(&smoothing, &explained)| Trial { smoothing, explained };
        Ok(Tuning {
            smoothing: best(&sums[FOLDS]),
            trials: candidates.iter().zip(&sums[FOLDS]).map(trial).collect(),
            without: std::array::from_fn(|fold| best(&sums[fold])),
        })
    }
}
