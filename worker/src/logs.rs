//! A daemon's log, on standard error.

use std::io::{self, IsTerminal};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

/// Flags for the log.
#[derive(Clone, Debug, clap::Args)]
pub struct LogArgs {
    /// error, warn, info, or debug, which has a line for each job
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log_level: Level,
    /// The form of the log's lines
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

/// The form of the log's lines.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    /// For people
    Text,
    /// One JSON object a line
    Json,
}

impl LogArgs {
    /// Starts the log. Libraries are held to warnings, as their traces would show tokens.
    pub fn install(&self) {
        let targets = Targets::new()
            .with_target("tabiya", self.log_level)
            .with_default(self.log_level.min(Level::WARN));
        let lines = fmt::layer().with_writer(io::stderr).with_target(false);
        let lines = match self.log_format {
            LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(targets).try_init().ok();
    }
}
