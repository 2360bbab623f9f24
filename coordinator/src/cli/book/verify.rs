//! `tabiya book verify`.

use std::path::PathBuf;

use serde::Serialize;
use tabiya_shared::book::{Finding, Verification};

use super::{OTHER_KEYS, Reading};
use crate::{
    cli::Global,
    error::{Kind, Result},
    operations::books::Opened,
};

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
        let Opened { document, keys } = self.reading.open(&self.book)?;
        let (entries, verification) = (document.book.entries.len(), document.verify(&keys));
        let verified = Verified { ok: verification.faults.is_empty(), entries, verification };
        global.print(&verified, Verified::text)?;
        if verified.ok {
            return Ok(());
        }
        let is_lost = verified.verification.reachable == 0 && entries > 0;
        let advice = if is_lost { format!("; {OTHER_KEYS}") } else { String::new() };
        Err(Kind::Faults.error(format!("{} has faults{advice}", self.book.display())))
    }
}

impl Verified {
    fn text(&self) -> String {
        let Verification { reachable, faults, warnings } = &self.verification;
        format!(
            "{}{}{}entries: {}, reachable: {reachable}, faults: {}, warnings: {}",
            list("fault", faults),
            list("warning", warnings),
            if self.ok { "ok; " } else { "" },
            self.entries,
            faults.len(),
            warnings.len(),
        )
    }
}

fn list(severity: &str, findings: &[Finding]) -> String {
    let mut text = String::new();
    for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
        text.extend(
            kind.iter().take(LISTED).map(|finding| format!("{severity}: {}\n", finding.message)),
        );
        if kind.len() > LISTED {
            text +=
                &format!("  and {} more of that kind, which --json lists\n", kind.len() - LISTED);
        }
    }
    text
}
