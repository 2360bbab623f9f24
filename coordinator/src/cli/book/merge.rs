//! `tabiya book merge`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::book::Format;

use super::{
    Reading,
    output::{Output, SourceArgs, Wrote},
};
use crate::{
    cli::Global,
    error::Result,
    operations::books::merge::{self, Conflict, Merged, Rule},
    table::table,
};

/// Conflicts that are printed as text. JSON has them all.
const LISTED: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// The books, in any formats. Where they differ, the first that has the position wins
    #[arg(required = true, value_name = "BOOK")]
    books: Vec<PathBuf>,
    /// The file to write, or a folder (end it with /) for all that a build writes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where the books differ, keep the moves of them all, and follow each book equally often
    #[arg(long)]
    all_moves: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    wrote: Wrote,
    conflicts: Vec<Conflict>,
    cut_off: usize,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let output = Output::new(&self.out, &self.source)?;
        let mut books = Vec::new();
        for path in &self.books {
            let opened = output.open(&self.reading, path)?;
            output.check_keys(path, &opened.document, &opened.keys)?;
            books.push((path.display().to_string(), opened));
        }
        let keyed = books.iter().find(|(_, book)| Format::has_device_keys(book.document.format));
        let keys = keyed.unwrap_or(&books[0]).1.keys.clone();
        let rule = if self.all_moves { Rule::All } else { Rule::First };
        let Merged { book, conflicts, cut_off, lost } = merge::merge(books, &keys, rule);
        let book = output.keyed(book, &keys);
        let written = output.encode(global, &book, &keys)?;
        let wrote = output.write((&book, &keys), written, "the merged book", lost)?;
        global.print(&Summary { wrote, conflicts, cut_off }, Summary::text)
    }
}

impl Summary {
    fn text(&self) -> String {
        let row = |Conflict { line, books, kept, .. }: &Conflict| {
            let offers = books.iter().map(|one| format!("{} in {}", one.moves.join(" "), one.book));
            let line = if line.is_empty() { "(start)" } else { line };
            [line.to_owned(), offers.collect::<Vec<_>>().join(", "), kept.join(" ")]
        };
        let mut lines = Vec::new();
        if !self.conflicts.is_empty() {
            let rows = self.conflicts.iter().take(LISTED).map(row);
            lines.push(table(["after", "the books play", "kept"], rows).to_string());
        }
        if let more @ 1.. = self.conflicts.len().saturating_sub(LISTED) {
            lines.push(format!("and {more} more conflicts, which --json lists"));
        }
        if self.cut_off > 0 {
            lines.push(format!(
                "left out {} entries that only an overruled move led to; --all-moves keeps them",
                self.cut_off
            ));
        }
        lines.push(format!("{}, conflicts: {}", self.wrote.text(), self.conflicts.len()));
        lines.join("\n")
    }
}
