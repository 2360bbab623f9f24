//! The almanac's settings as flags.

use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};
use tabiya_shared::almanac::Prior;

use crate::operations::almanac::Settings;

/// Flags that shape an almanac's model.
#[derive(Args)]
#[group(id = "almanac-settings")]
struct Flags {
    /// Count this many imaginary games into each move's score [default: by cross-validation]
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    smoothing: Option<f64>,
    /// What those games score: even, parent or engine; of several, the best by cross-validation
    /// [default: even with --smoothing; else engine for an almanac that has one, or parent,even]
    #[arg(long, value_delimiter = ',', value_name = "PRIORS")]
    toward: Vec<Prior>,
    /// Follow a move only if this many games played it
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_games)]
    min_games: u64,
    /// Look at no more than this many positions, likeliest first [default: a million]
    #[arg(long, value_name = "N")]
    max_positions: Option<usize>,
    /// Score games relative to what the players' ratings predict; --relative=false takes results
    /// as they are
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = Settings::default().relative, default_missing_value = "true")]
    relative: bool,
}

impl Args for Settings {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Settings, clap::Error> {
        let Flags { smoothing, toward, min_games, max_positions, relative } =
            Flags::from_arg_matches(matches)?;
        Ok(Settings { smoothing, toward, min_games, max_positions, relative })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let Settings { smoothing, toward, min_games, max_positions, relative } = self.clone();
        let mut flags = Flags { smoothing, toward, min_games, max_positions, relative };
        flags.update_from_arg_matches(matches)?;
        let Flags { smoothing, toward, min_games, max_positions, relative } = flags;
        *self = Settings { smoothing, toward, min_games, max_positions, relative };
        Ok(())
    }
}
