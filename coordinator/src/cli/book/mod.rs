//! `tabiya book`. These commands work on files, and read the store only to name the chapters of PGN.

mod convert;
mod diff;
mod merge;
mod output;
mod probe;
mod show;
mod trim;
mod verify;

use std::path::{Path, PathBuf};

use tabiya_shared::{
    book::{Format, Roots},
    keys::Keys,
    message,
    message::Message,
};

use super::Global;
use crate::{
    error::Result,
    operations::books::{self, KeyHints, Opened},
    table::or_start,
};

pub fn about() -> String {
    let (endings, last) = Format::endings();
    format!("Inspect, check, convert, merge and trim books: {endings} and {last}")
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a book's entries with their lines
    Show(show::Args),
    /// Check a book as a device would use it; exits with 1 if it has faults
    Verify(verify::Args),
    /// Print a book's moves in one position
    Probe(probe::Args),
    /// Write a book in another format, or into a folder with its firmware
    Convert(convert::Args),
    /// Join books into one, and list where they differ
    Merge(merge::Args),
    /// Cut a book down to the entries that are played most
    Trim(trim::Args),
    /// Compare two books, position by position
    Diff(diff::Args),
    /// Print a position's keys
    Key(probe::KeyOf),
}

#[derive(clap::Args)]
struct Reading {
    /// An EPD or PGN file of positions that the book starts from, besides the initial one
    #[arg(long, value_name = "FILE")]
    roots: Option<PathBuf>,
    #[command(flatten)]
    keys: KeyHints,
}

impl Reading {
    fn open(&self, path: &Path) -> Result<Opened> {
        self.open_with(path, self.keys.keys_of(path)?)
    }

    fn open_with(&self, path: &Path, keys: Keys) -> Result<Opened> {
        let roots = self.roots.as_deref().map(books::read_roots).transpose()?;
        Opened::read(path, keys, &Roots::at(roots.unwrap_or_default()))
    }
}

/// What to try when most of a book's keys match no position.
fn other_keys() -> Message {
    message!("book-other-keys")
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        match self {
            Command::Show(args) => args.run(global),
            Command::Verify(args) => args.run(global),
            Command::Probe(args) => args.run(global),
            Command::Convert(args) => args.run(global),
            Command::Merge(args) => args.run(global),
            Command::Trim(args) => args.run(global),
            Command::Diff(args) => args.run(global),
            Command::Key(args) => args.run(global),
        }
    }
}
