//! How games are turned into scores, and how many positions are looked at.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Color, Position};
use tabiya_shared::{
    almanac::{Prior, Scope, Survey},
    games::GameCounts,
    line::Line,
    position::PositionId,
    preferences::{OpeningBan, Preferences},
};

use super::runner::Runner;
use crate::error::{Error, Kind, Result};

const MIN_GAMES: u64 = 20;
const DEFAULT_POSITIONS: usize = 1_000_000;
const MAX_POSITIONS: usize = 2_000_000;
const MAX_SMOOTHING: f64 = 1e9;

/// What shapes an almanac's model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Imaginary games counted into each move's score; by default, chosen by cross-validation.
    pub smoothing: Option<f64>,
    /// What those games score. Of several, cross-validation takes the best.
    pub toward: Vec<Prior>,
    /// A move is followed only if this many games played it.
    pub min_games: u64,
    /// The most positions to look at, likeliest first; by default a million, or more for a large budget.
    pub max_positions: Option<usize>,
    /// Whether games are scored relative to what the players' ratings predict.
    pub relative: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            smoothing: None,
            toward: Vec::new(),
            min_games: MIN_GAMES,
            max_positions: None,
            relative: true,
        }
    }
}

impl Settings {
    /// Refuses settings that mean nothing or are past a limit.
    pub fn check(&self) -> Result<()> {
        if self.smoothing.is_some_and(|k| !(0.0..=MAX_SMOOTHING).contains(&k)) {
            return Err(Error::invalid(format!("--smoothing must be 0 to {MAX_SMOOTHING} games")));
        }
        if self.min_games == 0 {
            return Err(Error::invalid("--min-games must be at least 1"));
        }
        if self.max_positions.is_some_and(|most| !(1..=MAX_POSITIONS).contains(&most)) {
            return Err(Kind::Limit.error(format!("--max-positions must be 1 to {MAX_POSITIONS}")));
        }
        Ok(())
    }

    /// Surveys `games`, which are drawn from `stored` games, and notes what it had to leave out.
    pub(super) fn survey(
        &self,
        runner: &Runner,
        games: &impl GameCounts,
        stored: u64,
        roots: Vec<(Line, Color)>,
        (preferences, ban): (&Preferences, &OpeningBan),
        budget: usize,
    ) -> Result<Survey> {
        let rules = preferences.rules().map_err(Error::invalid)?.avoiding(ban.clone());
        let colors: FxHashSet<_> = roots.iter().map(|root| root.1).collect();
        let (mut guides, mut pinned) = (Vec::new(), FxHashSet::default());
        for line in &preferences.pins {
            let Some((position, play)) = line.steps().last() else { continue };
            let id = PositionId::of(&position);
            pinned.insert((id, play));
            if colors.contains(&position.turn()) {
                if rules.pinned(id)[0] != play {
                    return Err(Error::invalid(format!(
                        "`{line}` pins a second move in its position, and an almanac names only \
                         one; drop one of the two"
                    )));
                }
                guides.push(line.clone());
            }
        }
        let max_positions = self.max_positions.unwrap_or(default_positions(budget));
        let (min_games, relative) = (self.min_games, self.relative);
        let scope = Scope { roots, min_games, max_positions, relative, rules, guides };
        let survey = Survey::new(games, scope, runner)?;

        let progress = &runner.context.progress;
        if survey.games() == 0 {
            return Err(Kind::NotFound.error(match stored {
                0 => "there are no games; add some with `tabiya ingest`, or give --games",
                _ => "no game reaches this position; start earlier, or loosen the filters",
            }));
        }
        if survey.is_truncated() {
            progress.note(format!(
                "looked at the likeliest {} positions; --max-positions raises that",
                survey.positions().len()
            ));
        }
        if let left @ 1.. = pinned.len().saturating_sub(survey.pins()) {
            progress.note(format!(
                "left out {left} of the pins: they are the other side's, or do not come up from here"
            ));
        }
        Ok(survey)
    }
}

/// Enough to spend the budget well.
fn default_positions(budget: usize) -> usize {
    budget.saturating_mul(40).clamp(DEFAULT_POSITIONS, MAX_POSITIONS)
}
