//! What a book's moves lose against the engine's best.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    analysis::{Centipawns, Effort, Eval, centipawn_loss},
    book::Book,
    message,
    position::{self, PositionId},
    walk::{Played, Walk},
};

use crate::{
    cache::loss::{MoveCheck, check_moves},
    context::Context,
    error::Result,
};

/// Unless every move is checked, this many are drawn by their reach.
const DRAWS: f64 = 300.0;
/// A larger advantage, or a mate, counts as this one.
const MOST_CP: i32 = 1000;
const BLUNDER_CP: i32 = 100;
const WORST: usize = 10;

/// How the engine checks a book.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    pub effort: Effort,
    /// Whether to check every entry, and not a sample of the moves played.
    #[serde(default)]
    pub every_move: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Losses {
    /// How many different moves it checked.
    pub checked: usize,
    /// The mean loss of a move played.
    pub cp_loss: f64,
    /// The share of moves played that lose over 100 centipawns.
    pub over_100_cp: f64,
    /// The moves that lose most.
    pub worst: Vec<LosingMove>,
}

/// A book move that is not the engine's.
#[derive(Serialize, Deserialize)]
pub struct LosingMove {
    pub fen: String,
    /// The way there and the move, in SAN.
    pub line: String,
    pub loss_cp: i32,
}

impl Audit {
    pub(super) fn run(&self, context: &Context, book: &Book, walk: &Walk) -> Result<Losses> {
        let moves = if self.every_move { every_move(book, walk) } else { sample(walk) };
        let stage = message!("stage-auditing");
        context.progress.stage(stage, "searches", Some(moves.len() as u64));
        let steps: Vec<_> = moves.iter().map(|played| (played.line.end(), played.play)).collect();
        let (checks, _) = check_moves(context, &steps, self.effort)?;
        let capped =
            |eval: Eval| Eval::Cp(Centipawns(eval.centipawns().0.clamp(-MOST_CP, MOST_CP)));
        let loss = |check: &MoveCheck| {
            centipawn_loss(capped(check.best.eval), capped(check.played.eval)).0
        };
        let mut losses: Vec<(&Played, i32)> =
            moves.iter().zip(checks.iter().map(loss)).filter(|(_, loss)| *loss > 0).collect();
        losses.sort_by_key(|&(_, loss)| Reverse(loss));
        let total = moves.iter().map(|played| played.reach).sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = |of: fn(i32) -> f64| {
            losses.iter().fold(0.0, |sum, (played, loss)| sum + played.reach * of(*loss)) / total
        };
        let describe = |&(played, loss_cp): &(&Played, i32)| LosingMove {
            fen: position::fen(&played.line.end()),
            line: played.line.then(played.play).to_string(),
            loss_cp,
        };
        Ok(Losses {
            checked: moves.len(),
            cp_loss: mean(f64::from),
            over_100_cp: mean(|loss| f64::from(loss > BLUNDER_CP)),
            worst: losses.iter().take(WORST).map(describe).collect(),
        })
    }
}

/// The moves that the walk played, and the book's others with no reach.
fn every_move(book: &Book, walk: &Walk) -> Vec<Played> {
    let unreached = book.entries.iter().filter_map(|entry| {
        Some(Played { line: entry.line.clone()?, play: entry.step()?.1, reach: 0.0 })
    });
    let mut seen = FxHashSet::default();
    let all = walk.played().into_iter().chain(unreached);
    all.filter(|played| seen.insert((PositionId::of(&played.line.end()), played.play))).collect()
}

/// Draws at even steps of reach. Each move's reach becomes the times that it was drawn.
fn sample(walk: &Walk) -> Vec<Played> {
    let (step, mut passed) = (walk.book_moves() / DRAWS, 0.5_f64);
    let draw = |played: Played| {
        let before = passed.floor();
        passed += played.reach / step;
        (passed.floor() > before).then(|| Played { reach: passed.floor() - before, ..played })
    };
    walk.played().into_iter().filter_map(draw).collect()
}
