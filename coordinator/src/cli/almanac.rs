//! `tabiya almanac`.

use std::path::PathBuf;

use tabiya_shared::{almanac::MoveScore, analysis::Effort};

use super::Global;
use crate::{
    error::{Error, Result},
    files,
    jobs::WorkerArgs,
    operations::{
        almanac::{Almanac, Instruction, Report, VETTING_NODES, Vetting},
        flags::{FilterArgs, FocusArgs, PositionArgs, PreferenceArgs},
        source,
    },
    table::{or_start, percent, table},
};

#[derive(clap::Args)]
pub struct Command {
    #[command(flatten)]
    almanac: Almanac,
    #[command(flatten, next_help_heading = None)]
    position: PositionArgs,
    #[command(flatten)]
    preferences: PreferenceArgs,
    #[command(flatten)]
    workers: WorkerArgs,
    /// Add these games to the store for good, and use them alone [default: all the store's]
    #[arg(long, value_name = "SOURCE", help_heading = "Games")]
    games: Vec<String>,
    #[command(flatten, next_help_heading = "Games")]
    filter: FilterArgs,
    #[command(flatten, next_help_heading = "Openings and opponents")]
    focus: FocusArgs,
    /// Have the engine check each instruction
    #[arg(long, help_heading = "Vetting")]
    vet: bool,
    /// Have the engine check each instruction, and bar the moves that lose more centipawns than this
    #[arg(long, value_name = "N", help_heading = "Vetting")]
    threshold_cp: Option<u32>,
    /// Nodes for each search
    #[arg(long, value_name = "N", default_value_t = VETTING_NODES, help_heading = "Vetting")]
    nodes: u64,
    /// Search to this depth instead
    #[arg(long, value_name = "N", help_heading = "Vetting")]
    depth: Option<u32>,
    /// Write the table as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Write the instructions as PGN, for a Lichess study
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pgn: Option<PathBuf>,
    /// Draw the preparation curve
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    svg: Option<PathBuf>,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.almanac.budget.is_none() && (self.pgn.is_some() || self.svg.is_some()) {
            bail!(Invalid, "output-needs-budget");
        }
        // A folder that cannot be written to should not cost the whole run.
        for path in [&self.csv, &self.pgn, &self.svg].into_iter().flatten() {
            files::beside(path).map_err(|cause| Error::writing(path, cause))?;
        }
        let effort = self.depth.map_or(Effort::Nodes(self.nodes), Effort::Depth);
        let vets = self.vet || self.threshold_cp.is_some() && self.almanac.budget.is_some();
        let almanac = Almanac {
            line: self.position.line()?,
            sources: source::resolve(&self.games)?,
            filter: self.filter.filter()?,
            focus: self.focus.focus()?,
            preferences: self.preferences.preferences()?,
            vet: vets.then_some(Vetting { effort, threshold_cp: self.threshold_cp }),
            ..self.almanac
        };
        let report = &global.target.call(&self.workers, almanac)?;
        report.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if let Some(path) = &self.csv {
            files::write(path, &report.csv().map_err(|cause| Error::writing(path, cause.into()))?)?;
        }
        self.pgn.map(|path| files::write(&path, report.pgn.as_bytes())).transpose()?;
        self.svg.map(|path| files::write(&path, report.svg().as_bytes())).transpose()?;
        global.print(report, text)
    }
}

fn text(report: &Report) -> String {
    let after =
        if report.line.is_empty() { String::new() } else { format!(" after {}", report.line) };
    let chosen = if report.trials.is_empty() { "" } else { ", by cross-validation" };
    let rows = &report.instructions;
    let body = match report.budget {
        None if report.moves.is_empty() => "No move has enough games; lower --min-games.".into(),
        None => table(["Move", "Score", "Average", "Games"], report.moves.iter().map(move_row)),
        Some(0) => "The budget allows no instruction.".into(),
        Some(_) if rows.is_empty() => {
            "No instruction gains anything; try lower --min-games.".into()
        }
        Some(_) => {
            table(["Line", "Play", "Reach", "Gain", "Games", "Opening"], rows.iter().map(row))
        }
    };
    let mut sections = vec![format!("{}{after}", report.title()), body];
    if rows.iter().any(|one| one.vet.is_some()) {
        let heading = ["Line", "Play", "Loss", "Engine's move", "Best met by", "Found"];
        sections.push(table(heading, rows.iter().filter_map(vetted_row)));
    }
    sections.push(format!(
        "{}\nFrom {} games and {} positions. Smoothing: {}{chosen}.",
        report.summary().join("\n"),
        report.games,
        report.positions,
        report.smoothing
    ));
    sections.extend(report.focus.as_ref().map(ToString::to_string));
    sections.join("\n\n")
}

fn move_row(one: &MoveScore) -> [String; 4] {
    let average = one.average.map(percent).unwrap_or_default();
    [one.san.clone(), percent(one.score), average, one.games.to_string()]
}

/// The line, and the move with its marks.
fn named(one: &Instruction) -> [String; 2] {
    let pinned = if one.pinned { " (pinned)" } else { "" };
    let trap = if one.vet.as_ref().is_some_and(|vet| vet.trap) { " (trap)" } else { "" };
    [or_start(&one.line), format!("{}{pinned}{trap}", one.san)]
}

fn row(one: &Instruction) -> [String; 6] {
    let [line, play] = named(one);
    let opening = one.opening.as_ref().map(|opening| opening.name.clone()).unwrap_or_default();
    let gain = format!("{:+.2}", 100.0 * one.gain);
    [line, play, percent(one.reach), gain, one.games.to_string(), opening]
}

fn vetted_row(one: &Instruction) -> Option<[String; 6]> {
    let ([line, play], vet) = (named(one), one.vet.as_ref()?);
    let (loss, found) = (format!("{} cp", vet.loss_cp), vet.found.map(percent).unwrap_or_default());
    Some([line, play, loss, vet.best.clone(), vet.refutation.clone(), found])
}
