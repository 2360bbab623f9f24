//! One piece of cross-validation, which a thread or a worker does by itself.

use serde::{Deserialize, Serialize};

use super::Smoothing;

/// Something to find out with some of the games left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    /// How well each smoothing forecasts the folds that it was not given.
    Tune {
        /// Two folds, or one twice.
        without: [usize; 2],
        candidates: Vec<Smoothing>,
    },
    /// The best instructions for each of some budgets.
    Choose {
        /// The fold that has no part in that.
        without: usize,
        smoothing: Smoothing,
        /// The budgets, ascending.
        budgets: Vec<usize>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// For each candidate, the squared error that it removes in each of the two folds.
    pub(super) merits: Vec<[f64; 2]>,
    /// For each budget, its instructions.
    pub(super) chosen: Vec<Vec<Chosen>>,
}

/// An instruction's node, edge and reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Chosen(pub usize, pub usize, pub f64);

impl Fold {
    /// Whether `findings` have the shape of an answer to it.
    pub fn admits(&self, Findings { merits, chosen }: &Findings) -> bool {
        match self {
            Fold::Tune { candidates, .. } => merits.len() == candidates.len(),
            Fold::Choose { budgets, .. } => {
                chosen.len() == budgets.len()
                    && chosen.iter().flatten().all(|one| (0.0..f64::INFINITY).contains(&one.2))
            }
        }
    }
}
