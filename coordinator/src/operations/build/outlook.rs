//! What the optimiser expects of its book, as the report gives it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tabiya_shared::{
    analysis::{Centipawns, Eval},
    line::Line,
    notation,
    optimiser::{Forecast, LearningReport, Trap},
    position,
};

use crate::markup;

/// How many traps the terminal shows.
const TRAPS_SHOWN: usize = 3;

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

impl ReportedTrap {
    /// `trap` as the finished book has it.
    pub(super) fn new(trap: &Trap, line: &Line, reach: f64, loss_cp: Centipawns) -> ReportedTrap {
        ReportedTrap {
            fen: position::fen(&trap.position),
            uci: notation::uci(trap.play),
            line: line.to_string(),
            reach,
            loss_cp,
            refutation: trap.refutation.to_string(),
            found: trap.found,
            eval: trap.eval,
            expected_cp: trap.expected,
        }
    }
}

impl Outlook {
    pub(super) fn text(&self) -> String {
        let lesson = |(flag, lesson): (&str, &Option<LearningReport>)| {
            lesson
                .as_ref()
                .map(|of| json!({"flag": flag, "of": of, "elo": format!("{:+.1}", of.elo)}))
        };
        let lessons =
            [("--device-games", &self.from_device_games), ("--learn", &self.from_own_games)];
        let values = json!({
            "outlook": self,
            "elo": format!("{:+.0}", self.forecast.elo),
            "varies": self.forecast.different_games > 1.001,
            "lessons": Vec::from_iter(lessons.into_iter().filter_map(lesson)),
            "trap_count": self.traps.len(),
            "is_single": self.traps.len() == 1,
            "traps": Vec::from_iter(self.traps.iter().take(TRAPS_SHOWN)),
        });
        markup::fill(include_str!("outlook.txt"), &values)
    }
}
