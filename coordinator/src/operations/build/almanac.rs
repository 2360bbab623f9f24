//! The almanac strategy: the moves that score best in the games, each reached by book moves alone.

use rustc_hash::FxHashSet;
use shakmaty::Chess;
use tabiya_shared::{
    almanac::{Planner, Smoothing},
    book::Entry,
    line::Line,
    message,
    message::Message,
    position::PositionId,
    preferences::Preferences,
};

use super::{
    Build,
    searcher::Searcher,
    task::{Draft, Strategy, Task},
};
use crate::{
    error::Result,
    operations::almanac::{Runner, Settings, engine_scores},
    store::Games,
};

impl Strategy for Settings {
    fn check(&self, _: &Build) -> Result<()> {
        Settings::check(self)
    }

    /// A settings file may give these for `tabiya almanac`, and so they reach every build.
    fn unused_settings(&self) -> Option<Message> {
        None
    }

    fn choose(&self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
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
        let budget = task.budget() + pins.len();
        let initial = [Line::default()];
        let starts = if build.roots.is_empty() { &initial[..] } else { &build.roots };
        let preferences =
            Preferences { pins, bans: given.bans.clone() }.with_ways(build.side, starts);
        let mut roots = Vec::new();
        for start in starts {
            roots.extend(build.side.colors().iter().map(|&color| (start.clone(), color)));
        }

        let runner = Runner { context: searcher.context, vetting: None };
        let stored = task.games.map_or(0, Games::len);
        let survey =
            self.survey(&runner, &games, stored, roots, (&preferences, &given.ban), budget)?;
        let candidates = Smoothing::candidates(self.smoothing, &self.toward);
        let scores = engine_scores(runner.context, &survey, &candidates)?;
        let mut planner =
            Planner::new(&survey, Some(budget), &candidates, &scores, false, &runner)?;
        let advice = planner.prepare(Some(build.bonus))?.advice.into_iter();
        let new = advice.filter(|advice| given.lookup.moves(&advice.line.end()).is_empty());
        let entries = new.take(task.budget()).map(|advice| Entry::new(advice.line, advice.play, 1));
        Ok(Draft { entries: entries.collect(), ..Draft::default() })
    }

    fn limiting_cause(&self) -> Message {
        message!("almanac-strategy-ran-out", games = self.min_games)
    }
}
