//! The staged strategy: the opponent's best replies by the engine, and one best answer to each,
//! in stages of fixed size.

use std::time::Instant;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};
use tabiya_shared::{
    analysis::{Analysis, Centipawns, Effort, Search, centipawn_loss},
    book::Entry,
    line::Line,
    message,
    message::Message,
    position::PositionId,
};

use super::{
    Build,
    searcher::Searcher,
    task::{Draft, Strategy, Task},
};
use crate::{error::Result, operations::check_range, progress::eta};

const SIZES: [usize; 6] = [2, 20, 100, 300, 500, 578];
/// Default stages after those go on until the budget is spent, but no further than this.
const MOST_STAGES: usize = 50;
const MAX_MULTIPV: u32 = 64;

struct Stages<'a> {
    task: &'a Task<'a>,
    draft: Draft,
    seen: FxHashSet<PositionId>,
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Staged {
    /// The positions of each stage [default: 2,20,100,300,500,578, and on to the budget]
    #[arg(long, value_delimiter = ',', value_name = "SIZES")]
    #[serde(default)]
    pub stages: Vec<usize>,
    /// How many of the opponent's moves the engine scores
    #[arg(long, value_name = "N", default_value_t = multipv())]
    #[serde(default = "multipv")]
    pub multipv: u32,
}

fn multipv() -> u32 {
    10
}

impl Strategy for Staged {
    fn check(&self, _: &Build) -> Result<()> {
        if self.stages.len() > MOST_STAGES || self.stages.contains(&0) {
            bail!(Limit, "stages-range", most = MOST_STAGES);
        }
        check_range("multipv", self.multipv, 1..=MAX_MULTIPV)
    }

    fn unused_settings(&self) -> Option<Message> {
        (!self.stages.is_empty()).then(|| message!("stages-unused"))
    }

    fn limiting_cause(&self) -> Message {
        message!("stages-ran-out")
    }

    fn effort(&self, _: usize) -> Effort {
        Effort::Nodes(200_000)
    }

    fn choose(&self, task: &Task, searcher: &mut Searcher) -> Result<Draft> {
        let (build, began) = (task.build, Instant::now());
        let mut stages = Stages { task, draft: Draft::default(), seen: FxHashSet::default() };
        let roots = if build.roots.is_empty() { &[Line::default()][..] } else { &build.roots };
        let colors = build.side.colors();
        let with = |mover: fn(&Chess) -> _| {
            roots.iter().filter(move |root| colors.contains(&mover(&root.end())))
        };

        if with(|position| position.turn()).next().is_some() {
            searcher.stage(message!("stage-first-moves"));
        }
        let mut frontier: Vec<Line> = with(|position| !position.turn()).cloned().collect();
        frontier.extend(stages.answer(
            with(|position| position.turn()).cloned(),
            usize::MAX,
            searcher,
        )?);

        let last = SIZES[SIZES.len() - 1].max(task.budget() / 4);
        let usual = SIZES.into_iter().chain(std::iter::repeat(last)).take(MOST_STAGES).collect();
        let sizes: Vec<usize> = if self.stages.is_empty() { usual } else { self.stages.clone() };
        for (number, size) in (1..).zip(sizes) {
            let (before, stage_began) = (stages.draft.entries.len(), Instant::now());
            let size = size.min(task.budget() - before);
            if size == 0 || frontier.is_empty() {
                break;
            }
            searcher.stage(message!("stage-numbered", number));
            let replies = stages.replies(&frontier, size, searcher)?;
            // Every position's best reply comes before any second best.
            let by_rank = (0..self.multipv as usize).flat_map(|rank| {
                frontier
                    .iter()
                    .zip(&replies)
                    .filter_map(move |(line, moves)| Some(line.then(*moves.get(rank)?)))
            });
            frontier = stages.answer(by_rank, size, searcher)?;
            let (done, seconds) = (stages.draft.entries.len(), began.elapsed().as_secs_f64());
            searcher.context.progress.note(message!(
                "stage-finished",
                number,
                positions = done - before,
                took = format!("{:.1}", stage_began.elapsed().as_secs_f64()),
                done,
                eta = eta(seconds, done as u64, task.budget() as u64).unwrap_or_default().round(),
                seconds = format!("{seconds:.1}")
            ));
        }
        Ok(stages.draft)
    }
}

impl Stages<'_> {
    /// The opponent's moves within the threshold at the end of each line, best first.
    fn replies(
        &self,
        lines: &[Line],
        answers: usize,
        searcher: &mut Searcher,
    ) -> Result<Vec<Vec<Move>>> {
        let build = self.task.build;
        let search = |line: &Line| Search {
            position: line.end(),
            effort: build.least_effort(),
            lines: build.staged.multipv,
            only: Vec::new(),
        };
        let searches: Vec<Search> = lines.iter().map(search).collect();
        let later = answers as u64 * build.least_effort().work();
        let good = |(search, analysis): (&Search, Analysis)| {
            let loss = |eval| centipawn_loss(analysis.variations[0].eval, eval);
            let close =
                analysis.variations.iter().filter(|line| loss(line.eval) <= build.threshold());
            let mut moves: Vec<Move> =
                close.filter_map(|line| line.moves[0].to_move(&search.position)).collect();
            // The engine rates several first moves alike, and a first stage has room for few.
            if search.position == Chess::default() {
                let usual = self.task.opponent.model.predict(&search.position);
                moves.sort_by_key(|play| usual.iter().position(|(m, _)| m == play));
            }
            moves
        };
        Ok(searches.iter().zip(searcher.analyse(&searches, later)?).map(good).collect())
    }

    /// Makes up to `size` new entries at the ends of `lines`, and gives the lines that go on.
    fn answer(
        &mut self,
        lines: impl Iterator<Item = Line>,
        size: usize,
        searcher: &mut Searcher,
    ) -> Result<Vec<Line>> {
        let Task { build, given, .. } = self.task;
        let size = size.min(self.task.budget() - self.draft.entries.len());
        let (mut onward, mut open, mut searches) = (Vec::new(), Vec::new(), Vec::new());
        for line in lines {
            let position = line.end();
            let id = PositionId::of(&position);
            let fixed = given.lookup.moves(&position);
            let full = open.len() == size && fixed.is_empty();
            if full || position.is_game_over() || !self.seen.insert(id) {
                continue;
            }
            onward.extend(fixed.iter().map(|&(play, _)| line.then(play)));
            if let Some(only) = given.rules.allowed(&position).filter(|_| fixed.is_empty()) {
                searches.push(Search { position, effort: build.least_effort(), lines: 1, only });
                open.push(line);
            }
        }
        let analyses = searcher.analyse(&searches, 0)?;
        for ((line, search), analysis) in open.into_iter().zip(&searches).zip(analyses) {
            let Some(best) = analysis.variations.first() else { continue };
            let Some(play) = best.moves[0].to_move(&search.position) else { continue };
            self.draft
                .scores
                .insert((PositionId::of(&search.position), play), (best.eval, Centipawns(0)));
            onward.push(line.then(play));
            self.draft.entries.push(Entry::new(line, play, 1));
        }
        Ok(onward)
    }
}
