//! The log on standard error: a daemon's, or an ordinary command's.

use std::io::{self, IsTerminal};

use tracing::{Event, Level, level_filters::LevelFilter};
use tracing_subscriber::{
    Registry,
    filter::Targets,
    fmt::{
        self, FmtContext, FormatEvent, FormatFields,
        format::{DefaultFields, Writer},
    },
    prelude::*,
};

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
        // The classic console of Windows would show the codes of the colours.
        let has_colours = io::stderr().is_terminal() && !cfg!(windows);
        let lines = match self.log_format {
            LogFormat::Text => lines.with_ansi(has_colours).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(targets).try_init().ok();
    }
}

/// Starts a log of bare remarks and warnings, with none from the `quiet` modules.
pub fn install_plain(quiet: &[&str]) {
    let quiet = quiet.iter().map(|&module| (module, LevelFilter::OFF));
    let targets = Targets::new().with_target("tabiya", Level::INFO).with_targets(quiet);
    let lines = fmt::layer().with_ansi(false).with_writer(io::stderr).event_format(Plain);
    tracing_subscriber::registry().with(lines).with(targets).try_init().ok();
}

struct Plain;

impl FormatEvent<Registry, DefaultFields> for Plain {
    fn format_event(
        &self,
        context: &FmtContext<Registry, DefaultFields>,
        mut line: Writer,
        event: &Event,
    ) -> std::fmt::Result {
        line.write_str(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        })?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
