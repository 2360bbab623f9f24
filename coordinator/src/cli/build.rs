//! `tabiya build`, `evaluate` and `fit-model`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tabiya_shared::{analysis::Effort, side::Side};
use tabiya_worker::devices::Program;

use super::Global;
use crate::{
    error::{Error, Result},
    files,
    flags::{BuildArgs, DeviceEffortArgs, EffortArgs, FilterArgs, KeyArgs},
    jobs::WorkerArgs,
    operations::{
        Operation, books,
        build::{Built, FitModel},
        evaluate::{Audit, Evaluate},
        source,
    },
};

const AUDIT_EFFORT: Effort = Effort::Nodes(200_000);

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one a process")]
pub enum Command {
    /// Build a book, with the firmware to read it and a report
    Build(BuildCommand),
    /// Show how long any book lasts in people's games, and where it ends
    Evaluate(EvaluateCommand),
    /// Fit the model of people's moves to games, for `build --model`
    FitModel(FitCommand),
}

#[derive(clap::Args)]
#[command(mut_arg("device_depth", |arg| arg.requires("device")))]
#[command(mut_arg("device_nodes", |arg| arg.requires("device")))]

pub struct BuildCommand {
    /// The folder to write the book into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    build: BuildArgs,
    /// The firmware's own engine, a UCI or xboard program. No entry is spent where its move will do
    #[arg(long, value_name = "PATH", help_heading = "Device")]
    device: Option<Program>,
    #[command(flatten, next_help_heading = "Device")]
    device_effort: DeviceEffortArgs,
    #[command(flatten, next_help_heading = "Workers")]
    workers: WorkerArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help(
    "Have the engine check the moves, with this many nodes for each search; --depth and --engine \
     ask for the check too [default: 200000]"
)))]
pub struct EvaluateCommand {
    /// The book, in any format that Tabiya reads
    book: PathBuf,
    /// Games that the book was not built on: a PGN file, folder or URL [default: those in the store]
    #[arg(id = "evaluate_games", long = "games", value_name = "SOURCE")]
    games: Vec<String>,
    /// The side that the book plays: black, white or both [default: as its first moves show]
    #[arg(long)]
    side: Option<Side>,
    #[command(flatten)]
    effort: EffortArgs,
    /// Have the engine check every entry, and not 300 moves drawn by how often they are played
    #[arg(long)]
    every_move: bool,
    #[command(flatten)]
    keys: KeyArgs,
    #[command(flatten, next_help_heading = "Games")]
    filter: FilterArgs,
    #[command(flatten, next_help_heading = "Workers")]
    workers: WorkerArgs,
}

#[derive(clap::Args)]
pub struct FitCommand {
    /// The file to write the model to
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Add these games to the store for good, and learn from them alone: a PGN file, folder or URL
    /// [default: all the store's]
    #[arg(long, value_name = "SOURCE")]
    games: Vec<String>,
    #[command(flatten, next_help_heading = "Games")]
    filter: FilterArgs,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        match self {
            Command::Build(command) => command.run(global),
            Command::Evaluate(command) => command.run(global),
            Command::FitModel(command) => command.run(global),
        }
    }
}

impl BuildCommand {
    fn run(self, global: &Global) -> Result<()> {
        let device = self.device.as_ref().map(|device| self.device_effort.named(device));
        let out = &self.out;
        let build = self.build.operation(device, Some(out))?;
        build.check()?;
        // A folder that cannot be written should say so before the searches, not after.
        files::create_folder(out)
            .and_then(|()| files::beside(&out.join("report.json")))
            .map_err(|cause| Error::writing(out, cause))?;
        let built =
            global.target.call_with_devices(&self.workers, self.device.as_slice(), build)?;
        deliver(global, &built, out)
    }
}

/// Writes a book's files into `out`, and prints its report.
pub(super) fn deliver(global: &Global, built: &Built, out: &Path) -> Result<()> {
    books::write_files(out, &built.files)?;
    built.report.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    global.print(&built.report, |report| {
        format!("{report}written to {}; see report.html there", out.display())
    })
}

impl EvaluateCommand {
    fn run(self, global: &Global) -> Result<()> {
        let opened = self.keys.open(&self.book)?;
        let asked = self.every_move || self.workers.engine.engine.is_some();
        let effort = self.effort.effort().or(asked.then_some(AUDIT_EFFORT));
        let evaluate = Evaluate {
            book: opened.document.book,
            keys: opened.keys,
            games: source::resolve(&self.games)?,
            filter: self.filter.filter()?,
            side: self.side,
            audit: effort.map(|effort| Audit { effort, every_move: self.every_move }),
        };
        global.print(&global.target.call(&self.workers, evaluate)?, ToString::to_string)
    }
}

impl FitCommand {
    fn run(self, global: &Global) -> Result<()> {
        let operation =
            FitModel { games: source::resolve(&self.games)?, filter: self.filter.filter()? };
        let fit = global.target.call(&WorkerArgs::default(), operation)?;
        let bytes = Vec::from(fit.model);
        files::write(&self.out, &bytes)?;
        let summary = json!({
            "bytes": bytes.len(),
            "positions": fit.positions,
            "first_guess": fit.first_guess,
            "bits_per_move": fit.bits_per_move,
            "bits_at_random": fit.bits_at_random,
        });
        global.print(&summary, |_| {
            format!(
                "{} bytes from {} positions, written to {}\nOn the fifth of the games that it did not \
                 see, its first guess is right {:.1}% of the time.\nA move costs it {:.2} bits, against \
                 {:.2} at random.",
                bytes.len(),
                fit.positions,
                self.out.display(),
                100.0 * fit.first_guess,
                fit.bits_per_move,
                fit.bits_at_random
            )
        })
    }
}
