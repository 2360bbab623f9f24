//! `tabiya book diff`.

use std::path::PathBuf;

use tabiya_shared::book::{Change, Choice, Diff};

use super::Reading;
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
    let summary = format!(
        "positions added: {}, removed: {}, changed: {}, the same: {same}",
        added.len(),
        removed.len(),
        changed.len()
    );
    let cells = |what: &str, change: &Change| {
        let line = if change.line.is_empty() { "(start)" } else { &change.line };
        [what.to_owned(), moves(&change.before), moves(&change.after), line.to_owned()]
    };
    let rows: Vec<_> = [("changed", changed), ("removed", removed), ("added", added)]
        .into_iter()
        .flat_map(|(what, changes)| changes.iter().map(move |change| cells(what, change)))
        .collect();
    if rows.is_empty() {
        summary
    } else {
        format!("{}\n\n{summary}", table(["", "was", "is", "after"], rows))
    }
}

fn moves(choices: &[Choice]) -> String {
    match choices {
        [only] if only.weight > 0 => only.san.clone(),
        _ => choices
            .iter()
            .map(|choice| format!("{} ({})", choice.san, choice.weight))
            .collect::<Vec<_>>()
            .join(" "),
    }
}
