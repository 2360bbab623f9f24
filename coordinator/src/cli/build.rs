//! `tabiya build`, `evaluate` and `fit-model`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tabiya_shared::{analysis::Effort, side::Side};
use tabiya_worker::{devices::Program, link::DEFAULT_STORE};

use super::Global;
use crate::{
    error::Result,
    files,
    jobs::WorkerArgs,
    markup,
    operations::{
        Operation, books,
        build::{Built, FitModel, REPORT, Report, StrategyName, report_beside},
        evaluate::{Audit, Evaluate},
        flags::{BuildArgs, DeviceEffortArgs, EffortArgs, FilterArgs, KeyArgs},
        source,
    },
};

const AUDIT_EFFORT: Effort = Effort::Nodes(200_000);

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
    /// Games to judge by, of which any that a build may have used are left out: a PGN file, folder or
    /// URL [default: the fifth of the store's that builds leave out]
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

impl BuildCommand {
    pub fn run(self, global: &Global) -> Result<()> {
        let device = self.device.as_ref().map(|device| (device, self.device_effort.named(device)));
        let out = &self.out;
        let mut build = self.build.operation(device, &self.workers.engine, Some(out))?;
        // With no games a build goes by the model alone, which a slip in a path must not bring about.
        if build.strategy.is_none() && build.games.is_empty() && build.focus.is_none() {
            let store = &global.target.store;
            let had_games =
                report_beside(&out.join(REPORT)).is_some_and(|old: Report| old.games > 0);
            if !global.target.has_store() && (had_games || store != Path::new(DEFAULT_STORE)) {
                bail!(NotFound, "build-no-store", store = store.display());
            }
            build.strategy = had_games.then_some(StrategyName::Hybrid);
        }
        build.check()?;
        // A folder that cannot be written should say so before the searches, not after.
        files::create_folder(out)
            .and_then(|()| files::beside(&out.join(REPORT)))
            .map_err(|cause| error!(Io, "cannot-write-into", path = out.display(), cause))?;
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
    pub fn run(self, global: &Global) -> Result<()> {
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
    pub fn run(self, global: &Global) -> Result<()> {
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
        let values = json!({"fit": summary, "out": self.out.display().to_string()});
        global.print(&summary, |_| markup::fill(include_str!("fit.txt"), &values))
    }
}
