//! What a book is worth, by a measure that shares nothing with the build that made it.
//!
//! The book plays a match's default opponent until it has no move, and the engine scores that
//! position. With no device to play on, this takes a small part of a match's time.
//!
//! ```text
//! value = score where the book ends − score at the start − (38 − 30) × book moves
//! ```
//!
//! The last term is what people and a small engine would have lost in those moves with no book.

use std::{collections::HashMap, sync::atomic::AtomicBool};

use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    analysis::{Effort, Search},
    book::Lookup,
    games::GameCounts,
    matches::{Choice, ClubPlayer, ErrorModel, History, Player, Repertoire, Rng},
    optimiser::book_move_cp,
    people::{Model, OpponentModel},
    position::PositionId,
};
use tabiya_worker::uci::{Engine, EngineArgs};

/// Scores are cut off here, as in a quick match.
const MAX_CP: f64 = 600.0;

#[derive(Debug)]
pub struct Quality {
    pub cp: f64,
    /// The half-width of its 95% interval.
    pub error: f64,
    pub book_moves: f64,
}

pub struct Judge {
    engine: Engine,
    effort: Effort,
    model: Model,
    repertoire: Repertoire,
    scores: HashMap<PositionId, f64>,
}

impl Judge {
    /// The opponent follows `games`, which no book should have been built on.
    pub fn new(games: Option<&dyn GameCounts>, nodes: u64) -> Judge {
        let (model, engine) = (Model::small(), Engine::start(&EngineArgs::default()).unwrap());
        let repertoire = Repertoire::of(OpponentModel { model: &model, games });
        Judge { engine, effort: Effort::Nodes(nodes), model, repertoire, scores: HashMap::new() }
    }

    /// Every book meets the same luck in a round.
    pub fn quality(&mut self, book: &Lookup, side: Color, rounds: u32) -> Quality {
        let start = self.score(&Chess::default(), side);
        let (mut values, mut book_moves) = (Vec::new(), 0.0);
        for round in 0..rounds {
            let (end, moves) = self.play(book, side, Rng::new(1, round));
            values.push(self.score(&end, side) - start + book_move_cp(0.0) * moves);
            book_moves += moves / f64::from(rounds);
        }
        let cp = values.iter().sum::<f64>() / f64::from(rounds);
        let squares: f64 = values.iter().map(|value| (value - cp).powi(2)).sum();
        Quality { cp, error: 1.96 * squares.sqrt() / f64::from(rounds), book_moves }
    }

    /// Where a game leaves the book, and after how many book moves.
    fn play(&self, book: &Lookup, side: Color, rng: Rng) -> (Chess, f64) {
        let Judge { model, repertoire, .. } = self;
        let mut people = ClubPlayer { model, repertoire, error_model: ErrorModel::OPENING };
        let (mut history, mut moves) = (History::default(), 0.0);
        for ply in 0..200 {
            let (position, rng) = (history.position(), rng.split(ply));
            let play = if position.turn() == side {
                let play = rng.pick(book.moves(position).into_iter().map(|(m, w)| (m, w.into())));
                play.inspect(|_| moves += 1.0)
            } else {
                match people.choose(&history, rng) {
                    Ok(Choice::Known(play) | Choice::Searched(play, _)) => Some(play),
                    _ => None,
                }
            };
            let Some(play) = play else { break };
            history.push(play);
        }
        (history.position().clone(), moves)
    }

    fn score(&mut self, position: &Chess, side: Color) -> f64 {
        let for_mover = *self.scores.entry(PositionId::of(position)).or_insert_with(|| {
            if position.legal_moves().is_empty() {
                return if position.is_check() { -MAX_CP } else { 0.0 };
            }
            let search =
                Search { position: position.clone(), effort: self.effort, lines: 1, only: vec![] };
            let analysis = self.engine.search(&search, &AtomicBool::new(false)).unwrap();
            f64::from(analysis.variations[0].eval.centipawns().0).clamp(-MAX_CP, MAX_CP)
        });
        if position.turn() == side { for_mover } else { -for_mover }
    }
}
