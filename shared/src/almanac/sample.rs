//! Results of games for our side, kept by fold.

use bytemuck::{Pod, Zeroable};
use shakmaty::Color;

use crate::games::{FOLDS, Folded, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Folds(u8);

impl Folds {
    pub const ALL: Folds = Folds((1 << FOLDS) - 1);

    pub fn without(self, fold: usize) -> Folds {
        Folds(self.0 & !(1 << fold))
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..FOLDS).filter(move |fold| self.0 >> fold & 1 == 1)
    }
}

/// Games and our points in them.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    pub games: f64,
    pub points: f64,
}

impl Sample {
    pub fn score(self) -> Option<f64> {
        (self.games > 0.0).then(|| self.points / self.games)
    }
}

/// A [`Sample`] for each fold.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Samples(pub [Sample; FOLDS]);

impl Samples {
    /// With `relative`, a game is worth `½ + points − expected points by the ratings`.
    pub fn new(folded: &Folded, side: Color, relative: bool) -> Samples {
        let points = |tally: Tally| match relative {
            true => tally.points(side) - tally.expected_points(side) + tally.games() as f64 / 2.0,
            false => tally.points(side),
        };
        Samples(folded.0.map(|tally| Sample { games: tally.games() as f64, points: points(tally) }))
    }

    #[inline]
    pub fn of(&self, folds: Folds) -> Sample {
        folds.iter().fold(Sample::default(), |sum, fold| Sample {
            games: sum.games + self.0[fold].games,
            points: sum.points + self.0[fold].points,
        })
    }
}

/// The variance of one game's result. A win and a loss are added, so that a few equal results do
/// not pass for certainty.
pub(super) fn variance(folded: &Folded) -> f64 {
    let total = folded.total();
    let games = total.games() as f64 + 2.0;
    let lead = (total.white as f64 - total.black as f64) / games;
    ((games - total.draws as f64) / games - lead * lead) / 4.0
}
