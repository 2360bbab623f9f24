//! The almanac: the few moves that gain most against the replies that people really choose.

mod engine;
mod pgn;
mod report;
mod runner;
mod settings;
mod svg;

pub use engine::scores as engine_scores;
use report::{EngineCheck, HeldOut};
pub use report::{Instruction, Report};
pub use runner::Runner;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
pub use settings::Settings;
use shakmaty::{Color, Position};
use tabiya_shared::{
    almanac::Planner,
    analysis::Effort,
    games::{Filter, GameCounts},
    line::Line,
    message,
    message::Message,
    people::Model,
    position,
    preferences::Preferences,
    side::Side,
};

use super::{
    Operation,
    focus::{Blend, Focus},
    ingest,
    openings::{OpeningNames, Openings},
    source::Source,
};
use crate::{
    cache::analyses,
    context::Context,
    error::{Error, Result},
};

pub const MAX_BUDGET: usize = 1_000_000;
/// The nodes of each search that vets a move, unless told otherwise.
pub const VETTING_NODES: u64 = 200_000;

/// Finds the best moves to know. In JSON, every field may be left out.
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Almanac {
    /// white or black [default: the side to move]
    #[arg(long)]
    pub side: Option<Side>,
    /// How many moves to know; with none, show what each move scores if you know all the best ones
    /// after it
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    #[command(flatten, next_help_heading = "Openings and opponents")]
    #[serde(flatten)]
    pub openings: OpeningNames,
    #[command(flatten, next_help_heading = "Scores")]
    pub settings: Settings,
    /// Skip measuring the gain on unseen games
    #[arg(long)]
    pub no_held_out: bool,
    /// The way to the position that games start from.
    #[arg(skip)]
    pub line: Line,
    /// Games to add to the store and use alone; with none, all the store's.
    #[arg(skip)]
    pub sources: Vec<Source>,
    #[arg(skip)]
    pub filter: Filter,
    #[arg(skip)]
    pub focus: Option<Focus>,
    #[arg(skip)]
    pub preferences: Preferences,
    /// Whether and how an engine checks the instructions.
    #[arg(skip)]
    pub vet: Option<Vetting>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vetting {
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
            bail!(Invalid, "almanac-one-side");
        }
        if self.budget > Some(MAX_BUDGET) {
            bail!(Limit, "almanac-budget-range", most = MAX_BUDGET);
        }
        if let Some(vetting) = self.vet {
            self.budget.ok_or_else(|| error!(Invalid, "vetting-needs-budget"))?;
            analyses::check_effort(vetting.effort)?;
        }
        self.filter.check().map_err(Error::invalid)?;
        super::check_lines(
            self.preferences.pins.iter().chain(&self.preferences.bans).chain([&self.line]),
        )?;
        self.preferences.rules().map_err(Error::invalid)?;
        self.focus.iter().try_for_each(Focus::check)?;
        self.openings.check()?;
        self.settings.check()
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Report> {
        let side = self.color().into();
        let openings =
            self.openings.look_up(&context.store, side, std::slice::from_ref(&self.line))?;
        let games = ingest::gather(context, &self.sources)?;
        let mut report = games.counting(&self.filter, |stored| {
            let Some(focus) = &self.focus else {
                return self.report(context, stored, games.len(), &openings);
            };
            let blend = Blend::new(focus, Some(stored), &Model::default(), side)?;
            let all = games.len() + blend.report.games as u64;
            let mut report = self.report(context, &blend, all, &openings)?;
            // The blend's counts are weights, and no longer numbers of games.
            let start = self.line.end();
            report.games = stored.counts(&start).games.total().games() + blend.games_at(&start);
            report.focus = Some(blend.report);
            Ok(report)
        })?;
        report.warnings = [openings.warnings, self.warnings(&report)].concat();
        Ok(report)
    }
}

impl Almanac {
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
        games: &dyn GameCounts,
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
        let mut planner =
            Planner::new(&survey, self.budget, &candidates, &scores, judged, &runner)?;
        let prepared = planner.prepare(None)?;
        let held_out = judged.then(|| planner.held_out()).transpose()?;
        let verdicts = match self.vet {
            Some(vetting) => engine::verdicts(context, games, &prepared.advice, vetting)?,
            None => Vec::new(),
        };

        let mut verdicts = verdicts.into_iter();
        let instruction = |advice| Instruction::new(&context.store, advice, verdicts.next());
        let score = prepared.curve.last().copied().unwrap_or(prepared.unlimited);
        let mut report = Report {
            side: color.into(),
            fen: position::fen(&start),
            line: self.line.to_string(),
            games: survey.games(),
            positions: survey.positions.len(),
            truncated: survey.truncated,
            relative: self.settings.relative,
            smoothing: planner.tuning.smoothing,
            trials: planner.tuning.trials.clone(),
            budget: self.budget,
            score,
            unprepared: prepared.unprepared,
            gain: score - prepared.unprepared,
            held_out: held_out.and_then(|curve| Some(HeldOut { whole: *curve.last()?, curve })),
            instructions: prepared.advice.iter().map(instruction).collect::<Result<_>>()?,
            curve: prepared.curve,
            moves: prepared.moves,
            pgn: String::new(),
            focus: None,
            warnings: Vec::new(),
        };
        report.pgn = pgn::study(&report, &self.line, &prepared.advice);
        Ok(report)
    }

    fn warnings(&self, report: &Report) -> Vec<Message> {
        let (mut warnings, found) = (Vec::new(), report.instructions.len());
        if let Some(budget) = report.budget.filter(|&budget| found < budget) {
            let mut warning =
                message!("too-few-instructions", found, budget, games = self.settings.min_games);
            let bars = self.vet.is_some_and(|vet| vet.threshold_cp.is_some());
            for (limits, setting) in [(report.truncated, "max-positions"), (bars, "threshold-cp")] {
                if limits {
                    let setting = Message::setting(setting);
                    warning = message!("or-raise", warning, setting);
                }
            }
            warnings.push(warning);
        }
        let unreached = report.instructions.iter().filter(|one| one.pinned && one.reach == 0.0);
        if let Some(Instruction { san, line, .. }) = unreached.clone().next() {
            warnings.push(message!("pins-never-come-up", count = unreached.count(), san, line));
        }
        warnings
    }
}
