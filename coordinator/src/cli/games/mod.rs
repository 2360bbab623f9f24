//! The commands that fill, ask and look after the store.

mod analyse;
mod analyses;
mod ingest;
mod positions;
mod query;
mod sources;
mod store;

use super::Global;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add games, or names of openings, to the store
    Ingest(ingest::Args),
    /// Show a position's moves, with their games and the engine's analysis
    Query(query::Args),
    /// Have the engine search each position of a file, and print a line of JSON for each
    Analyse(analyse::Args),
    /// Import or export analyses, in the format of Lichess's evaluations dump
    #[command(subcommand)]
    Analyses(analyses::Command),
    /// List or remove what has been ingested
    Sources {
        #[command(subcommand)]
        command: Option<sources::Command>,
    },
    /// Measure, check, back up or restore the store
    #[command(subcommand)]
    Store(store::Command),
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        match self {
            Command::Ingest(args) => args.run(global),
            Command::Query(args) => args.run(global),
            Command::Analyse(args) => args.run(global),
            Command::Analyses(command) => command.run(global),
            Command::Sources { command } => command.unwrap_or(sources::Command::List).run(global),
            Command::Store(command) => command.run(global),
        }
    }
}
