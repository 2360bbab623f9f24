//! What a review says.

use std::{cmp::Reverse, collections::BTreeMap};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};
use tabiya_shared::{
    analysis::centipawn_loss,
    games::openings::Opening,
    line::Line,
    message::Message,
    notation::san,
    packed_move::PackedMove,
    position::{self, PositionId},
    side::Side,
};

use super::departure::Course;
use crate::{cache::loss::MoveCheck, error::Result, store::Store};

/// A move that loses this much loses the game, so no greater loss is counted.
const GREATEST_LOSS_CP: u32 = 1000;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub player: String,
    pub engine: String,
    pub games: Vec<ReviewedGame>,
    /// The costliest first, as are the gaps.
    pub lapses: Vec<Weakness>,
    pub gaps: Vec<Weakness>,
    /// Games left out, by reason.
    pub skipped: BTreeMap<String, u64>,
    pub warnings: Vec<Message>,
    /// The games, annotated.
    pub pgn: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leaver {
    Player,
    Opponent,
}

/// One game. What is said of its departure is missing if it ended inside the book.
#[derive(Default, Serialize, Deserialize)]
pub struct ReviewedGame {
    pub number: u64,
    pub white: Option<String>,
    pub black: Option<String>,
    pub date: Option<String>,
    pub site: Option<String>,
    pub result: Option<String>,
    /// The player's, as are the points.
    pub color: Side,
    pub points: Option<f64>,
    pub moves: Line,
    pub opening: Option<Opening>,
    pub left_at_ply: Option<usize>,
    pub left_by: Option<Leaver>,
    /// The position before the move that left.
    pub fen: Option<String>,
    pub played: Option<String>,
    /// The book's move, if it was the player who left.
    pub due: Option<String>,
    /// All the moves that would have stayed in the book.
    pub expected: Vec<String>,
    /// What the move lost: the player's against the one due, the opponent's against the best.
    pub loss_cp: Option<u32>,
}

/// A lapse or a gap, over all the games that met it.
#[derive(Serialize, Deserialize)]
pub struct Weakness {
    /// The position, with the player to move.
    pub fen: String,
    /// The first game's way there, in numbered SAN and in UCI.
    pub line: String,
    pub play: Vec<String>,
    pub opening: Option<Opening>,
    pub color: Side,
    pub games: usize,
    pub numbers: Vec<u64>,
    pub score: Option<f64>,
    /// The book's move at a lapse, and the engine's at a gap.
    pub due: String,
    pub played: Vec<Played>,
    /// What the moves played lost against that, in all the games together.
    pub cost_cp: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Played {
    pub san: String,
    pub games: usize,
    pub loss_cp: u32,
}

/// The engine's word on each of [`Course::moves_to_score`].
pub(super) struct Losses(pub FxHashMap<(PositionId, PackedMove), MoveCheck>);

impl Losses {
    fn check(&self, position: &Chess, m: Move) -> &MoveCheck {
        &self.0[&(PositionId::of(position), m.into())]
    }

    /// What `played` loses against `due`, or with none against the engine's best.
    pub fn of(&self, position: &Chess, played: Move, due: Option<Move>) -> u32 {
        let check = self.check(position, played);
        let standard = due.map_or(check.best.eval, |due| self.check(position, due).played.eval);
        centipawn_loss(standard, check.played.eval).0.unsigned_abs().min(GREATEST_LOSS_CP)
    }

    /// The engine's move in a position where `played` was scored.
    pub fn best(&self, position: &Chess, played: Move) -> Move {
        self.check(position, played).best.moves[0].to_move(position).unwrap_or(played)
    }
}

impl ReviewedGame {
    pub(super) fn of(store: &Store, course: &Course, losses: &Losses) -> Result<ReviewedGame> {
        let Course { game, line, lapses, .. } = course;
        let [white, black, date, site, result] = ["White", "Black", "Date", "Site", "Result"]
            .map(|tag| game.tree.tag(tag).map(String::from));
        let in_book = course.departure().map_or(line.moves.len(), |(ply, _)| ply + 1);
        let whole = ReviewedGame {
            number: game.number,
            white,
            black,
            date,
            site,
            result: game.tree.outcome().map(|outcome| outcome.to_string()).or(result),
            color: game.color.into(),
            points: game.points(),
            moves: line.clone(),
            opening: store.opening_along(&course.line.prefix(in_book))?,
            ..ReviewedGame::default()
        };
        let Some((ply, expected)) = course.departure() else { return Ok(whole) };
        let (position, played) = (course.line.prefix(*ply).end(), line.moves[*ply]);
        let due = lapses.first().map(|(_, due)| due[0]);
        Ok(ReviewedGame {
            left_at_ply: Some(ply + 1),
            left_by: Some(if due.is_some() { Leaver::Player } else { Leaver::Opponent }),
            fen: Some(position::fen(&position)),
            played: Some(san(&position, played)),
            due: due.map(|due| san(&position, due)),
            expected: expected.iter().map(|&m| san(&position, m)).collect(),
            loss_cp: Some(losses.of(&position, played, due)),
            ..whole
        })
    }
}

/// A game at one of the player's half-moves, with the book's move there if it has one.
type Occasion<'a> = (&'a Course, usize, Option<Move>);

impl Weakness {
    /// The lapses and the gaps.
    pub(super) fn all(
        store: &Store,
        courses: &[Course],
        losses: &Losses,
    ) -> Result<[Vec<Weakness>; 2]> {
        let mut by_position = BTreeMap::<PositionId, Vec<Occasion>>::new();
        for course in courses {
            let lapses = course.lapses.iter().map(|(ply, due)| (*ply, Some(due[0])));
            for (ply, due) in lapses.chain(course.gap.iter().map(|(ply, _)| (ply + 1, None))) {
                if let Some((position, _)) = course.step(ply) {
                    let id = PositionId::of(&position);
                    by_position.entry(id).or_default().push((course, ply, due));
                }
            }
        }
        let mut all = [Vec::new(), Vec::new()];
        for occasions in by_position.values() {
            let is_gap = occasions[0].2.is_none();
            all[usize::from(is_gap)].push(Weakness::of(store, occasions, losses)?);
        }
        for kind in &mut all {
            kind.sort_by_key(|one| (Reverse((one.cost_cp, one.games)), one.numbers[0]));
        }
        Ok(all)
    }

    fn of(store: &Store, occasions: &[Occasion], losses: &Losses) -> Result<Weakness> {
        let (first, ply, due) = occasions[0];
        let line = first.line.prefix(ply);
        let position = line.end();
        let mut moves = BTreeMap::new();
        for &(course, ply, _) in occasions {
            let m = course.line.moves[ply];
            let (san, loss_cp) = (san(&position, m), losses.of(&position, m, due));
            moves.entry(san.clone()).or_insert(Played { san, games: 0, loss_cp }).games += 1;
        }
        let mut played: Vec<Played> = moves.into_values().collect();
        played.sort_by_key(|one| Reverse(one.games));
        let games = || occasions.iter().map(|(course, ..)| &course.game);
        let points: Vec<f64> = games().filter_map(|game| game.points()).collect();
        let due = due.unwrap_or_else(|| losses.best(&position, first.line.moves[ply]));
        Ok(Weakness {
            fen: position::fen(&position),
            line: line.to_string(),
            play: line.uci(),
            opening: store.opening_along(&line)?,
            color: first.game.color.into(),
            games: occasions.len(),
            numbers: games().map(|game| game.number).collect(),
            score: (!points.is_empty()).then(|| points.iter().sum::<f64>() / points.len() as f64),
            due: san(&position, due),
            cost_cp: played.iter().map(|one| one.games as u64 * u64::from(one.loss_cp)).sum(),
            played,
        })
    }
}
