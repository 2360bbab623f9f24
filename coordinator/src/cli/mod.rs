//! The command line.

mod almanac;
mod book;
mod build;
mod cluster;
mod device;
mod edit;
mod games;
mod help;
mod matches;
mod releases;
mod review;
pub mod session;
mod stockfish;
mod study;
mod suite;

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;

use self::session::Target;
use crate::error::{Error, Result};

/// Builds chess opening books for small devices from real games and a UCI engine.
#[derive(Parser)]
#[command(name = "tabiya", version)]
// The raw name is `Command::defer`, which runs once all commands are added, and not clap's switch.
#[command(r#defer = |root| help::shorten(root, ""))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Everywhere")]
    global: Global,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Global {
    #[command(flatten)]
    pub target: Target,
    /// Settings in TOML; TABIYA_* variables and flags override them
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one a process")]
enum Command {
    /// Build a book, with the firmware to read it and a report
    Build(build::BuildCommand),
    /// Show how long any book lasts in people's games, and where it ends
    Evaluate(build::EvaluateCommand),
    /// Fit the model of people's moves to games, for `build --model`
    FitModel(build::FitCommand),
    /// Measure what books are worth to a device, in Elo
    Match(matches::Command),
    /// Check an engine or a board
    #[command(subcommand)]
    Device(device::Command),
    #[command(subcommand, about = book::about())]
    Book(book::Command),
    /// Open a book in the editor, in your browser
    Edit(edit::Command),
    /// Find the few moves that gain most against the replies that people really choose
    Almanac(almanac::Command),
    /// Go through a player's games against a book or an almanac, for lapses and gaps
    Review(review::Command),
    /// Write distinct, balanced openings for matches between engines
    Suite(suite::Command),
    /// Add games, or names of openings, to the store
    Ingest(games::ingest::Args),
    /// Show a position's moves, with their games and the engine's analysis
    Query(games::query::Args),
    /// Have the engine search each position of a file, and print a line of JSON for each
    Analyse(games::analyse::Args),
    /// Import or export analyses, in the format of Lichess's evaluations dump
    #[command(subcommand)]
    Analyses(games::analyses::Command),
    /// List or remove what has been ingested
    Sources {
        #[command(subcommand)]
        command: Option<games::sources::Command>,
    },
    /// Measure, check, back up or restore the store
    #[command(subcommand)]
    Store(games::store::Command),
    /// Run the coordinator as a daemon, for workers, other commands and the web page
    Serve(cluster::Serve),
    /// List, show, cancel, retry and fetch a daemon's runs
    #[command(subcommand)]
    Runs(cluster::RunsCommand),
    /// Show a daemon's workers, queue and throughput
    Status,
    /// List, show, fetch and promote the books that recipes have built, or rebuild one now
    #[command(subcommand)]
    Releases(releases::Command),
    /// Download the official Stockfish, to be used where no other is installed
    FetchStockfish,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // A write past a limit on the size of files then fails as any other does, with an error.
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let Cli { command, global } =
        tabiya_worker::settings::parse(&[tabiya_worker::daemon::Args::command()]);
    if !matches!(command, Command::Serve(_)) {
        // A job that keeps failing ends in an error, and the rest is for a daemon's operator.
        tabiya_worker::logs::install_plain(&["tabiya::jobs", "tabiya::daemon"]);
    }
    let outcome = match command {
        Command::Build(command) => command.run(&global),
        Command::Evaluate(command) => command.run(&global),
        Command::FitModel(command) => command.run(&global),
        Command::Match(command) => command.run(&global),
        Command::Device(command) => command.run(&global),
        Command::Book(command) => command.run(&global),
        Command::Edit(command) => command.run(&global),
        Command::Almanac(command) => command.run(&global),
        Command::Review(command) => command.run(&global),
        Command::Suite(command) => command.run(&global),
        Command::Ingest(command) => command.run(&global),
        Command::Query(command) => command.run(&global),
        Command::Analyse(command) => command.run(&global),
        Command::Analyses(command) => command.run(&global),
        Command::Store(command) => command.run(&global),
        Command::Sources { command } => command.unwrap_or_default().run(&global),
        Command::Serve(command) => command.run(&global),
        Command::Runs(command) => command.run(&global),
        Command::Status => cluster::status(&global),
        Command::Releases(command) => command.run(&global),
        Command::FetchStockfish => stockfish::fetch(&global),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tabiya", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let Err(error) = stockfish::offer(error, &global) else { return main() };
    writeln!(io::stderr(), "error: {error}").ok();
    ExitCode::from(error.kind.exit_status())
}

impl Global {
    /// Prints a result: as JSON with `--json`, and otherwise as `text` words it.
    pub fn print<T: Serialize, D: Display>(
        &self,
        result: &T,
        text: impl FnOnce(&T) -> D,
    ) -> Result<()> {
        if self.json {
            print(tabiya_shared::message::pretty_json(result))
        } else {
            print(text(result))
        }
    }
}

/// Prints `text` and one line end. A reader that has left, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.to_string().trim_end()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"), cause))
        }
        _ => Ok(()),
    }
}
