//! How people of one rating choose among the moves of a position.

use shakmaty::Move;
use tabiya_shared::{analysis::Centipawns, games::RatingBand, optimiser::MoveDistribution};

/// Games count if their players are within about so many points of the rating.
const WINDOW: u32 = 100;
/// The rating of the people whom the model was fitted to.
const MODEL_RATING: f64 = 1600.0;
/// The model's shares are raised to a power, which grows by one over so many points: stronger
/// players agree more.
const POINTS_TO_SHARPEN: f64 = 2500.0;
/// At the model's rating, a move that loses so many centipawns is half as likely as it looks.
const HALVING_LOSS: f64 = 200.0;
/// That effect is had once more for each so many points above, and once less for each below.
const POINTS_TO_SEE: f64 = 200.0;

#[derive(Clone, Copy)]
pub struct People(pub u32);

/// A move, with the parts of its share that come from games and from the model.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub play: Move,
    counted: f64,
    predicted: f64,
}

impl Candidate {
    pub fn share(&self) -> f64 {
        self.counted + self.predicted
    }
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
        let all = distribution.moves.iter().map(|one| Candidate {
            play: one.play,
            counted: one.counted,
            predicted: (one.share - one.counted).max(0.0),
        });
        let mut all = reweighed(all.collect(), |one| libm::pow(one.predicted, power));
        all.sort_by(|a, b| b.share().total_cmp(&a.share()));
        all
    }

    /// Some candidates again, now that the `loss` of each is known. Games show for themselves
    /// which mistakes people make, so only the model's part changes.
    pub fn seeing(self, some: Vec<Candidate>, loss: impl Fn(Move) -> Centipawns) -> Vec<Candidate> {
        let power = -1.0 - self.lead() / POINTS_TO_SEE;
        reweighed(some, |one| {
            one.predicted * libm::pow(1.0 + f64::from(loss(one.play).0) / HALVING_LOSS, power)
        })
    }
}

/// Shares out the model's part anew, in proportion to `weight`.
fn reweighed(mut all: Vec<Candidate>, weight: impl Fn(&Candidate) -> f64) -> Vec<Candidate> {
    let part: f64 = all.iter().map(|one| one.predicted).sum();
    let scale = part / all.iter().map(&weight).sum::<f64>().max(f64::MIN_POSITIVE);
    all.iter_mut().for_each(|one| one.predicted = scale * weight(one));
    all
}
