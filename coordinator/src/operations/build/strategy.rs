//! The ways to choose a book's entries.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    book::Entry, line::Line, optimiser::OpponentModel, position::PositionId,
    preferences::Preferences,
};

use super::{
    Searcher, level, optimise, staged,
    task::{Draft, Task},
};
use crate::{
    error::Result,
    operations::almanac::{self, BookRequest},
    store::Games,
};

/// Where a book's moves, and the replies that it expects, come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The sound moves that win most against the replies in the games
    #[default]
    Hybrid,
    /// The same against the replies that a model of people predicts; needs no games
    Engine,
    /// The moves that score best in the games; needs no engine
    Almanac,
    /// The engine's moves against the engine's replies, in fixed stages
    Staged,
}

impl Strategy {
    pub(super) fn choose(self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
        let opponent = OpponentModel { games: None, ..task.opponent };
        let gameless = Task { opponent, games: None, ..*task };
        let task = if self == Strategy::Engine { &gameless } else { task };
        match self {
            Strategy::Hybrid | Strategy::Engine => match task.tailoring.level {
                Some(rating) => level::choose(task, rating, searcher),
                None => optimise::choose(task, searcher),
            },
            Strategy::Almanac => from_almanac(task, searcher),
            Strategy::Staged => staged::choose(task, searcher),
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn from_almanac(task: &Task, searcher: &Searcher) -> Result<Draft> {
    let Task { build, given, .. } = task;
    let games = |position: &Chess| {
        task.opponent.games.map(|games| games.counts(position)).unwrap_or_default()
    };
    // An almanac names one move a position.
    let mut seen = FxHashSet::default();
    let first =
        |entry: &&Entry| entry.position().is_some_and(|at| seen.insert(PositionId::of(&at)));
    let pins: Vec<Line> =
        given.book.entries.iter().filter(first).filter_map(Entry::played).collect();
    let request = BookRequest {
        side: build.side,
        roots: &build.roots,
        budget: task.budget() + pins.len(),
        bonus: build.bonus,
        preferences: &Preferences { pins, bans: given.bans.clone() },
        settings: build.almanac.clone(),
    };
    let stored = task.games.map_or(0, Games::len);
    let advice =
        almanac::book_avoiding(searcher.context, &games, stored, &request, &given.ban)?.into_iter();
    let new = advice.filter(|advice| given.lookup.moves(&advice.line.end()).is_empty());
    let entries = new.take(task.budget()).map(|advice| Entry::new(advice.line, advice.play, 1));
    Ok(Draft { entries: entries.collect(), ..Draft::default() })
}
