//! Chooses the entries of a book: the sound moves, within a budget, that add most to the device's
//! expected result against the people whom it will meet.
//!
//! Read it from `pipeline.rs`, which is the loop. `graph.rs` holds the positions, `flows.rs` says
//! how often games reach each, `values.rs` what each is worth at the `prices.rs`, and `draft.rs`
//! picks the book. `schedule.rs` chooses the next searches, and `audit.rs` says when an entry has
//! had enough. Each step depends only on what the engine answered, so the book does too.

mod agenda;
mod audit;
mod averages;
mod draft;
mod engine;
mod expansion;
mod flows;
mod gains;
mod graph;
mod learning;
mod node;
mod noise;
mod outlook;
mod pipeline;
mod prices;
mod schedule;
mod searches;
mod settings;
mod suitability;
#[cfg(test)]
mod tests;
mod values;
mod variety;
mod worth;

pub use engine::{Answers, Engine, Questions};
use expansion::Expander;
pub use expansion::FixedMoves;
use graph::{Graph, legal};
use learning::Sample;
pub use learning::{DeviceGame, LearningReport};
pub use noise::error as search_error;
pub use outlook::{Forecast, Trap};
use pipeline::Pipeline;
use rustc_hash::FxHashSet;
use searches::Request;
pub use settings::{BONUS, Settings, TOP_LEVEL};
use shakmaty::{Chess, Move, Position};
use suitability::Suitability;
pub use worth::{DEVICE_LOSS, ELO_PER_CENTIPAWN, book_move_cp, elo_per_centipawn};

use crate::{
    analysis::{Centipawns, Eval, Search},
    line::Line,
    people::{OpponentModel, Policy},
    position::PositionId,
    preferences::Rules,
    threads,
};

/// min_reach = this / entries. Positions are expanded down to that reach, which is about half of
/// the least at which exploring has nodes for them.
const MIN_REACH: f32 = 0.3;
/// The part of a whole build's exploring that follows a lesson.
const AFTER_LEARNING: f32 = 0.25;
/// How many half-moves of a trap's refutation are shown.
const REFUTATION_PLIES: usize = 5;
/// The level of the search that finds it.
const REFUTATION_LEVEL: u8 = 1;

/// An entry that the optimiser chose.
#[derive(Clone, Debug)]
pub struct Choice {
    pub position: Chess,
    pub play: Move,
    /// Its weight among the position's moves.
    pub weight: u32,
}

/// The search for one book.
pub struct Optimiser<'a> {
    pipeline: Pipeline<'a>,
    /// How many entries it may add to the fixed ones.
    budget: usize,
    /// The device's games that it has learnt from.
    samples: Vec<Sample>,
}

impl<'a> Optimiser<'a> {
    /// Chooses the best `budget` entries; fewer only if no more would gain. `fixed` gives those
    /// that are settled already, with which the book has `size` entries, and `rules` the bans.
    pub fn run<E: Engine>(
        settings: Settings,
        (budget, size): (usize, usize),
        opponent: OpponentModel<'a>,
        (fixed, rules): (FixedMoves<'a>, &'a Rules),
        engine: &mut E,
    ) -> Result<Optimiser<'a>, E::Error> {
        let roots = settings.roots.len() * settings.side.colors().len();
        let min_reach = MIN_REACH / size.max(roots).max(1) as f32;
        let (threads, suitability) = (threads::pool(settings.threads), Suitability::default());
        let expander = Expander { opponent, fixed, rules, suitability, min_reach, threads };
        let mut pipeline = Pipeline::new(Graph::new(settings), expander);
        pipeline.run(budget, 1.0, engine)?;
        Ok(Optimiser { pipeline, budget, samples: Vec::new() })
    }

    /// Corrects the values by `games` and those of earlier calls, and chooses the entries anew.
    pub fn learn<E: Engine>(
        &mut self,
        games: &[DeviceGame],
        engine: &mut E,
    ) -> Result<LearningReport, E::Error> {
        let (Pipeline { graph, expander, draft, .. }, known) =
            (&mut self.pipeline, self.samples.len());
        self.samples.extend(games.iter().filter_map(|game| Sample::of(graph, game)));
        let (old, games) = (draft.clone(), self.samples.len() - known);
        if games == 0 {
            return Ok(LearningReport::default());
        }
        expander.suitability = learning::correct(graph, &self.samples);
        self.pipeline.run(self.budget, AFTER_LEARNING, engine)?;

        let Pipeline { graph, draft, .. } = &self.pipeline;
        let was_old: FxHashSet<_> = old.entries().map(|(at, edge, _)| (at, edge)).collect();
        let new_entries =
            draft.entries().filter(|&(at, edge, _)| !was_old.contains(&(at, edge))).count();
        let [after, before] = [draft, &old].map(|one| outlook::gain(graph, &one.visits(graph)));
        Ok(LearningReport { games, new_entries, elo: (after - before) * worth::ELO_PER_POINT })
    }

    pub fn choices(&self) -> Vec<Choice> {
        let Pipeline { graph, draft, .. } = &self.pipeline;
        let choice = |(at, edge, weight): (usize, usize, u32)| {
            let position = graph.position(at);
            Choice { play: legal(&position, &graph[at].edges[edge]), position, weight }
        };
        draft.entries().map(choice).collect()
    }

    /// It comes last, since pricing the second moves values the graph without them.
    pub fn forecast(self) -> Forecast {
        let Pipeline { graph, draft, .. } = &self.pipeline;
        let mut forecast = outlook::forecast(graph, &draft.visits(graph));
        if graph.settings.variety > 0.0 {
            let plain = self.pipeline.gain_without_variety(self.budget) * worth::ELO_PER_POINT;
            forecast.variety_elo = (plain - forecast.elo).max(0.0);
        }
        forecast
    }

    /// The lines that end in a move which is left to the device, and after which the book goes on.
    pub fn device_moves(&self) -> Vec<Line> {
        let Pipeline { graph, draft, .. } = &self.pipeline;
        outlook::device_moves(graph, &draft.visits(graph))
    }

    /// The book's moves that rely on a mistake. The engine looks for the refutation of each.
    pub fn traps<E: Engine>(&self, engine: &mut E) -> Result<Vec<Trap>, E::Error> {
        let Pipeline { graph, draft, .. } = &self.pipeline;
        let mut traps = outlook::traps(graph, &draft.visits(graph));
        let effort = graph.settings.effort.doubled(REFUTATION_LEVEL);
        let search = |position| Search { position, effort, lines: 1, only: Vec::new() };
        let analyses =
            engine.analyse(traps.iter().map(|trap| search(trap.refutation.end())).collect())?;
        for (trap, analysis) in traps.iter_mut().zip(analyses) {
            let line = &mut trap.refutation;
            for packed in analysis.variations[0].moves.iter().take(REFUTATION_PLIES) {
                line.moves.extend(packed.to_move(&line.end()));
            }
            let replies = self.replies(&line.start).into_iter();
            trap.found =
                replies.filter(|reply| reply.0 == line.moves[0]).map(|reply| reply.1).sum();
        }
        Ok(traps)
    }

    /// The probability of each of the opponent's moves in `position`, with all that was learnt of
    /// them from the engine and the network.
    pub fn replies(&self, position: &Chess) -> Policy {
        let Pipeline { graph, expander, .. } = &self.pipeline;
        let at = graph.find(PositionId::of(position), !position.turn());
        let edges =
            at.map_or(&[][..], |at| &graph[at].edges).iter().filter(|edge| edge.taken > 0.0);
        let known: Policy = edges.map(|edge| (legal(position, edge), edge.taken.into())).collect();
        let mut rare = expander.opponent.replies(position);
        rare.retain(|(play, _)| known.iter().all(|known| known.0 != *play));
        let total = |policy: &Policy| policy.iter().map(|reply| reply.1).sum::<f64>();
        let scale = (1.0 - total(&known)).max(0.0) / total(&rare).max(f64::MIN_POSITIVE);
        known
            .into_iter()
            .chain(rare.into_iter().map(|(play, share)| (play, share * scale)))
            .collect()
    }

    /// The engine's score for each of `moves`, and the centipawns that it loses. Those that the
    /// optimiser chose need no search.
    pub fn assess<E: Engine>(
        &mut self,
        moves: &[(Chess, Move)],
        engine: &mut E,
    ) -> Result<Vec<(Eval, Centipawns)>, E::Error> {
        let Pipeline { graph, expander, .. } = &mut self.pipeline;
        let place = |(position, play): &(Chess, Move)| {
            let at = graph.add(position, position.turn());
            expander.expand(graph, &[at]);
            (at, graph[at].edge_for((*play).into()))
        };
        let moves: Vec<_> = moves.iter().map(place).collect();
        // The best move first, and then those that are another.
        for _ in 0..2 {
            let request = |&(at, edge): &(usize, usize)| match graph[at].longest.is_known() {
                true => (at, Request::Move(0, edge as u8)),
                false => (at, Request::Best(0)),
            };
            let unsearched =
                moves.iter().filter(|&&(at, edge)| !graph[at].edges[edge].is_searched());
            let requests: Vec<_> = unsearched.map(request).collect();
            let searches = requests.iter().map(|(at, one)| one.search(graph, expander.rules, *at));
            for ((at, request), analysis) in
                requests.iter().zip(engine.analyse(searches.collect())?)
            {
                request.record(graph, *at, &analysis.variations);
            }
        }
        let edges = moves.iter().map(|&(at, edge)| graph[at].edges[edge]);
        Ok(edges
            .map(|edge| (Centipawns(edge.cp.into()).into(), Centipawns(edge.loss.into())))
            .collect())
    }
}
