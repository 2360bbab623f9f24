//! What a strategy is: what it is given, and what it gives back.

use rustc_hash::FxHashMap;
use shakmaty::Move;
use tabiya_shared::{
    analysis::{Centipawns, Effort, Eval},
    book::Entry,
    line::Line,
    message::Message,
    optimiser::Trap,
    people::{OpponentModel, Policy},
    position::PositionId,
};

use super::{BUDGET, Build, constraints::Constraints, outlook::Outlook, searcher::Searcher};
use crate::{error::Result, store::Games};

/// A way to choose entries. Its fields are its own settings.
pub(super) trait Strategy {
    fn check(&self, build: &Build) -> Result<()>;

    /// Why its settings are refused, if it has been given any and another strategy is to build.
    fn unused_settings(&self) -> Option<Message>;

    fn choose(&self, task: &Task, searcher: &mut Searcher) -> Result<Draft>;

    /// Why it found no more entries, and how to get more.
    fn limiting_cause(&self) -> Message;

    /// The default of the shortest search: 12,000 × 2^⌊log₄(1500 / budget)⌋ nodes. A small book has
    /// only likely entries, which so get the nodes that they would in a large one.
    fn effort(&self, budget: usize) -> Effort {
        Effort::Nodes(12_000).doubled((BUDGET / budget.max(1)).max(1).ilog(4) as u8)
    }

    /// The default of the most that a move may lose.
    fn threshold(&self) -> Centipawns {
        Centipawns(40)
    }
}

pub(super) struct Task<'a> {
    pub build: &'a Build,
    pub given: &'a Constraints,
    pub opponent: OpponentModel<'a>,
    /// The stored games behind `opponent`, before any filter.
    pub games: Option<&'a Games>,
}

/// What a strategy adds to the given entries.
#[derive(Default)]
pub(super) struct Draft {
    /// An entry whose line has no moves is given its likeliest line later.
    pub entries: Vec<Entry>,
    /// The engine's score for a move, and what it loses against the best.
    pub scores: FxHashMap<(PositionId, Move), (Eval, Centipawns)>,
    /// Lines whose last move is left to the device.
    pub device_moves: Vec<Line>,
    /// How likely the opponent's moves are, where the strategy knows better than the task does.
    pub replies: FxHashMap<PositionId, Policy>,
    /// Its traps are those of `traps` that the finished book still has.
    pub outlook: Option<Outlook>,
    pub traps: Vec<Trap>,
}

impl Task<'_> {
    /// The entries that are the strategy's to choose.
    pub fn budget(&self) -> usize {
        self.build.budget().saturating_sub(self.given.book.entries.len())
    }
}
