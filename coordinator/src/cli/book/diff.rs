//! `tabiya book diff`.

use std::path::PathBuf;

use tabiya_shared::book::{Change, Choice, Diff};

use super::{Reading, or_start};
use crate::{cli::Global, error::Result, table::table};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier book
    old: PathBuf,
    /// The later book
    new: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let (old, new) = (self.reading.open(&self.old)?, self.reading.open(&self.new)?);
        let keys = if old.document.format.has_device_keys() { &old.keys } else { &new.keys };
        global.print(&old.document.book.diff(&new.document.book, keys), text)
    }
}

fn text(Diff { added, removed, changed, same }: &Diff) -> String {
    let mut rows = Vec::new();
    for (what, changes) in [("changed", changed), ("removed", removed), ("added", added)] {
        for Change { line, before, after, .. } in changes {
            rows.push([what.to_owned(), moves(before), moves(after), or_start(line)]);
        }
    }
    let [added, removed, changed] = [added, removed, changed].map(Vec::len);
    let summary = format!(
        "positions added: {added}, removed: {removed}, changed: {changed}, the same: {same}"
    );
    if rows.is_empty() {
        return summary;
    }
    format!("{}\n\n{summary}", table(["", "was", "is", "after"], rows))
}

fn moves(choices: &[Choice]) -> String {
    let weighed = |Choice { san, weight, .. }: &Choice| format!("{san} ({weight})");
    match choices {
        [only] if only.weight > 0 => only.san.clone(),
        _ => choices.iter().map(weighed).collect::<Vec<_>>().join(" "),
    }
}
