//! `tabiya analyse`.

use std::path::PathBuf;

use serde_json::json;
use tabiya_shared::{analysis::Effort, line::Line};

use super::positions;
use crate::{
    cache::analyses::check_effort,
    cli::{Global, session::Watch},
    error::Result,
    jobs::WorkerArgs,
    operations::{
        analyse::{AnalysePositions, AskedSearch, PositionAnalysis},
        flags::EffortArgs,
    },
    store::Store,
};

const NODES: u64 = 200_000;
/// Batches of searches double up to this size, so the first answers come soon and workers are busy.
const LARGEST_BATCH: usize = 256;

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each search [default: 200000]")))]
pub struct Args {
    /// EPD, FEN lines or PGN, or - for standard input; of a game, its last position is searched
    file: PathBuf,
    #[command(flatten)]
    effort: EffortArgs,
    /// How many of the best moves to score
    #[arg(id = "analyse_multipv", long = "multipv", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=256))]
    multipv: u32,
    #[command(flatten)]
    workers: WorkerArgs,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let effort = self.effort.effort().unwrap_or(Effort::Nodes(NODES));
        check_effort(effort)?;
        let search = |line: Line| AskedSearch {
            position: line.end(),
            effort,
            lines: Some(self.multipv),
            only: vec![],
        };
        let mut batch = 1;
        let most = || {
            batch = LARGEST_BATCH.min(2 * batch);
            batch
        };
        global.target.session(Store::open, &self.workers, &[], Watch::Silent, |session| {
            positions::answer_each(&self.file, most, |lines| {
                let searches = lines.into_iter().map(search).collect();
                let analysed = session.call(AnalysePositions { searches })?;

                let answer = |PositionAnalysis { fen, analysis, lines }| {
                    let (engine, depth, nodes) = (&analysed.engine, analysis.depth, analysis.nodes);
                    json!({"fen": fen, "engine": engine, "depth": depth, "nodes": nodes, "lines": lines})
                };
                Ok(analysed.analyses.into_iter().map(answer).collect())
            })
        })
    }
}
