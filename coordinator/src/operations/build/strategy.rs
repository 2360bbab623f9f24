//! The ways to choose a book's entries, and which of them a build asks for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Build, task::Strategy};

/// Where a book's moves, and the replies that it expects, come from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum StrategyName {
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

impl StrategyName {
    pub(super) fn needs_games(self) -> bool {
        matches!(self, StrategyName::Hybrid | StrategyName::Almanac)
    }
}

impl Build {
    pub(super) fn strategy(&self) -> &dyn Strategy {
        match self.strategy.unwrap_or_default() {
            StrategyName::Hybrid | StrategyName::Engine => match self.level.rating {
                Some(_) => &self.level,
                None => &self.optimised,
            },
            StrategyName::Almanac => &self.almanac,
            StrategyName::Staged => &self.staged,
        }
    }

    /// Every strategy, with the settings that this build gives it.
    pub(super) fn strategies(&self) -> [&dyn Strategy; 4] {
        [&self.level, &self.optimised, &self.almanac, &self.staged]
    }
}

impl fmt::Display for StrategyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
