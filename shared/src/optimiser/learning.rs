//! Corrects the values by how the device really fares.
//!
//! A game's result is taken to be the engine's forecast from where it leaves the graph, plus the
//! device's edge over its opponents, plus a small correction for each move of ours on the way. The
//! corrections are found by ridge regression, so a move needs hundreds of games to earn one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::{Engine, Optimiser, worth::ELO_PER_POINT};
use crate::{line::Line, position::PositionId};

/// At this many games, half of a move's surplus is believed. Results vary by about 0.4 a game and
/// the engine's misjudgements by about 0.02, and this is the ratio of the squares.
const GAMES_TO_BELIEVE: f64 = 400.0;
const PASSES: usize = 20;
/// The part of the usual exploring that follows a correction.
const EXPLORING: f32 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceGame {
    /// Its first moves.
    pub line: Line,
    pub is_white: bool,
    /// The device's points: 1, a half or 0.
    pub points: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningReport {
    /// The games that had a move of the book's side in the graph.
    pub games: usize,
    /// The entries that are new since.
    pub new_entries: usize,
    /// The Elo by which the new book is forecast to beat the old, with the corrected values.
    pub elo: f64,
}

impl Optimiser<'_> {
    /// Corrects the values by `games` and those of earlier calls, and chooses `budget` entries anew.
    pub fn learn<E: Engine>(
        &mut self,
        games: &[DeviceGame],
        budget: usize,
        engine: &mut E,
    ) -> Result<LearningReport, E::Error> {
        self.draft(budget, engine)?;
        let old = self.chosen();
        let count = games.iter().filter(|game| self.trace(game).is_some()).count();
        if count == 0 {
            return Ok(LearningReport::default());
        }
        self.games.extend_from_slice(games);
        self.correct();
        self.explore(budget, EXPLORING, engine)?;
        self.settle(budget, engine)?;
        let (new, was_old) = (self.chosen(), old.iter().collect::<FxHashSet<_>>());
        let new_entries = new.iter().filter(|entry| !was_old.contains(entry)).count();
        // The searches since have moved all estimates, so the old book is valued again.
        let before = self.adopt(&old);
        let after = self.adopt(&new);
        Ok(LearningReport { games: count, new_entries, elo: (after - before) * ELO_PER_POINT })
    }

    /// Makes `entries` the chosen ones, and gives their gain.
    fn adopt(&mut self, entries: &[(usize, usize)]) -> f64 {
        self.graph.nodes.iter_mut().for_each(|node| node.chosen = None.into());
        entries.iter().for_each(|&(at, edge)| self.graph[at].chosen = Some(edge).into());
        self.play_chosen();
        self.gain().into()
    }

    /// The nodes and edges of our moves in `game`, and its points less the forecast after them.
    fn trace(&self, game: &DeviceGame) -> Option<(Vec<(usize, usize)>, f64)> {
        let side = Color::from_white(game.is_white);
        let (mut moves, mut forecast) = (Vec::new(), 0.5);
        for (position, play) in game.line.steps() {
            let step = self.graph.find(PositionId::of(&position), side).and_then(|at| {
                let edge = self.graph[at].edge_of(play)?;
                let after = &self.graph[self.graph[at].edges[edge].child()?];
                after.score.is_known().then_some((at, edge, after.score.cp))
            });
            match step {
                Some((at, edge, cp)) => {
                    moves.extend(self.graph[at].is_ours().then_some((at, edge)));
                    forecast = super::worth::result(cp).into();
                }
                None if moves.is_empty() => {}
                None => break,
            }
        }
        (!moves.is_empty()).then_some((moves, game.points - forecast))
    }

    fn correct(&mut self) {
        let (mut surpluses, mut by_color) = (Vec::new(), [Vec::new(), Vec::new()]);
        // For each move, its games and its effect.
        let mut by_move = BTreeMap::<_, (Vec<usize>, f64)>::new();
        for game in &self.games {
            let Some((moves, surplus)) = self.trace(game) else { continue };
            by_color[usize::from(game.is_white)].push(surpluses.len());
            for step in moves {
                by_move.entry(step).or_default().0.push(surpluses.len());
            }
            surpluses.push(surplus);
        }
        // Takes from the surpluses of some games what one effect explains, and gives that.
        let mut explain = |games: &[usize], known: f64, prior_games: f64| {
            let left: f64 = games.iter().map(|&game| surpluses[game]).sum();
            let change = (left - prior_games * known) / (games.len() as f64 + prior_games);
            games.iter().for_each(|&game| surpluses[game] -= change);
            change
        };
        for _ in 0..PASSES {
            for games in &by_color {
                explain(games, 0.0, 0.0);
            }
            for (games, effect) in by_move.values_mut() {
                *effect += explain(games, *effect, GAMES_TO_BELIEVE);
            }
        }
        for ((at, edge), (_, effect)) in by_move {
            self.graph[at].edges[edge].correction = effect as f32;
        }
    }
}
