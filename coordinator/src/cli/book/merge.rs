//! `tabiya book merge`.

use std::path::PathBuf;

use serde_json::json;
use tabiya_shared::message;

use super::{
    or_start,
    output::{Output, SourceArgs},
};
use crate::{
    cli::Global,
    error::Result,
    operations::books::{
        Opened,
        merge::{Conflict, Merged, merge},
    },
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
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut output = Output::new(&self.out, self.source)?;
        let mut books = Vec::new();
        for path in &self.books {
            let opened = output.open(path, false)?;
            books.push((path.display().to_string(), opened));
        }
        let keyed = books.iter().find(|(_, book)| book.document.format.has_device_keys());
        let keys = keyed.unwrap_or(&books[0]).1.keys.clone();
        let Merged { book, conflicts, cut_off, lost } = merge(books, &keys, self.all_moves);
        let merged = Opened { document: book.keyed_for(output.format, &keys).into(), keys };
        output.lost += lost;
        let (mut json, wrote) = output.write(global, &merged, message!("merged-book"))?;
        json["conflicts"] = json!(conflicts);
        json["cut_off"] = cut_off.into();
        global.print(&json, |_| text(&conflicts, cut_off, &wrote))
    }
}

fn text(conflicts: &[Conflict], cut_off: usize, wrote: &str) -> String {
    let row = |Conflict { line, books, kept, .. }: &Conflict| {
        let offers = books.iter().map(|one| format!("{} in {}", one.moves.join(" "), one.book));
        [or_start(line), offers.collect::<Vec<_>>().join(", "), kept.join(" ")]
    };
    let mut lines = Vec::new();
    if !conflicts.is_empty() {
        lines.push(table(
            ["after", "the books play", "kept"],
            conflicts.iter().take(LISTED).map(row),
        ));
    }
    if let more @ 1.. = conflicts.len().saturating_sub(LISTED) {
        lines.push(format!("and {more} more conflicts, which --json lists"));
    }
    if cut_off > 0 {
        lines.push(format!(
            "left out {cut_off} entries that only an overruled move led to; --all-moves keeps them"
        ));
    }
    lines.push(format!("{wrote}, conflicts: {}", conflicts.len()));
    lines.join("\n")
}
