//! How people of one rating choose among the moves of a position.

use shakmaty::Move;
use tabiya_shared::{
    analysis::Centipawns,
    games::RatingBand,
    people::{MoveDistribution, MoveProbability},
};

/// Games count if their players are within about so many points of the rating.
const WINDOW: u32 = 100;
/// The rating of the people whom the model was fitted to.
const MODEL_RATING: f64 = 1600.0;
/// share ∝ the model's share ^ (1 + (rating − MODEL_RATING) / this): stronger players agree more.
const POINTS_TO_SHARPEN: f64 = 2500.0;
/// A move that loses less than the first of these is a matter of taste, and one that loses the second
/// is a whole mistake.
const MISTAKE_CP: [f64; 2] = [25.0, 100.0];
/// A whole mistake's share is multiplied by 2 ^ ((MODEL_RATING − rating) / this).
const POINTS_TO_DOUBLE: f64 = 230.0;

#[derive(Clone, Copy)]
pub struct People(pub u32);

/// A move, and how often it is played.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub play: Move,
    pub share: f64,
}

impl People {
    /// The bands of the games that show how they play.
    pub fn bands(self) -> Vec<RatingBand> {
        let ends = [self.0.saturating_sub(WINDOW), self.0, self.0 + WINDOW - 1];
        let mut bands = ends.map(RatingBand::of).to_vec();
        bands.dedup();
        bands
    }

    fn lead(self) -> f64 {
        f64::from(self.0) - MODEL_RATING
    }

    /// Every move of a `distribution` that is drawn from their games, likeliest first.
    pub fn candidates(self, distribution: &MoveDistribution) -> Vec<Candidate> {
        let power = 1.0 + self.lead() / POINTS_TO_SHARPEN;
        let predicted = |one: &MoveProbability| Candidate {
            play: one.play,
            share: (one.share - one.counted).max(0.0),
        };
        let predicted = distribution.moves.iter().map(predicted).collect();
        let mut all = reweighed(predicted, |one| libm::pow(one.share, power));
        all.iter_mut().zip(&distribution.moves).for_each(|(all, one)| all.share += one.counted);
        all.sort_by(|a, b| b.share.total_cmp(&a.share));
        all
    }

    /// Some candidates again, now that the `loss` of each is known.
    ///
    /// Weak players lose by blunders and late in the game, and a book may do neither. One that only
    /// copied their first moves would score almost as well as one that copied masters. So it makes
    /// their small mistakes more often than they do.
    pub fn erring(self, some: Vec<Candidate>, loss: impl Fn(Move) -> Centipawns) -> Vec<Candidate> {
        let [least, whole] = MISTAKE_CP;
        reweighed(some, |one| {
            let mistake =
                (f64::from(loss(one.play).0).clamp(least, whole) - least) / (whole - least);
            one.share * libm::exp2(-mistake * self.lead() / POINTS_TO_DOUBLE)
        })
    }
}

/// Shares out what `all` have together anew, in proportion to `weight`.
fn reweighed(mut all: Vec<Candidate>, weight: impl Fn(&Candidate) -> f64) -> Vec<Candidate> {
    let part: f64 = all.iter().map(|one| one.share).sum();
    let scale = part / all.iter().map(&weight).sum::<f64>().max(f64::MIN_POSITIVE);
    all.iter_mut().for_each(|one| one.share = scale * weight(one));
    all
}
