//! All that is kept of a game's tags.

use std::sync::LazyLock;

use shakmaty::Color;

use super::{FOLDS, Filter, Month, RatingBand, Speed, Tally};

/// A game's result, ratings, speed and month, in 64 bits. Zero stands for an unknown field.
///
/// | bits | field |
/// |---|---|
/// | 0–15 | month |
/// | 16–18 | speed, from 1 |
/// | 19–22 | rating band, from 1 |
/// | 23–25 | fold; set only inside an index |
/// | 26–27 | White's half-points |
/// | 28–39, 40–51 | White's and Black's rating |
/// | 52–61 | White's expected score, in thousandths |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameMeta(pub(crate) u64);

/// White's expected score by Elo's formula, for each lead from -4095.
static EXPECTED: LazyLock<Vec<u16>> = LazyLock::new(|| {
    (-4095..=4095)
        .map(|lead| libm::round(1000.0 / (1.0 + libm::exp10(f64::from(-lead) / 400.0))) as u16)
        .collect()
});

impl GameMeta {
    /// The highest rating that fits.
    pub const MAX_RATING: u32 = 4095;

    /// Packs the fields. The ratings are White's and Black's.
    pub fn new(
        winner: Option<Color>,
        ratings: [Option<u32>; 2],
        speed: Option<Speed>,
        month: Option<Month>,
    ) -> GameMeta {
        let [white, black] = ratings.map(|rating| rating.unwrap_or(0).min(GameMeta::MAX_RATING));
        let (band, expected) = match white.min(black) {
            0 => (0, 500),
            _ => (
                RatingBand::from((white + black) / 2).0 + 1,
                EXPECTED[(4095 + white - black) as usize],
            ),
        };
        GameMeta(
            month.map_or(0, |month| u64::from(month.0))
                | speed.map_or(0, |speed| speed as u64 + 1) << 16
                | u64::from(band) << 19
                | winner.map_or(1, |color| color.fold_wb(2, 0)) << 26
                | u64::from(white) << 28
                | u64::from(black) << 40
                | u64::from(expected) << 52,
        )
    }

    /// The points of `color`: 1, a half or 0.
    pub fn points(self, color: Color) -> f64 {
        self.tally(color).points(color)
    }

    pub(super) fn with_fold(self, fold: usize) -> GameMeta {
        GameMeta(self.0 & !(7 << 23) | (fold as u64) << 23)
    }

    #[inline]
    pub(super) fn class(self) -> Class {
        Class(self.0 as u32 & ((1 << 26) - 1))
    }

    /// This one game, in a position where `mover` is to move.
    #[inline]
    pub(super) fn tally(self, mover: Color) -> Tally {
        let (half_points, rating) = (self.0 >> 26 & 3, self.0 >> mover.fold_wb(28, 40) & 0xFFF);
        Tally {
            white: u64::from(half_points >= 2),
            draws: u64::from(half_points == 1),
            black: u64::from(half_points == 0),
            rated: u64::from(rating > 0),
            rating_sum: rating,
            expected_milli: self.0 >> 52 & 0x3FF,
        }
    }
}

/// The low bits of [`GameMeta`]. No filter or fold parts the games of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Class(pub u32);

/// A [`Filter`] as bit masks.
pub(super) struct Sieve {
    speeds: u32,
    bands: u32,
    months: std::ops::RangeInclusive<u16>,
}

impl Sieve {
    pub fn new(filter: &Filter) -> Sieve {
        fn mask(codes: impl Iterator<Item = u8>) -> u32 {
            codes.map(|code| 2 << code).reduce(|a, b| a | b).unwrap_or(u32::MAX)
        }
        let first = filter.since.map_or(u16::from(filter.until.is_some()), |month| month.0);
        Sieve {
            speeds: mask(filter.speeds.iter().map(|&speed| speed as u8)),
            bands: mask(filter.ratings.iter().map(|band| band.0)),
            months: first..=filter.until.map_or(u16::MAX, |month| month.0),
        }
    }

    /// The fold of `class`, or [`FOLDS`] if it does not pass. Whether a game passes is
    /// unpredictable, so adding it to a spare tally is quicker than branching.
    #[inline]
    pub fn place(&self, class: Class) -> usize {
        let fold = ((class.0 >> 23 & 7) as usize).min(FOLDS - 1);
        let chosen = self.speeds >> (class.0 >> 16 & 7) & self.bands >> (class.0 >> 19 & 15);
        let passes = (chosen & 1 == 1) & self.months.contains(&(class.0 as u16));
        std::hint::select_unpredictable(passes, fold, FOLDS)
    }
}
