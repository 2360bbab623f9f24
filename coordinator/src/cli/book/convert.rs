//! `tabiya book convert`.

use std::path::PathBuf;

use tabiya_shared::{
    book::{Entry, StoredKey},
    message::Argument,
    shakmaty::Position,
    side::Side,
};

use super::{
    Reading,
    output::{Output, SourceArgs},
};
use crate::{cli::Global, error::Result, flags::KeyArgs, operations::books::Opened};

#[derive(clap::Args)]
pub struct Args {
    /// The book to read
    input: PathBuf,
    /// The file to write, or a folder (end it with /) for all that a build writes
    output: PathBuf,
    #[command(flatten)]
    source: SourceArgs,
    /// Keep only this side's moves
    #[arg(long, default_value = "both")]
    side: Side,
    /// Replace the book's keys with those that the key flags give
    #[arg(long)]
    rekey: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let Args { input, reading, side, rekey, .. } = &self;
        let output = Output::new(&self.output, &self.source)?;
        let mut opened = if *rekey {
            let opened = reading.open_with(input, KeyArgs::default().keys_of(input)?)?;
            Opened { keys: reading.keys.keys()?, ..opened }
        } else {
            output.open(reading, input)?
        };
        if *side != Side::Both || *rekey {
            opened.document.session = None;
        }
        let book = &mut opened.document.book;
        book.entries
            .retain(|one| one.position().is_none_or(|at| side.colors().contains(&at.turn())));
        let mut unkeyable = 0;
        if *rekey {
            *book = book.by_position();
            let has_old_key = |entry: &mut Entry| matches!(entry.key, Some(StoredKey::Device(_)));
            unkeyable = book.entries.extract_if(.., has_old_key).count();
        }
        output.check_keys(input, &opened)?;
        opened.document.book = opened.document.book.keyed_for(output.format, &opened.keys);
        let (json, text) =
            output.write(global, &opened, input.display().to_argument(), unkeyable)?;
        global.print(&json, |_| &text)
    }
}
