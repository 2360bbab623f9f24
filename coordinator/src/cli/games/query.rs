//! `tabiya query`.

use std::path::PathBuf;

use tabiya_shared::{analysis::Eval, games::openings::Opening};

use super::positions;
use crate::{
    cli::Global,
    error::Result,
    operations::{
        flags::{FilterArgs, PositionArgs},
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
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let (line, filter, limit) = (self.position.line()?, self.filter.filter()?, self.limit);
        let mut reader = global.target.reader()?;
        match self.batch {
            None => global.print(&reader.ask(Query { line, filter, limit })?, describe),
            Some(path) => positions::answer_each(
                &path,
                || MAX_BATCH,
                |lines| reader.ask(QueryBatch { lines, filter: filter.clone(), limit }),
            ),
        }
    }
}

fn describe(answer: &Answer) -> String {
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
