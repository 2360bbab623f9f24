//! `tabiya suite`.

use std::path::PathBuf;

use tabiya_shared::book::Format;

use super::Global;
use crate::{
    error::{Error, Result},
    files,
    jobs::WorkerArgs,
    operations::{
        books,
        flags::{EffortArgs, FilterArgs},
        source,
        suite::{Chosen, MAX_CP, PLIES, Suite},
    },
};

#[derive(clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each search [default: 100000]")))]
pub struct Command {
    /// How many openings to write
    #[arg(long, value_name = "N")]
    count: usize,
    /// The half-moves in each
    #[arg(long, value_name = "N", default_value_t = PLIES)]
    plies: usize,
    /// The most that either side may be ahead, in centipawns
    #[arg(long, value_name = "N", default_value_t = MAX_CP)]
    max_cp: u32,
    /// The least that one side must be ahead, for matches with fewer draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_cp: u32,
    /// The file to write: .epd or .pgn
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    effort: EffortArgs,
    #[command(flatten)]
    workers: WorkerArgs,
    /// Use these games, which the store does not keep [default: those in the store]
    #[arg(long, value_name = "SOURCE", help_heading = "Games")]
    games: Vec<String>,
    #[command(flatten, next_help_heading = "Games")]
    filter: FilterArgs,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let Command { count, plies, max_cp, min_cp, out, effort, workers, games, filter } = self;
        let format = Format::of(&out).ok();
        if !matches!(format, Some(Format::Epd | Format::Pgn)) {
            bail!(Invalid, "suite-ending");
        }
        // A folder that cannot be written to should not cost the whole run.
        files::create_folder(files::folder_of(&out))
            .and_then(|()| files::beside(&out))
            .map_err(|cause| Error::writing(&out, cause))?;
        let (games, filter, effort) = (source::resolve(&games)?, filter.filter()?, effort.effort());
        let suite = Suite { count, plies, min_cp, max_cp, games, filter, effort };
        let chosen = global.target.call(&workers, suite)?;
        let text = if format == Some(Format::Epd) { chosen.epd() } else { chosen.pgn() };
        books::write_file(&out, text.as_bytes())?;
        global.print(&chosen, |Chosen { positions, rejected, engine, .. }| {
            format!(
                "Wrote {positions} openings of {plies} half-moves to {}. \
                 {engine} put {rejected} others outside the window.",
                out.display()
            )
        })
    }
}
