//! `tabiya book verify`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::book::{Finding, Verification};

use super::{Reading, other_keys};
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
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let keys = self.reading.keys.keys_to_verify(&self.book)?;
        let Opened { document, keys } = self.reading.open_with(&self.book, keys)?;
        let (entries, verification) = (document.book.entries.len(), document.verify(&keys));
        let verified = Verified { ok: verification.faults.is_empty(), entries, verification };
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

fn text(Verified { ok, entries, verification }: &Verified) -> String {
    let Verification { reachable, faults, warnings } = verification;
    let listed = list("fault", faults) + &list("warning", warnings) + if *ok { "ok; " } else { "" };
    let (faults, warnings) = (faults.len(), warnings.len());
    format!(
        "{listed}entries: {entries}, reachable: {reachable}, faults: {faults}, warnings: {warnings}"
    )
}

fn list(severity: &str, findings: &[Finding]) -> String {
    let mut text = String::new();
    for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
        for finding in kind.iter().take(LISTED) {
            text += &format!("{severity}: {}\n", finding.message());
        }
        if let more @ 1.. = kind.len().saturating_sub(LISTED) {
            text += &format!("  and {more} more of that kind, which --json lists\n");
        }
    }
    text
}
