//! What the optimiser expects of its book, as the report gives it.

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    notation,
    optimiser::{Forecast, LearningReport, Trap},
    position,
};

/// What a book is expected to gain, and what it risks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outlook {
    /// Its worth by the values that it was chosen by.
    #[serde(flatten)]
    pub forecast: Forecast,
    /// The device that it was built for.
    pub device: Option<String>,
    /// The positions in which the move is left to that device, and the book goes on behind it.
    pub device_moves: usize,
    pub from_own_games: Option<LearningReport>,
    pub from_device_games: Option<LearningReport>,
    /// The moves that rely on a mistake, likeliest first.
    pub traps: Vec<ReportedTrap>,
}

/// A book move that is worse than the best, and is played for the mistakes that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportedTrap {
    pub fen: String,
    pub uci: String,
    /// The way there and the move, in SAN.
    pub line: String,
    /// The share of games in which it is played.
    pub reach: f64,
    /// What it loses against the engine's best.
    pub loss_cp: Centipawns,
    /// The best play against it, in SAN.
    pub refutation: String,
    /// How often people are expected to find the refutation's first move.
    pub found: f64,
    /// The score if they do, for the book's side.
    pub eval: Eval,
    /// The mean score after the replies that they are expected to choose.
    pub expected_cp: Centipawns,
}

/// Its line, reach and loss are not known until the book is finished.
impl From<&Trap> for ReportedTrap {
    fn from(trap: &Trap) -> ReportedTrap {
        ReportedTrap {
            fen: position::fen(&trap.position),
            uci: notation::uci(trap.play),
            line: String::new(),
            reach: 0.0,
            loss_cp: Centipawns(0),
            refutation: trap.refutation.to_string(),
            found: trap.found,
            eval: trap.eval,
            expected_cp: trap.expected,
        }
    }
}

impl Outlook {
    /// All but its traps, a sentence for each thing that there is to say.
    pub(super) fn sentences(&self) -> Vec<String> {
        let Forecast { elo, different_games, variety_elo, conceded_cp, loss_error_cp } =
            self.forecast;
        let mut sentences = vec![
            format!("The build's own forecast is {elo:+.0} Elo; `tabiya match` measures it."),
            format!(
                "By the build's searches, no line concedes more than {} cp against best play. Far \
                 longer ones may find more, but seldom over {} cp more in a move.",
                conceded_cp.0, loss_error_cp.0
            ),
            match different_games > 1.001 {
                true => format!(
                    "Someone who repeats their moves meets about {different_games:.1} different \
                     games, at a forecast cost of {variety_elo:.1} Elo."
                ),
                false => {
                    "Someone who repeats their moves gets the same game; see --variety.".into()
                }
            },
        ];
        sentences.extend(self.device.iter().map(|device| {
            format!("In {} positions the move is left to {device}.", self.device_moves)
        }));
        let lessons =
            [("--device-games", &self.from_device_games), ("--learn", &self.from_own_games)];
        sentences.extend(lessons.into_iter().filter_map(|(flag, lesson)| {
            let LearningReport { games, new_entries, elo, .. } = lesson.as_ref()?;
            Some(format!(
                "{flag}: {games} games changed {new_entries} entries, for a forecast {elo:+.1} Elo."
            ))
        }));
        sentences
    }
}
