//! A build's report together with its outlook.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{BookMove, Built, Outlook, Report, ReportedTrap};

/// How many traps the terminal shows.
const TRAPS_SHOWN: usize = 3;

/// All that `report.json` holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FullReport {
    /// What every strategy reports.
    #[serde(flatten)]
    pub report: Report,
    /// What the hybrid and engine strategies add.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Outlook>,
}

impl Outlook {
    /// Keeps the traps that are among the finished book's `moves`, in their order.
    pub(super) fn finished(mut self, moves: &[BookMove]) -> Outlook {
        // The move counters differ between the ways into a position.
        let step = |fen: &str, uci: &str| fen.split(' ').take(4).chain([uci]).collect::<String>();
        let mut traps: FxHashMap<_, _> =
            self.traps.drain(..).map(|trap| (step(&trap.fen, &trap.uci), trap)).collect();
        self.traps.extend(moves.iter().filter_map(|one| {
            let trap = traps.remove(&step(&one.fen, &one.uci))?;
            let (line, reach, loss_cp) = (one.line.clone(), one.reach, one.loss_cp?);
            Some(ReportedTrap { line, reach, loss_cp, ..trap })
        }));
        self
    }
}

impl Built {
    /// Its report with its outlook, which only `report.json` has room for.
    pub fn full_report(&self) -> FullReport {
        let file = self.files.iter().find(|(name, _)| *name == "report.json");
        let full = file.and_then(|(_, json)| serde_json::from_slice::<FullReport>(json).ok());
        FullReport { report: self.report.clone(), outlook: full.and_then(|full| full.outlook) }
    }
}

impl fmt::Display for FullReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        let Some(outlook) = &self.outlook else { return Ok(()) };
        writeln!(f, "\n{}", outlook.sentences().join("\n"))?;
        match outlook.traps.len() {
            0 => {}
            1 => writeln!(f, "One entry relies on a mistake:")?,
            count => writeln!(f, "{count} entries rely on a mistake. The likeliest are:")?,
        }
        for ReportedTrap { line, loss_cp, refutation, found, .. } in
            outlook.traps.iter().take(TRAPS_SHOWN)
        {
            let (loss, found) = (loss_cp.0, 100.0 * found);
            writeln!(f, "  {line} loses {loss} cp to {refutation}, which {found:.0}% find")?;
        }
        writeln!(f)
    }
}
