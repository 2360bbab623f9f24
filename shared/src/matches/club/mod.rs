//! An opponent who plays like a club player, and needs neither an engine nor a download.
//!
//! It follows real games while there are any. After that, the model of people's moves says what
//! looks natural, and a short calculation says what each move loses. So its mistakes are natural
//! moves with a flaw: small ones often, a piece now and then, and whatever lies deeper than it
//! calculates.

mod repertoire;
mod search;

pub use repertoire::Repertoire;
use shakmaty::Move;

use self::search::MATE;
use super::{Choice, Failure, History, Player, Rng};
use crate::{people::Model, position};

/// A move, and what a club player sees in it.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub play: Move,
    /// Its probability by the model alone.
    pub share: f64,
    /// What it loses against the best move by a short calculation, in centipawns.
    pub loss: i32,
}

/// How a player weighs intuition against calculation. A move is as likely as
/// `share ^ intuition / (1 + loss / tolerance) ^ care`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorModel {
    /// The weight of looking natural.
    pub intuition: f64,
    /// The weight of not losing anything.
    pub care: f64,
    /// The loss in centipawns from which care begins to tell.
    pub tolerance: f64,
}

impl ErrorModel {
    /// For the first twelve moves: the model as it is among sound moves, and enough care to lose
    /// about as little as Lichess players of 1600 Elo do.
    pub const OPENING: ErrorModel = ErrorModel { intuition: 1.0, care: 2.0, tolerance: 100.0 };
    /// For the rest of the game: what best predicts those players, sharpened until it loses as
    /// little as they do, since they see more than this player calculates.
    pub const LATER: ErrorModel = ErrorModel { intuition: 0.45, care: 1.02, tolerance: 2.4 };

    pub fn log_weight(&self, Candidate { share, loss, .. }: Candidate) -> f64 {
        self.intuition * libm::log(share)
            - self.care * libm::log1p(f64::from(loss) / self.tolerance)
    }
}

/// The default opponent.
#[derive(Clone, Copy)]
pub struct ClubPlayer<'a> {
    /// Its intuition.
    pub model: &'a Model,
    /// The games that it follows.
    pub repertoire: &'a Repertoire,
    /// How it chooses where they end.
    pub error_model: ErrorModel,
}

impl ClubPlayer<'_> {
    /// Every legal move, for fitting an [`ErrorModel`].
    pub fn candidates(&self, history: &History) -> Vec<Candidate> {
        let moves = self.model.predict(history.position());
        let best = best_value(history, &moves);
        moves.into_iter().map(|natural| candidate(history, natural, best)).collect()
    }

    /// Draws a move by its weight. A loss only lowers that, so most moves need no exact value.
    fn think(&self, history: &History, rng: Rng) -> Option<Move> {
        let moves = self.model.predict(history.position());
        let best = best_value(history, &moves);
        let score = |move_: Candidate| self.error_model.log_weight(move_) + rng.gumbel(move_.play);
        let at_most = |(play, share)| (score(Candidate { play, share, loss: 0 }), (play, share));
        let mut bounds: Vec<_> = moves.into_iter().map(at_most).collect();
        bounds.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut chosen: Option<(f64, Move)> = None;
        for (bound, natural) in bounds {
            if chosen.is_some_and(|(top, _)| top >= bound) {
                break;
            }
            let score = score(candidate(history, natural, best));
            chosen = chosen.filter(|&(top, _)| top >= score).or(Some((score, natural.0)));
        }
        chosen.map(|(_, m)| m)
    }
}

impl Player for ClubPlayer<'_> {
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        if let Some(m) = self.repertoire.draw(history.position(), rng) {
            return Ok(Choice::Known(m));
        }
        Ok(self.think(history, rng).map_or(Choice::Resigns, |m| Choice::Searched(m, 0)))
    }
}

fn candidate(history: &History, (play, share): (Move, f64), best: i32) -> Candidate {
    Candidate { play, share, loss: (best - value(history, play, -MATE)).max(0) }
}

fn best_value(history: &History, moves: &[(Move, f64)]) -> i32 {
    moves.iter().fold(-MATE, |best, &(m, _)| best.max(value(history, m, best.min(MATE - 1))))
}

/// Going back to an earlier position is taken for a draw.
fn value(history: &History, m: Move, floor: i32) -> i32 {
    let after = position::after(history.position(), m);
    if history.occurrences(&after) > 0 { 0 } else { search::value(&after, floor) }
}

#[cfg(test)]
mod tests {
    use shakmaty::Color;

    use super::*;
    use crate::{
        book::DeviceBook,
        line::Line,
        matches::{Pairing, RULES},
    };

    #[test]
    fn the_lazy_draw_is_the_draw_among_all_candidates() {
        let (model, repertoire) = (&Model::small(), &Repertoire::default());
        let player = ClubPlayer { model, repertoire, error_model: ErrorModel::OPENING };
        let line: Line = "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5".parse().unwrap();
        let history = line.moves.into_iter().collect();
        let weigh =
            |move_: Candidate| (move_.play, libm::exp(ErrorModel::OPENING.log_weight(move_)));
        let weights: Vec<_> = player.candidates(&history).into_iter().map(weigh).collect();
        for rng in (0..20).map(|round| Rng::new(3, round)) {
            assert_eq!(player.think(&history, rng), rng.pick(weights.clone()));
        }
    }

    /// If this changes, so do stored games: raise [`RULES`](crate::matches::RULES).
    #[test]
    fn a_game_is_pinned() {
        let (model, repertoire) = (&Model::small(), &Repertoire::default());
        let [mut careless, mut careful] = [ErrorModel::OPENING, ErrorModel::LATER]
            .map(|error_model| ClubPlayer { model, repertoire, error_model });
        let (book, rng) = (&DeviceBook::default(), Rng::new(1, 0));
        let pairing = Pairing { book, color: Color::White, rng, stop_after: Some(30), owner: None };
        let game = pairing.play(&mut careless, &mut careful).unwrap();
        let moves = "1. d4 Nc6 2. Nf3 g5 3. Bxg5 Nh6 4. e4 f6 5. Bf4 Bg7 6. Bc4 d6 \
                     7. c3 Nf7 8. O-O e6 9. d5 exd5 10. exd5 Ne7 11. Re1 h6 \
                     12. Qe2 Bf5 13. Qxe7+ Qxe7 14. Bb5+ Kf8 15. Rxe7 Kxe7";
        assert_eq!((RULES, game.line.to_string().as_str()), (1, moves));
    }

    #[test]
    fn it_gives_mate_in_one() {
        let (model, repertoire) = (&Model::small(), &Repertoire::default());
        let mut player = ClubPlayer { model, repertoire, error_model: ErrorModel::LATER };
        let history =
            "1. f3 e5 2. g4".parse::<crate::line::Line>().unwrap().moves.into_iter().collect();
        let Ok(Choice::Searched(mate, _)) = player.choose(&history, Rng::new(1, 0)) else {
            panic!()
        };
        assert_eq!(crate::notation::uci(mate), "d8h4");
    }
}
