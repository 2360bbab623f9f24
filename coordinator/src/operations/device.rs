//! Says how a device really plays, and whether it answers from a book.

use serde::{Deserialize, Serialize};
use tabiya_proto::{predict::PredictTask, v1};
use tabiya_shared::{
    analysis::Centipawns,
    book::{DeviceBook, Roots, reachable},
    line::Line,
    message,
    position::PositionId,
    shakmaty::Chess,
};

use super::{Operation, matches::NamedEngine};
use crate::{
    cache::typical_loss::typical_loss,
    context::Context,
    error::{Error, Kind, Result},
};

/// A larger book is asked at so many positions, evenly spread.
const MOST_POSITIONS: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckDevice {
    pub device: NamedEngine,
    /// The book that it should have, and where that book's games begin.
    #[serde(default)]
    pub book: Option<(DeviceBook, Roots)>,
}

#[derive(Serialize, Deserialize)]
pub struct DeviceReport {
    pub device: String,
    pub protocol: String,
    /// Unknown for a device that neither reports its searches nor repeats itself.
    pub keeps_limit: Option<bool>,
    pub repeats: bool,
    pub loss_cp: Centipawns,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub book: Option<BookAnswers>,
}

#[derive(Serialize, Deserialize)]
pub struct BookAnswers {
    pub positions: usize,
    /// The lines that end in a move that is not the book's, or in a resignation.
    pub missed: Vec<String>,
}

impl Operation for CheckDevice {
    const NAME: &'static str = "device-check";
    type Output = DeviceReport;

    fn check(&self) -> Result<()> {
        if let Some((book, _)) = &self.book {
            book.keys().scheme.check().map_err(Error::invalid)?;
        }
        self.device.check("device")
    }

    fn run(self, context: &Context) -> Result<DeviceReport> {
        context.jobs.engine()?;
        let (player, habits) = self.device.try_out(context)?;
        let book = self.book.as_ref().map(|(book, roots)| ask(context, &player, book, roots));
        Ok(DeviceReport {
            device: self.device.label(&player, &habits),
            protocol: habits.protocol,
            keeps_limit: habits.keeps_limit,
            repeats: habits.repeats,
            book: book.transpose()?,
            loss_cp: typical_loss(context, &player)?,
        })
    }
}

/// Asks the device itself, and never the store, which may have what it played before it was flashed.
fn ask(
    context: &Context,
    device: &v1::EnginePlayer,
    book: &DeviceBook,
    roots: &Roots,
) -> Result<BookAnswers> {
    let lines = positions(book, roots);
    if lines.is_empty() {
        bail!(Invalid, "device-book-unreachable");
    }
    context.progress.stage(message!("stage-device-book"), "positions", None);
    let player = v1::predict_job::Player::Device(device.clone());
    let answers = context.jobs.submit(PredictTask { player, lines: lines.clone() }).wait()?;
    let mut missed = Vec::new();
    for (line, policy) in lines.iter().zip(answers.map_err(|fault| Kind::Job.error(fault))?) {
        match policy.first() {
            Some(&(m, _)) if book.moves(&line.end()).iter().any(|&(known, _)| known == m) => {}
            Some(&(m, _)) => missed.push(line.clone().then(m).to_string()),
            None => missed.push(line.to_string()),
        }
    }
    Ok(BookAnswers { positions: lines.len(), missed })
}

/// A line from the initial position to each position where the book has a move.
fn positions(book: &DeviceBook, roots: &Roots) -> Vec<Line> {
    let (mut lines, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    reachable(roots, |visit| {
        let moves = book.moves(visit.position);
        if !moves.is_empty() && seen.insert(PositionId::of(visit.position)) {
            lines.push(visit.line());
        }
        moves.into_iter().map(|(m, _)| ((), Some(m))).collect()
    });
    lines.retain(|line| line.start == Chess::default());
    let step = lines.len().div_ceil(MOST_POSITIONS).max(1);
    lines.into_iter().step_by(step).collect()
}
