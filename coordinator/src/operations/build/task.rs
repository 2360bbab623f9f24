//! What every strategy is given, and what it gives back.

use rustc_hash::FxHashMap;
use shakmaty::Move;
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    book::Entry,
    line::Line,
    optimiser::{OpponentModel, Policy},
    position::PositionId,
};

use super::{Build, Given, Outlook, Tailoring};
use crate::store::Games;

/// What a strategy works from.
pub(super) struct Task<'a> {
    pub build: &'a Build,
    pub tailoring: &'a Tailoring,
    pub given: &'a Given,
    pub opponent: OpponentModel<'a>,
    /// The stored games behind `opponent`, before any filter.
    pub games: Option<&'a Games>,
}

/// The engine's score for a move, and what it loses against the best.
pub(super) type Scores = FxHashMap<(PositionId, Move), (Eval, Centipawns)>;

/// What a strategy adds to the given entries.
#[derive(Default)]
pub(super) struct Draft {
    /// An entry whose line has no moves is given its likeliest line later.
    pub entries: Vec<Entry>,
    pub scores: Scores,
    /// Lines whose last move is left to the device.
    pub device_moves: Vec<Line>,
    /// How likely the opponent's moves are, where the strategy knows better than the task does.
    pub replies: FxHashMap<PositionId, Policy>,
    pub outlook: Option<Outlook>,
}

impl Task<'_> {
    /// The entries that are the strategy's to choose.
    pub fn budget(&self) -> usize {
        self.build.budget().saturating_sub(self.given.book.entries.len())
    }
}
