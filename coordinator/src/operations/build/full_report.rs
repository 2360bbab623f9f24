//! A build's report together with its outlook.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{BookMove, Built, Outlook, Report, ReportedTrap};
use crate::{
    operations::{books::BookName, preparation::FocusReport},
    store::UsedEdits,
};

/// How many traps the terminal shows.
const TRAPS_SHOWN: usize = 3;

/// All that `report.json` holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FullReport {
    /// What every strategy reports.
    #[serde(flatten)]
    pub report: Report,
    /// What the hybrid and engine strategies add.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Outlook>,
    /// The flash that the book takes together with the probe and the key table.
    #[serde(default)]
    pub total_bytes: usize,
    /// The rating of the people whom it opens like, if it is a book for a level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// Its name in the firmware, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<BookName>,
    /// How well the opponents in focus are predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<FocusReport>,
    /// What it took from each book in the editor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<UsedEdits>,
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
    /// Its report with all that only `report.json` has room for.
    pub fn full_report(&self) -> FullReport {
        let file = self.files.iter().find(|(name, _)| *name == "report.json");
        let full = file.and_then(|(_, json)| serde_json::from_slice::<FullReport>(json).ok());
        FullReport { report: self.report.clone(), ..full.unwrap_or_default() }
    }
}

impl FullReport {
    /// What it says besides the report and the outlook.
    pub(super) fn sentences(&self) -> Vec<String> {
        let FullReport { report, total_bytes, .. } = self;
        let flash = format!(
            "The book takes {} bytes of flash, and {total_bytes} with the probe and the key table.",
            report.bytes
        );
        let name = self.name.as_ref().map(|name| {
            let file = name.file_name(report.format);
            format!("It is tabiya_book_{name}, in {file}; named books share that probe and table.")
        });
        let level = self.level.map(|rating| {
            let loss = report.mean_loss().unwrap_or(0.0);
            format!("It opens as people rated {rating} do, and a move of it loses {loss:.0} cp on average.")
        });
        let focus = self.focus.as_ref().map(ToString::to_string);
        let edits = self.edits.iter().map(|edits| format!("It takes the {edits}."));
        [Some(flash), name, level, focus].into_iter().flatten().chain(edits).collect()
    }
}

impl fmt::Display for FullReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.sentences().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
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
