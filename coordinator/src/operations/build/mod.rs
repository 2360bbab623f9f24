//! Builds a book: a strategy chooses entries, the reducer makes them safe for the device, and the
//! result is rendered as files with a report.

mod advisers;
mod device_games;
mod fit;
mod full_report;
mod given;
mod level;
mod limits;
mod optimise;
mod outlook;
mod page;
mod reach;
mod report;
mod searcher;
mod staged;
mod strategy;
mod tailored;
mod tailoring;
mod task;
mod warnings;

use std::time::Instant;

use serde::{Deserialize, Serialize};
use shakmaty::Chess;
use tabiya_shared::{
    analysis::{Centipawns, Effort},
    book::{self, Book, Layout, Limit},
    games::{Filter, GameCounts},
    keys::Keys,
    line::Line,
    optimiser::{BONUS, Model, OpponentModel},
    position::PositionId,
    preferences::Preferences,
    side::Side,
};

use super::{
    Operation, almanac,
    books::{self, Files, Footprint},
    ingest,
    preparation::Blend,
    source::Source,
};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    store::{Games, Store},
};
pub(crate) use device_games::read_device_games;
pub use fit::FitModel;
pub use full_report::FullReport;
use given::Given;
pub use outlook::{Outlook, ReportedTrap};
pub use reach::likeliest_gaps;
pub use report::{BookMove, Report};
use searcher::Searcher;
pub use strategy::Strategy;
pub use tailored::TailoredBuild;
pub use tailoring::Tailoring;
use task::Task;

pub(crate) const BUDGET: usize = 1500;
pub(crate) const THRESHOLD_CP: u16 = 40;
/// The threshold of a book for a level: more than a pawn, but far less than a piece.
pub(crate) const LEVEL_THRESHOLD_CP: u16 = 150;
pub(crate) const MULTIPV: u32 = 10;
/// Fewer than for `tabiya almanac`, as a book has many more entries to fill.
pub(crate) const ALMANAC_MIN_GAMES: u64 = 5;
/// Positions just outside the book that are checked for shared keys, for each entry.
const OUTSIDERS_AN_ENTRY: usize = 4;

/// Builds a book. Its fields are the flags of `tabiya build`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    /// The games to build for; with none, those in the store.
    pub games: Vec<Source>,
    /// Which of them count.
    pub filter: Filter,
    /// By default, hybrid if there are games and engine if not.
    pub strategy: Option<Strategy>,
    /// The side that the device plays.
    pub side: Side,
    /// How large the book may be.
    pub limit: Limit,
    /// How it lies in flash.
    pub format: Layout,
    /// The shortest search; by default, the strategy's own.
    pub effort: Option<Effort>,
    /// The most that a move may lose.
    pub threshold: Centipawns,
    /// The score that a book move is worth in itself.
    pub bonus: f64,
    /// The part of the book's gain to give up for second moves.
    pub variety: f64,
    /// Where games begin; with none, at the initial position.
    pub roots: Vec<Line>,
    /// Entries to carry over.
    pub keep: Book,
    /// Pins and bans, which override `keep` and the editor's.
    pub preferences: Preferences,
    /// Whether to leave out the editor's pins and bans.
    pub ignore_edits: bool,
    /// A model of people's moves, in place of the built-in one.
    pub model: Option<Model>,
    /// For the staged strategy, the positions of each stage.
    pub stages: Vec<usize>,
    /// For the staged strategy, how many replies the engine scores.
    pub multipv: u32,
    /// For the almanac strategy.
    pub almanac: almanac::Settings,
    /// The device's keys.
    pub keys: Keys,
}

/// A finished book.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Built {
    /// Its entries: those that were given, then the likeliest first.
    pub book: Book,
    /// All that is to be written. Only `report.json` differs between two runs of one build.
    pub files: Files,
    /// What `report.json` holds, but for the [outlook](Built::full_report).
    pub report: Report,
}

impl Default for Build {
    fn default() -> Build {
        Build {
            games: Vec::new(),
            filter: Filter::default(),
            strategy: None,
            side: Side::default(),
            limit: Limit::Entries(BUDGET),
            format: Layout::default(),
            effort: None,
            threshold: Centipawns(THRESHOLD_CP.into()),
            bonus: BONUS,
            variety: 0.0,
            roots: Vec::new(),
            keep: Book::default(),
            preferences: Preferences::default(),
            ignore_edits: false,
            model: None,
            stages: Vec::new(),
            multipv: MULTIPV,
            almanac: almanac::Settings { min_games: ALMANAC_MIN_GAMES, ..Default::default() },
            keys: Keys::default(),
        }
    }
}

impl Build {
    /// The same build with the nodes of every search doubled `times` times, or with that many more
    /// plies. Likely entries' searches from shallower builds are reused.
    pub fn deepened(&self, times: u8) -> Build {
        Build { effort: Some(self.least_effort().doubled(times)), ..self.clone() }
    }

    /// The editor's pins and bans for each of its books, unless this build leaves them out.
    pub(crate) fn edits(&self, store: &Store) -> Result<Vec<Preferences>> {
        if self.ignore_edits {
            return Ok(Vec::new());
        }
        store.edits()
    }

    fn optimises(&self) -> bool {
        !matches!(self.strategy, Some(Strategy::Staged | Strategy::Almanac))
    }

    fn needs_games(&self) -> bool {
        matches!(self.strategy, Some(Strategy::Hybrid | Strategy::Almanac))
    }

    fn least_effort(&self) -> Effort {
        self.effort.unwrap_or_else(|| match self.strategy {
            Some(Strategy::Staged) => Effort::Nodes(200_000),
            // A small book has only likely entries, which get the nodes that they would in a large one.
            _ => Effort::Nodes(12_000)
                .doubled((BUDGET / self.budget().max(1)).max(1).ilog2() as u8 / 2),
        })
    }

    /// The entries to solve for. A packed book is then trimmed to its bytes.
    fn budget(&self) -> usize {
        match self.limit {
            Limit::Entries(entries) => entries,
            Limit::Bytes(layout, bytes) => layout.likely_capacity(bytes),
        }
    }
}

impl Operation for Build {
    const NAME: &'static str = "build";
    type Output = Built;

    fn check(&self) -> Result<()> {
        limits::check(self)
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.games
    }

    fn run(self, context: &Context) -> Result<Built> {
        self.run_for(&Tailoring::default(), context)
    }
}

impl Build {
    pub(crate) fn run_for(&self, tailoring: &Tailoring, context: &Context) -> Result<Built> {
        let began = Instant::now();
        let given = Given::new(self, tailoring, &context.store)?;
        limits::check_room(self, &given.book)?;

        let uses_games = self.needs_games() || self.strategy.is_none() || !self.games.is_empty();
        let games = uses_games.then(|| ingest::gather(context, &self.games)).transpose()?;
        match games.filter(|games| !games.is_empty()) {
            None => self.build(context, tailoring, &given, None, began),
            Some(games) => games.counting(&self.filter, |counter| {
                self.build(context, tailoring, &given, Some((counter, &games)), began)
            }),
        }
    }

    /// Builds for the counts of some games, which are drawn from those beside them.
    fn build(
        &self,
        context: &Context,
        tailoring: &Tailoring,
        given: &Given,
        games: Option<(&dyn GameCounts, &Games)>,
        began: Instant,
    ) -> Result<Built> {
        let (counts, games) = games.unzip();
        let counted = counts.map(|c| c.counts(&Default::default()).games.total().games());
        let needs_games = self.needs_games() && tailoring.focus.is_none();
        if counted == Some(0)
            || counted.is_none() && (needs_games || self.filter != Filter::default())
        {
            return Err(Kind::NotFound.error(match counted {
                None => "there are no games to build for; give --games, or use --strategy engine with no filter",
                Some(_) => "no game passes the filters; loosen --ratings, --speeds, --since or --until",
            }));
        }
        let has_games = counted.is_some() || tailoring.focus.is_some();
        let strategy =
            self.strategy.unwrap_or(if has_games { Strategy::Hybrid } else { Strategy::Engine });
        let model = match (&self.model, strategy) {
            (Some(model), _) => model.clone(),
            // Its books keep their bytes from release to release, and the model orders them.
            (None, Strategy::Staged) => Model::small(),
            (None, _) => Model::default(),
        };
        let blend = tailoring.focus.as_ref().map(|one| Blend::new(one, counts, &model, self.side));
        let blend = blend.transpose()?;
        let counts = blend.as_ref().map(|blend| blend as &dyn GameCounts).or(counts);
        let opponent = OpponentModel { model: &model, games: counts };

        let mut searcher = Searcher::new(context, tailoring.imported_analyses);
        let task = Task { build: self, tailoring, given, opponent, games };
        let draft = strategy.choose(&task, &mut searcher)?;

        let replies = |position: &Chess| {
            let known = draft.replies.get(&PositionId::of(position)).cloned();
            known.unwrap_or_else(|| opponent.replies(position))
        };
        let (mut book, outsiders) =
            reach::ranked(&task, draft.entries, draft.device_moves, &replies);
        given.edited.reweigh(&mut book);
        let mut reduced = book::reduce(book, &self.keys, &outsiders, self.limit);
        if reduced.book.entries.is_empty() {
            let cause = warnings::limiting_cause(&task);
            return Err(Error::invalid(format!("no move could enter the book: {cause}")));
        }
        let mut report = Report::new(&task, &reduced, &draft.scores, &replies, &context.store)?;
        (report.strategy, report.games) = (strategy, counted.unwrap_or(0));
        (report.engine, report.nodes) = (searcher.engine, searcher.nodes);
        report.warnings.extend(context.progress.engine_warning().cloned());
        report.seconds = began.elapsed().as_secs_f64();
        let device_moves = reduced.book.roots.device_moves.len();
        let outlook =
            draft.outlook.map(|one| Outlook { device_moves, ..one.finished(&report.moves) });
        let name = tailoring.name.clone();
        let full = FullReport {
            total_bytes: Footprint::new(self.format, &self.keys, name.is_some())
                .total(report.bytes),
            report,
            outlook,
            edits: given.edited.used(),
            level: tailoring.level,
            name,
            focus: blend.as_ref().map(|blend| blend.report.clone()),
        };

        given.add_kept_starts(&mut reduced.book);
        let mut files =
            books::render_named(&reduced.book, &self.keys, self.format, full.name.as_ref())?;
        files.insert("report.html", page::render(&full));
        files.insert(
            "report.json",
            tabiya_shared::message::pretty_json(&full).map_err(Error::invalid)? + "\n",
        );
        Ok(Built { book: reduced.book, files, report: full.report })
    }
}
