//! `tabiya query`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::{
    analysis::Eval,
    games::openings::Opening,
    line::Line,
    notation::{san, uci},
    people::Model,
};

use super::positions;
use crate::{
    cli::Global,
    error::Result,
    operations::{
        flags::{FilterArgs, PositionArgs, Predictor},
        query::{Answer, Coverage, MAX_BATCH, MoveAnswer, Query, QueryBatch},
    },
    table::table,
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// Print a line of JSON for each position of this file: EPD, FEN lines or PGN, or - for
    /// standard input; of a game, its last position is asked about
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fen", "moves"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
    /// List only the N most played moves
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Also say how likely people are to play each legal move, by a model alone
    #[arg(long)]
    predict: bool,
    /// What predicts: maia-1100 to maia-1900, a network in Lc0's format, or a model from `tabiya
    /// fit-model` [default: the built-in model, at the rating of --ratings]
    #[arg(long, value_name = "FILE", requires = "predict")]
    model: Option<PathBuf>,
}

/// Predictions need no store and are made here, so that no reader has a daemon run its network.
#[derive(Serialize)]
struct Output {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<Vec<Predicted>>,
}

#[derive(Serialize)]
struct Predicted {
    uci: String,
    san: String,
    share: f64,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let (line, filter, limit) = (self.position.line()?, self.filter.filter()?, self.limit);
        let predictor = match &self.model {
            Some(path) => Some(Predictor::read(path)?),
            None => self.predict.then(|| Predictor::Model(Model::default().for_games(&filter))),
        };
        let output = |(answer, line): (Answer, &Line)| Output {
            answer,
            predicted: predictor.as_ref().map(|predictor| predicted(predictor, line)),
        };
        // A prediction needs no games, so for it a store that does not exist is an empty one.
        let mut target = global.target.clone();
        let empty = (self.predict && !target.has_store())
            .then(tempfile::tempdir)
            .and_then(|made| made.ok());
        if let Some(empty) = &empty {
            target.store = empty.path().into();
        }
        let mut reader = target.reader()?;
        let Some(path) = self.batch else {
            let answer = reader.ask(Query { line: line.clone(), filter, limit })?;
            return global.print(&output((answer, &line)), |output| describe(output, limit));
        };
        let answer = |lines: Vec<Line>| {
            let answers =
                reader.ask(QueryBatch { lines: lines.clone(), filter: filter.clone(), limit })?;
            Ok(answers.into_iter().zip(&lines).map(output).collect())
        };
        positions::answer_each(&path, || MAX_BATCH, answer)
    }
}

fn predicted(predictor: &Predictor, line: &Line) -> Vec<Predicted> {
    let position = line.end();
    let written = |(play, share)| Predicted { uci: uci(play), san: san(&position, play), share };
    predictor.policy(line).into_iter().map(written).collect()
}

fn describe(Output { answer, predicted }: &Output, limit: Option<usize>) -> String {
    let games = answer.white + answer.draws + answer.black;
    let mut lines = Vec::from_iter(answer.opening.as_ref().map(name));
    lines.push(answer.fen.clone());
    if games > 0 {
        lines.push(format!(
            "{games} games: White won {}, {} drawn, Black won {}",
            answer.white, answer.draws, answer.black
        ));
    }
    lines.push(match answer.status {
        Coverage::Unknown => "This position is unknown: too few of the store's games reach it. `tabiya ingest` adds games.".into(),
        Coverage::PastPlyLimit => "This position is at or past the store's ply limit (--max-ply), so no moves are kept from it.".into(),
        Coverage::Known if games == 0 => "No game that reaches this position passes the filters.".into(),
        Coverage::Known => {
            let heading = ["move", "games", "share", "white", "draws", "black", "score", "rating", "opening"];
            format!("\n{}", table(heading, answer.moves.iter().map(|m| row(m, games))))
        }
    });
    if let Some(predicted) = predicted {
        let moves = predicted.iter().take(limit.unwrap_or(usize::MAX));
        let rows = moves.map(|one| [one.san.clone(), format!("{:.1}%", 100.0 * one.share)]);
        lines.push(format!("\n{}", table(["move", "predicted"], rows)));
    }
    if let Some(analysis) = &answer.analysis {
        let rows = analysis.lines.iter().map(|line| match line.eval {
            Eval::Cp(cp) => [format!("{:+.2}", f64::from(cp.0) / 100.0), line.line.clone()],
            Eval::Mate(moves) => [format!("#{moves}"), line.line.clone()],
        });
        lines.push(format!(
            "\n{}",
            table(["eval", &format!("{}, depth {}", analysis.engine, analysis.depth)], rows)
        ));
    }
    lines.join("\n")
}

fn row(m: &MoveAnswer, all: u64) -> [String; 9] {
    let games = m.white + m.draws + m.black;
    let percent = |part: u64, whole: u64| format!("{:.1}%", 100.0 * part as f64 / whole as f64);
    [
        m.san.clone(),
        games.to_string(),
        percent(games, all),
        percent(m.white, games),
        percent(m.draws, games),
        percent(m.black, games),
        format!("{:.3}", m.score),
        m.average_rating.map_or("-".into(), |rating| rating.to_string()),
        m.opening.as_ref().map(name).unwrap_or_default(),
    ]
}

fn name(opening: &Opening) -> String {
    format!("{} {}", opening.eco, opening.name).replace(char::is_control, " ")
}
