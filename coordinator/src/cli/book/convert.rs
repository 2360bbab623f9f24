//! `tabiya book convert`.

use std::path::PathBuf;

use tabiya_shared::{
    book::{Document, Format, StoredKey},
    shakmaty::Position,
    side::Side,
};

use super::{
    Reading,
    output::{Output, SourceArgs, Wrote},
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
        let output = Output::new(&self.output, &self.source)?;
        let Opened { mut document, keys } = self.open(&output)?;
        let unkeyable = self.select(&mut document);
        output.check_keys(&self.input, &document, &keys)?;
        document.book = output.keyed(std::mem::take(&mut document.book), &keys);
        let written = match output.format {
            // A session keeps its own rows.
            Format::Session => document.write(Format::Session, &keys)?,
            _ => output.encode(global, &document.book, &keys)?,
        };
        let wrote =
            output.write((&document.book, &keys), written, self.input.display(), unkeyable)?;
        global.print(&wrote, Wrote::text)
    }

    /// The input, and the keys for the output.
    fn open(&self, output: &Output) -> Result<Opened> {
        if !self.rekey {
            return output.open(&self.reading, &self.input);
        }
        let opened =
            self.reading.open_with(&self.input, KeyArgs::default().keys_of(&self.input)?)?;
        Ok(Opened { keys: self.reading.keys.keys()?, ..opened })
    }

    /// Applies `--side` and `--rekey`, and counts the entries that have no position to key anew.
    fn select(&self, document: &mut Document) -> usize {
        if self.side != Side::Both || self.rekey {
            document.session = None;
        }
        let book = &mut document.book;
        book.entries.retain(|entry| {
            entry.position().is_none_or(|at| self.side.colors().contains(&at.turn()))
        });
        if !self.rekey {
            return 0;
        }
        *book = book.by_position();
        book.entries.extract_if(.., |entry| matches!(entry.key, Some(StoredKey::Device(_)))).count()
    }
}
