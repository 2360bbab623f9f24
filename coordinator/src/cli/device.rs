//! `tabiya device`.

use std::path::PathBuf;

use tabiya_shared::book::DeviceBook;
use tabiya_worker::devices::Program;

use super::Global;
use crate::{
    error::Result,
    jobs::WorkerArgs,
    operations::{
        books::Opened,
        device::{BookAnswers, CheckDevice, DeviceReport},
        flags::{DeviceEffortArgs, KeyArgs},
    },
};

/// Misses that are printed as text. JSON has them all.
const LISTED: usize = 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what a device speaks, whether it keeps its limit and repeats itself, and what it loses
    /// in a move
    Check {
        /// An engine with its arguments, or a serial port with its baud rate
        device: Program,
        /// Prove that the device answers from this book
        #[arg(long, value_name = "FILE")]
        book: Option<PathBuf>,
        #[command(flatten)]
        effort: DeviceEffortArgs,
        #[command(flatten)]
        keys: KeyArgs,
        #[command(flatten, next_help_heading = "Workers")]
        workers: WorkerArgs,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        let Command::Check { device, book, effort, keys, workers } = self;
        let book = book.map(|path| keys.open(&path)).transpose()?;
        let book = book.map(|Opened { document, keys }| {
            (DeviceBook::of(&document, &keys), document.book.roots)
        });
        let request = CheckDevice { device: effort.named(&device), book };
        let report = global.target.call_with_devices(&workers, &[device], request)?;
        global.print(&report, text)?;
        match report.book {
            Some(BookAnswers { positions, missed }) if !missed.is_empty() => {
                bail!(Faults, "device-misses-book", missed = missed.len(), positions)
            }
            _ => Ok(()),
        }
    }
}

fn text(report: &DeviceReport) -> String {
    let word =
        |answer: Option<bool>| answer.map_or("unknown", |yes| if yes { "yes" } else { "no" });
    let mut lines = vec![
        report.device.clone(),
        format!("protocol:         {}", report.protocol),
        format!("keeps its limit:  {}", word(report.keeps_limit)),
        format!("repeats itself:   {}", word(Some(report.repeats))),
        format!("loses in a move:  {} cp", report.loss_cp.0),
    ];
    if let Some(BookAnswers { positions, missed }) = &report.book {
        lines.push(format!("book moves:       {} of {positions}", positions - missed.len()));
        lines.extend(missed.iter().take(LISTED).map(|line| format!("  not the book's: {line}")));
    }
    lines.join("\n")
}
