//! `tabiya book convert`.

use std::path::PathBuf;

use tabiya_shared::{message::Argument, shakmaty::Position, side::Side};

use super::output::{Output, SourceArgs};
use crate::{cli::Global, error::Result};

#[derive(clap::Args)]
pub struct Args {
    /// The book to read
    input: PathBuf,
    /// The file to write, or a folder (end it with /) for all that a build writes
    output: PathBuf,
    /// Keep only this side's moves
    #[arg(long, default_value = "both")]
    side: Side,
    /// Replace the book's keys with those that the key flags give
    #[arg(long)]
    rekey: bool,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let Args { input, output, side, rekey, source } = self;
        let mut output = Output::new(&output, source)?;
        let mut opened = output.open(&input, rekey)?;
        if side != Side::Both {
            opened.document.session = None;
        }
        let book = &mut opened.document.book;
        book.entries
            .retain(|one| one.position().is_none_or(|at| side.colors().contains(&at.turn())));
        opened.document.book = opened.document.book.keyed_for(output.format, &opened.keys);
        let (json, text) = output.write(global, &opened, input.display().to_argument())?;
        global.print(&json, |_| &text)
    }
}
