//! What an almanac says, as JSON and as CSV.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tabiya_shared::{
    almanac::{Advice, Estimate, MoveScore, Smoothing, Trial},
    analysis::Eval,
    games::openings::Opening,
    message::Message,
    notation, position,
    side::Side,
};

use crate::{error::Result, markup, operations::focus::FocusReport, store::Store};

/// An almanac. Scores and gains are fractions, for its side.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub side: Side,
    /// The position that games start from.
    pub fen: String,
    /// The moves that were given to reach it, in numbered SAN.
    pub line: String,
    pub games: u64,
    /// How many positions were looked at.
    pub positions: usize,
    /// Whether the limit on positions left any out.
    pub truncated: bool,
    /// Whether scores are a half plus what was taken beyond the ratings' forecast.
    pub relative: bool,
    pub smoothing: Smoothing,
    /// The smoothings that it was chosen from; none if it was given.
    pub trials: Vec<Trial>,
    pub budget: Option<usize>,
    /// The score with the instructions; with no budget, with the best move at every turn.
    pub score: f64,
    /// The score of playing as the games do.
    pub unprepared: f64,
    /// The difference, as claimed on the games that chose the moves.
    pub gain: f64,
    /// The gain on other games.
    pub held_out: Option<HeldOut>,
    /// The best score for each budget from 0.
    pub curve: Vec<f64>,
    /// What to know, most often needed first.
    pub instructions: Vec<Instruction>,
    /// The moves from the starting position, highest score first.
    pub moves: Vec<MoveScore>,
    /// The instructions as one game with variations and comments.
    pub pgn: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<FocusReport>,
    #[serde(default)]
    pub warnings: Vec<Message>,
}

/// The gain on games that chose neither the moves nor the smoothing.
#[derive(Serialize, Deserialize)]
pub struct HeldOut {
    /// For the whole budget.
    #[serde(flatten)]
    pub whole: Estimate,
    /// For every budget up to 20, some larger ones, and the whole.
    pub curve: Vec<Estimate>,
}

/// "In this position, play this move."
#[derive(Serialize, Deserialize)]
pub struct Instruction {
    pub fen: String,
    /// The likeliest way to it, in numbered SAN.
    pub line: String,
    /// The same moves in UCI.
    pub play: Vec<String>,
    /// The move, with castling as e1g1.
    pub uci: String,
    pub san: String,
    /// The last named opening on the way, the move included.
    pub opening: Option<Opening>,
    /// How often the position comes up when all the instructions are followed.
    pub reach: f64,
    /// The score lost by removing this instruction alone.
    pub gain: f64,
    /// How many games played the move here.
    pub games: u64,
    pub pinned: bool,
    /// What the engine says, if it was asked.
    pub vet: Option<EngineCheck>,
}

/// An engine's view of an instruction.
#[derive(Serialize, Deserialize)]
pub struct EngineCheck {
    pub engine: String,
    /// Its score of the move, for us.
    pub eval: Eval,
    /// What the move loses against the best.
    pub loss_cp: u32,
    /// The best move, in SAN.
    pub best: String,
    /// Whether it loses enough to rest on the opponent's going wrong.
    pub trap: bool,
    /// The best play against it, in numbered SAN; empty if the game is over.
    pub refutation: String,
    /// The share of opponents who played the first move of that, if any replied.
    pub found: Option<f64>,
}

impl Instruction {
    pub(super) fn new(
        store: &Store,
        advice: &Advice,
        vet: Option<EngineCheck>,
    ) -> Result<Instruction> {
        let Advice { ref line, play, reach, gain, games, pinned } = *advice;
        let position = line.end();
        Ok(Instruction {
            fen: position::fen(&position),
            line: line.to_string(),
            play: line.uci(),
            uci: notation::uci(play),
            san: notation::san(&position, play),
            opening: store.opening_along(&line.then(play))?,
            reach,
            gain,
            games,
            pinned,
            vet,
        })
    }
}

impl Report {
    /// A row for each instruction, or with no budget for each move.
    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let heading = match self.budget {
            Some(_) => {
                "line,san,uci,fen,eco,opening,reach,gain,games,pinned,loss_cp,trap,best,refutation,found"
            }
            None => "uci,san,games,average,score",
        };
        out.write_record(heading.split(','))?;
        for one in &self.instructions {
            let (opening, vet) = (one.opening.as_ref(), one.vet.as_ref());
            let row = (
                (&one.line, &one.san, &one.uci, &one.fen),
                (opening.map(|o| inert(&o.eco)), opening.map(|o| inert(&o.name))),
                (one.reach, one.gain, one.games, one.pinned),
                (vet.map(|v| v.loss_cp), vet.map(|v| v.trap), vet.map(|v| &v.best)),
                (vet.map(|v| &v.refutation), vet.and_then(|v| v.found)),
            );
            out.serialize(row)?;
        }
        for row in self.moves.iter().filter(|_| self.budget.is_none()) {
            out.serialize(row)?;
        }
        Ok(out.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }

    /// The claimed gain and the held-out one, in a line each.
    pub fn summary(&self) -> Vec<String> {
        let Report { gain, unprepared, score, relative, held_out, .. } = self;
        let values = json!({"gain": gain, "from": unprepared, "to": score, "relative": relative, "unseen": held_out});
        markup::fill(include_str!("summary.txt"), &values).lines().map(String::from).collect()
    }

    /// Its side and its size, in a few words.
    pub fn title(&self) -> String {
        let side = if self.side == Side::White { "White" } else { "Black" };
        match (self.budget, self.instructions.len()) {
            (None, _) => format!("Backed-up scores for {side}"),
            (_, 1) => format!("The best move to know as {side}"),
            (_, count) => format!("The best {count} moves to know as {side}"),
        }
    }
}

/// Text that a spreadsheet will not take for a formula.
fn inert(text: &str) -> String {
    let risky = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    format!("{}{text}", if risky { "'" } else { "" })
}
