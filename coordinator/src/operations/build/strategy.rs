//! The ways to choose a book's entries.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    book::Entry,
    line::Line,
    optimiser::{OpponentModel, Optimiser, Settings},
    position::PositionId,
    preferences::Preferences,
};

use super::{
    Searcher, staged,
    task::{Draft, Scores, Task},
};
use crate::{
    error::Result,
    operations::{
        almanac::{self, BookRequest},
        books::starts,
    },
};

/// Where a book's moves, and the replies that it expects, come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Sound moves against the replies in the games
    #[default]
    Hybrid,
    /// Sound moves against the replies that a model of people predicts; needs no games
    Engine,
    /// The moves that score best in the games; needs no engine
    Almanac,
    /// The engine's moves against the engine's replies, in fixed stages
    Staged,
}

impl Strategy {
    pub(super) fn choose(self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
        match self {
            Strategy::Hybrid => optimise(task, task.opponent, searcher),
            Strategy::Engine => {
                optimise(task, OpponentModel { games: None, ..task.opponent }, searcher)
            }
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

fn optimise(task: &Task, opponent: OpponentModel, searcher: &mut Searcher) -> Result<Draft> {
    let Task { build, given, .. } = task;
    let settings = Settings {
        side: build.side,
        roots: starts(&build.roots),
        effort: build.least_effort(),
        threshold: build.threshold,
        bonus: build.bonus,
        variety: build.variety,
    };
    let fixed = |position: &Chess| given.lookup.moves(position);
    let mut optimiser = Optimiser::new(settings, build.budget(), opponent, &fixed, &given.rules);
    searcher.stage("Choosing and checking moves");
    let chosen = optimiser.choose(task.budget(), searcher)?.into_iter();
    let entries: Vec<Entry> = chosen
        .map(|choice| Entry::new(Line::at(choice.position), choice.play, choice.weight))
        .collect();

    let moves: Vec<_> = given.book.entries.iter().chain(&entries).filter_map(Entry::step).collect();
    let scores = optimiser.assess(&moves, searcher)?;
    let steps = moves.iter().map(|(position, play)| (PositionId::of(position), *play));
    Ok(Draft { scores: steps.zip(scores).collect(), entries })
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
    let advice = almanac::book(searcher.context, &games, task.stored, &request)?.into_iter();
    let new = advice.filter(|advice| given.lookup.moves(&advice.line.end()).is_empty());
    let entries = new.take(task.budget()).map(|advice| Entry::new(advice.line, advice.play, 1));
    Ok(Draft { entries: entries.collect(), scores: Scores::default() })
}
