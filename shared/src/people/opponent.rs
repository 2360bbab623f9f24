//! What people play in a position: the games' counts where they are many, the model where they are
//! few.

use shakmaty::{Board, Chess, Move, Position};

use super::Model;
use crate::games::{GameCounts, Tally};

/// The games that [`Model::small`] weighs as much as. Changing it would change the default opponent
/// of a match.
const SMALL_MODEL_WEIGHT: f64 = 4.0;
/// What is taken off each move's count and handed to the model. A move seen once was more likely
/// lucky than common.
const DISCOUNT: f64 = 0.6;
/// At this many games, half of a move's lead over its position is believed. Results vary by about
/// 0.48 a game and sound moves by about 0.02, and this is the ratio of the squares.
const GAMES_TO_BELIEVE: f64 = 600.0;

/// Whoever owns a device tries every first move on it sooner or later, however seldom that is played
/// against people. So each begins at least this share of its games.
const TRIED_FIRST_MOVE: f64 = 0.004;

/// The opponents that a book is made for.
#[derive(Clone, Copy)]
pub struct OpponentModel<'a> {
    /// Predicts their moves where games are few.
    pub model: &'a Model,
    /// Their games, if there are any.
    pub games: Option<&'a dyn GameCounts>,
}

/// What people do in one position.
#[derive(Clone, Debug)]
pub struct MoveDistribution {
    /// The games that went on from it.
    pub games: u64,
    /// Every legal move, likeliest first.
    pub moves: Vec<MoveProbability>,
}

/// One move as people play it.
#[derive(Clone, Copy, Debug)]
pub struct MoveProbability {
    pub play: Move,
    pub share: f64,
    /// The part of that which games bear out.
    pub counted: f64,
    /// How much better it scores than the position does, for the mover. Ratings are allowed for,
    /// and few games count for little.
    pub lead: f64,
}

impl OpponentModel<'_> {
    /// The games that a model weighs as much as. `docs/people.md` has the measurement.
    pub const MODEL_WEIGHT: f64 = 16.0;

    /// What they do in `position`.
    pub fn distribution(&self, position: &Chess) -> MoveDistribution {
        self.blend(position, &self.model.predict(position))
    }

    /// share = (games of the move − discount + (weight + all the discounts) × policy) / (games + weight)
    fn blend(&self, position: &Chess, policy: &[(Move, f64)]) -> MoveDistribution {
        let weight = if self.model.is_small() { SMALL_MODEL_WEIGHT } else { Self::MODEL_WEIGHT };
        let counted: Vec<(Move, Tally)> = self.games.map_or(Vec::new(), |games| {
            let moves = games.counts(position).moves;
            moves.iter().map(|counts| (counts.play, counts.games.total())).collect()
        });
        let all: Tally = counted.iter().map(|&(_, tally)| tally).sum();
        let surplus = |tally: &Tally| {
            let mover = position.turn();
            (tally.points(mover) - tally.expected_points(mover)) / tally.games().max(1) as f64
        };
        let for_model = weight + DISCOUNT * counted.len() as f64;
        let blend = |&(play, predicted): &(Move, f64)| {
            let tally = counted.iter().find(|(m, _)| *m == play).map_or(Tally::default(), |c| c.1);
            let games = tally.games() as f64;
            MoveProbability {
                play,
                share: ((games - DISCOUNT).max(0.0) + for_model * predicted)
                    / (all.games() as f64 + weight),
                counted: (games - DISCOUNT).max(0.0) / (all.games() as f64 + weight),
                lead: (surplus(&tally) - surplus(&all)) * games / (games + GAMES_TO_BELIEVE),
            }
        };
        let mut moves: Vec<MoveProbability> = policy.iter().map(blend).collect();
        moves.sort_by(|a, b| b.share.total_cmp(&a.share));
        MoveDistribution { games: all.games(), moves }
    }

    /// The best guess at each move's probability, likeliest first. The games are blended with a
    /// network's `policy` if there is one, and otherwise with the model.
    pub fn forecast(
        &self,
        position: &Chess,
        policy: Option<&[(Move, f64)]>,
    ) -> Vec<MoveProbability> {
        let distribution = match policy {
            Some(policy) => self.blend(position, policy),
            None => self.distribution(position),
        };
        let mut replies = distribution.moves;
        if has_not_moved(position) {
            replies.iter_mut().for_each(|reply| reply.share = reply.share.max(TRIED_FIRST_MOVE));
            let total: f64 = replies.iter().map(|reply| reply.share).sum();
            replies.iter_mut().for_each(|reply| reply.share /= total);
        }
        replies
    }

    /// The same by the model, as a policy.
    pub fn forecast_policy(&self, position: &Chess) -> Vec<(Move, f64)> {
        let replies = self.forecast(position, None);
        replies.iter().map(|reply| (reply.play, reply.share)).collect()
    }

    /// The probability of each move in `position`.
    pub fn replies(&self, position: &Chess) -> Vec<(Move, f64)> {
        self.distribution(position).moves.iter().map(|likely| (likely.play, likely.share)).collect()
    }
}

/// Whether the side to move has all its men where they began.
fn has_not_moved(position: &Chess) -> bool {
    position.us() == Board::default().by_color(position.turn())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        games::{Counts, Folded, MoveCounts},
        notation::parse_move,
    };

    /// The probability of 1. a3 when all of `games` games opened so.
    fn a3_after(games: u64) -> MoveProbability {
        let play = parse_move(&Chess::default(), "a3").unwrap();
        let mut folded = Folded::default();
        folded.0[0].white = games;
        let counts = move |_: &Chess| Counts {
            games: folded,
            moves: vec![MoveCounts { play, games: folded }],
        };
        let distribution = OpponentModel { model: &Model::default(), games: Some(&counts) }
            .distribution(&Chess::default());
        assert!(
            (distribution.moves.iter().map(|likely| likely.share).sum::<f64>() - 1.0).abs() < 1e-5
        );
        *distribution.moves.iter().find(|likely| likely.play == play).unwrap()
    }

    #[test]
    fn one_game_proves_little_and_many_outweigh_the_model() {
        assert!(a3_after(1).share < 0.15);
        assert!(a3_after(1000).share > 0.98);
    }

    #[test]
    fn the_default_opponent_of_a_match_trusts_its_games_as_it_always_has() {
        let play = parse_move(&Chess::default(), "a3").unwrap();
        let mut games = Folded::default();
        games.0[0].white = 6;
        let counts = move |_: &Chess| Counts { games, moves: vec![MoveCounts { play, games }] };
        let club = OpponentModel { model: &Model::small(), games: Some(&counts) };
        assert_eq!(club.distribution(&Chess::default()).moves[0].counted, 5.4 / 10.0);
    }

    #[test]
    fn every_first_move_is_expected_now_and_then() {
        let opponent = OpponentModel { model: &Model::default(), games: None };
        let rarest = |line: &str| {
            let position = line.parse::<crate::line::Line>().unwrap().end();
            let replies = opponent.forecast_policy(&position);
            assert!((replies.iter().map(|reply| reply.1).sum::<f64>() - 1.0).abs() < 1e-5);
            replies.last().unwrap().1
        };
        assert!(rarest("") > 0.0035 && rarest("e4") > 0.0035 && rarest("e4 e5") < 0.001);
    }

    #[test]
    fn a_distribution_has_every_legal_move() {
        let opponent = OpponentModel { model: &Model::default(), games: None };
        assert_eq!(opponent.distribution(&Chess::default()).moves.len(), 20);
    }
}
