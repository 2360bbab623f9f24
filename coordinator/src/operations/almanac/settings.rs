//! How games are turned into scores, and how many positions are looked at.

use clap::{Args, FromArgMatches};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Color, Position};
use tabiya_shared::{
    almanac::{Prior, Scope, Survey},
    games::GameCounts,
    line::Line,
    message,
    position::PositionId,
    preferences::{OpeningBan, Preferences},
};

use super::runner::Runner;
use crate::{
    error::{Error, Result},
    operations::check_range,
};

const MIN_GAMES: u64 = 20;
const DEFAULT_POSITIONS: usize = 1_000_000;
const MAX_POSITIONS: usize = 2_000_000;
const MAX_SMOOTHING: f64 = 1e9;

#[derive(Clone, Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Count this many imaginary games into each move's score [default: by cross-validation]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    pub smoothing: Option<f64>,
    /// What those games score: even, parent or engine; of several, the best by cross-validation
    /// [default: even with --smoothing; else engine for an almanac that has one, or parent,even]
    #[arg(long, value_delimiter = ',', value_name = "PRIORS")]
    pub toward: Vec<Prior>,
    /// Follow a move only if this many games played it
    #[arg(long, value_name = "N", default_value_t = MIN_GAMES)]
    pub min_games: u64,
    /// Look at no more than this many positions, likeliest first [default: a million]
    #[arg(long, value_name = "N")]
    pub max_positions: Option<usize>,
    /// Score games relative to what the players' ratings predict; --relative=false takes results
    /// as they are
    #[arg(long, value_name = "BOOL", action = clap::ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = true, default_missing_value = "true")]
    pub relative: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let matches = Settings::augment_args(clap::Command::new("")).get_matches_from([""]);
        Settings::from_arg_matches(&matches).expect("every flag has a default")
    }
}

impl Settings {
    /// Refuses settings that mean nothing or are past a limit.
    pub fn check(&self) -> Result<()> {
        check_range("smoothing", self.smoothing.unwrap_or(0.0), 0.0..=MAX_SMOOTHING)?;
        if self.min_games == 0 {
            bail!(Invalid, "min-games-zero");
        }
        check_range("max-positions", self.max_positions.unwrap_or(1), 1..=MAX_POSITIONS)
    }

    /// Surveys `games`, which are drawn from `stored` games, and notes what it had to leave out.
    pub fn survey(
        &self,
        runner: &Runner,
        games: &dyn GameCounts,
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
                    bail!(Invalid, "almanac-two-pins", line);
                }
                guides.push(line.clone());
            }
        }
        // Enough to spend the budget well.
        let enough = budget.saturating_mul(40).clamp(DEFAULT_POSITIONS, MAX_POSITIONS);
        let max_positions = self.max_positions.unwrap_or(enough);
        let (min_games, relative) = (self.min_games, self.relative);
        let scope = Scope { roots, min_games, max_positions, relative, rules, guides };
        let survey = Survey::new(games, scope, runner)?;

        let progress = &runner.context.progress;
        if survey.games() == 0 {
            return Err(match stored {
                0 => error!(NotFound, "almanac-no-games"),
                _ => error!(NotFound, "almanac-position-unreached"),
            });
        }
        if survey.truncated {
            progress.note(message!("almanac-truncated", count = survey.positions.len()));
        }
        if let left @ 1.. = pinned.len().saturating_sub(survey.pins()) {
            progress.note(message!("almanac-pins-left-out", left));
        }
        Ok(survey)
    }
}
