//! `tabiya book verify`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::book::{Offers, Verification, line_up};

use super::{Reading, or_start, other_keys};
use crate::{cli::Global, error::Result, operations::books::Opened};

/// Findings of one kind that are printed as text. JSON has them all.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The book
    book: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Verified {
    ok: bool,
    entries: usize,
    #[serde(flatten)]
    verification: Verification,
    /// The positions that have several moves.
    alternatives: Vec<String>,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let keys = self.reading.keys.keys_to_verify(&self.book)?;
        let Opened { document, keys } = self.reading.open_with(&self.book, keys)?;
        let (entries, verification) = (document.book.entries.len(), document.verify(&keys));
        let rows = document.book.entries.into_iter().map(|entry| (0, entry)).collect();
        let positions = line_up(rows, &keys).into_iter().flat_map(Offers::into_values);
        let alternatives = positions.filter(|moves| moves.len() > 1).map(|moves| moves[0].place());
        let (ok, alternatives) = (verification.faults.is_empty(), alternatives.collect());
        let verified = Verified { ok, entries, verification, alternatives };
        global.print(&verified, text)?;
        let path = self.book.display();
        if verified.ok {
            Ok(())
        } else if verified.verification.reachable == 0 && entries > 0 {
            bail!(Faults, "book-all-faults", path, advice = other_keys())
        } else {
            bail!(Faults, "book-faults", path)
        }
    }
}

fn text(Verified { ok, entries, verification, alternatives }: &Verified) -> String {
    let Verification { reachable, faults, warnings } = verification;
    let mut text = list(alternatives, |line| format!("several moves after {}", or_start(line)));
    for (severity, findings) in [("fault", faults), ("warning", warnings)] {
        for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
            text += &list(kind, |finding| format!("{severity}: {}", finding.message()));
        }
    }
    let (ok, faults, warnings) = (if *ok { "ok; " } else { "" }, faults.len(), warnings.len());
    format!(
        "{text}{ok}entries: {entries}, reachable: {reachable}, faults: {faults}, warnings: {warnings}"
    )
}

fn list<T>(all: &[T], line: impl Fn(&T) -> String) -> String {
    let listed = String::from_iter(all.iter().take(LISTED).map(|one| line(one) + "\n"));
    match all.len().saturating_sub(LISTED) {
        0 => listed,
        more => format!("{listed}  and {more} more of that kind, which --json lists\n"),
    }
}
