//! The almanac as an operation, and as a source of books.

mod book;
mod engine;
mod look_ups;
mod pgn;
mod report;
mod runner;
mod settings;
mod svg;
mod tailored;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Color, Position};
use tabiya_shared::{
    almanac::Study,
    analysis::Effort,
    games::{Filter, GameCounts},
    line::Line,
    position,
    preferences::Preferences,
    side::Side,
};

use self::runner::Runner;
use super::{Operation, preparation::Openings, source::Source};
use crate::{
    context::Context,
    engines::analyses,
    error::{Error, Kind, Result},
};
pub use book::BookRequest;
pub(crate) use book::book_avoiding;
pub use report::{EngineCheck, HeldOut, Instruction, MoveScore, Report};
pub use settings::Settings;
pub(crate) use tailored::{TailoredAlmanac, TailoredReport, Tailoring};

/// The largest budget.
pub const MAX_BUDGET: usize = 1_000_000;
/// The nodes of each search that vets a move, unless told otherwise.
pub const VETTING_NODES: u64 = 200_000;

/// Finds the best moves to know. In JSON, every field may be left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Almanac {
    /// White or Black; by default, the side to move.
    pub side: Option<Side>,
    /// The way to the position that games start from.
    pub line: Line,
    /// The most instructions. With none, the report has only each move's backed-up score.
    pub budget: Option<usize>,
    /// Games to add to the store and use alone; with none, all the store's.
    pub sources: Vec<Source>,
    /// Which of them count.
    pub filter: Filter,
    /// How they are turned into scores.
    pub settings: Settings,
    /// Pins and bans.
    pub preferences: Preferences,
    /// Whether to leave out the gain on unseen games, which saves time.
    pub no_held_out: bool,
    /// Whether and how an engine checks the instructions.
    pub vet: Option<Vetting>,
}

/// How an engine checks instructions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vetting {
    /// Where each search stops.
    pub effort: Effort,
    /// Moves that lose more centipawns than this are barred.
    pub threshold_cp: Option<u32>,
}

impl Default for Vetting {
    fn default() -> Vetting {
        Vetting { effort: Effort::Nodes(VETTING_NODES), threshold_cp: None }
    }
}

impl Operation for Almanac {
    const NAME: &'static str = "almanac";
    type Output = Report;

    fn check(&self) -> Result<()> {
        if self.side == Some(Side::Both) {
            return Err(Error::invalid("an almanac is for one side: give --side white or black"));
        }
        if self.budget.is_some_and(|budget| budget > MAX_BUDGET) {
            return Err(Kind::Limit.error(format!("--budget must be at most {MAX_BUDGET}")));
        }
        if let Some(vetting) = self.vet {
            self.budget
                .ok_or_else(|| Error::invalid("vetting checks instructions: give --budget"))?;
            analyses::check_effort(vetting.effort)?;
        }
        self.filter.check().map_err(Error::invalid)?;
        super::check_lines(
            self.preferences.pins.iter().chain(&self.preferences.bans).chain([&self.line]),
        )?;
        self.preferences.rules().map_err(Error::invalid)?;
        self.settings.check()
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Report> {
        let plain = TailoredAlmanac { almanac: self, tailoring: Tailoring::default() };
        Ok(plain.run(context)?.report)
    }
}

impl Almanac {
    /// Whose moves it is about.
    fn color(&self) -> Color {
        self.side.map_or(self.line.end().turn(), |side| side.colors()[0])
    }

    /// `preferences` with our moves on the way to each pin, if the budget has room for them.
    fn with_ways(&self, preferences: Preferences) -> Preferences {
        let all = preferences.with_ways(self.color().into(), std::slice::from_ref(&self.line));
        let pinned = all.pins.iter().filter_map(|line| Some(line.steps().last()?.0));
        let cost = FxHashSet::from_iter(pinned.filter(|at| at.turn() == self.color())).len();
        if self.budget.is_none_or(|budget| cost <= budget) { all } else { preferences }
    }

    /// The almanac of `games`, which are drawn from `stored` games.
    fn report(
        &self,
        context: &Context,
        games: &impl GameCounts,
        stored: u64,
        openings: &Openings,
    ) -> Result<Report> {
        let (start, color) = (self.line.end(), self.color());
        let preferences = self.with_ways(openings.with(&self.preferences, color.into())?);
        let runner = Runner { context, vetting: self.vet };
        let roots = vec![(self.line.clone(), color)];
        let budget = self.budget.unwrap_or(0);
        let survey = self.settings.survey(
            &runner,
            games,
            stored,
            roots,
            (&preferences, &openings.ban),
            budget,
        )?;

        let candidates = engine::candidates(context, &self.settings);
        let scores = engine::scores(context, &survey, &candidates)?;
        let judged = !self.no_held_out;
        let mut study = Study::new(&survey, self.budget, &candidates, &scores, judged, &runner)?;
        let prepared = study.prepare(None)?;
        let held_out = judged.then(|| study.held_out()).transpose()?;
        let verdicts = match self.vet {
            Some(vetting) => engine::verdicts(context, games, &prepared.advice, vetting)?,
            None => Vec::new(),
        };

        let mut verdicts = verdicts.into_iter();
        let instruction = |advice| Instruction::new(&context.store, advice, verdicts.next());
        let score = prepared.curve.last().copied().unwrap_or(prepared.unlimited);
        let mut moves: Vec<_> = prepared.moves.iter().map(|m| MoveScore::new(&start, m)).collect();
        moves.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut report = Report {
            side: color.into(),
            fen: position::fen(&start),
            line: self.line.to_string(),
            games: survey.games(),
            positions: survey.positions().len(),
            truncated: survey.is_truncated(),
            relative: self.settings.relative,
            smoothing: study.tuning().smoothing,
            trials: study.tuning().trials.clone(),
            budget: self.budget,
            score,
            unprepared: prepared.unprepared,
            gain: score - prepared.unprepared,
            held_out: held_out.and_then(HeldOut::new),
            instructions: prepared.advice.iter().map(instruction).collect::<Result<_>>()?,
            curve: prepared.curve,
            moves,
            pgn: String::new(),
        };
        report.pgn = pgn::study(&report, &self.line, &prepared.advice);
        Ok(report)
    }
}
