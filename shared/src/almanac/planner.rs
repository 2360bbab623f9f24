//! From a survey to advice: tuning, solving, vetting and judging.

use bytes::Bytes;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    Advice, Estimate, Fold, Runner, Smoothing, Survey, Tuning,
    advice::advise,
    excerpt,
    fold::{Considered, choose},
    graph::MAX_TRIAL_POSITIONS,
    model::Model,
    sample::Folds,
};
use crate::{
    games::FOLDS,
    message,
    notation::{san, uci},
    solver::{Goal, Search, SolveError},
};

/// Cross-validation goes over the graph hundreds of times, so it looks only at so many of the likeliest
/// positions, and so many more for each unit of the budget.
const TRIAL_POSITIONS: usize = 10_000;
const TRIAL_POSITIONS_A_UNIT: usize = 10;
/// After this many rounds of barring moves and solving again, only vetted moves may be chosen.
const VETTING_ROUNDS: usize = 30;

/// The best advice for a budget.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    /// The score with no instruction, not even a pin.
    pub unprepared: f64,
    /// The score with the best move at every turn.
    pub unlimited: f64,
    /// The moves from the first root, highest score first.
    pub moves: Vec<MoveScore>,
    /// The best score for each budget from 0; empty if there is no budget.
    pub curve: Vec<f64>,
    /// The advice for the whole budget, most often needed first.
    pub advice: Vec<Advice>,
}

/// A move from the first root, with its backed-up score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveScore {
    /// The move, with castling as e1g1.
    pub uci: String,
    pub san: String,
    pub games: u64,
    /// What they scored.
    pub average: Option<f64>,
    /// What it scores if we take the best move at each later turn.
    pub score: f64,
}

/// A survey with what has been decided about it.
pub struct Planner<'a, R> {
    runner: &'a R,
    budget: Option<usize>,
    survey: &'a Survey,
    engine: &'a [f64],
    excerpt: Bytes,
    pub tuning: Tuning,
    /// Whether each vetted edge is barred.
    barred: FxHashMap<(u32, u32), bool>,
}

impl<'a, R: Runner> Planner<'a, R> {
    /// Chooses among `candidates`, of which there must be one at least. `engine` has the engine's
    /// score of the survey's first positions, for the side to move, if a prior needs it.
    /// [`Planner::held_out`] may be called only if `judged`.
    pub fn new(
        survey: &'a Survey,
        budget: Option<usize>,
        candidates: &[Smoothing],
        engine: &'a [f64],
        judged: bool,
        runner: &'a R,
    ) -> Result<Self, R::Error> {
        let more = TRIAL_POSITIONS_A_UNIT.saturating_mul(budget.unwrap_or(0));
        let size = TRIAL_POSITIONS.saturating_add(more).min(MAX_TRIAL_POSITIONS);
        let excerpt = excerpt::write(&survey.graph, size.max(survey.required), engine);
        let tuning = Tuning::new(&excerpt, candidates, judged, runner)?;
        Ok(Planner { runner, budget, survey, engine, excerpt, tuning, barred: Default::default() })
    }

    /// The almanac of all the games. With a `book_bonus`, every instruction is reached by
    /// instructions alone, and each one played adds that much to the curve.
    pub fn prepare(&mut self, book_bonus: Option<f64>) -> Result<Prepared, R::Error> {
        let survey = self.survey;
        self.runner.stage(message!("stage-solving"), "positions", None);
        let mut model = Model::new(&survey.graph, Folds::ALL, self.engine);
        // Gains that are shrunk one by one can add up to more than there is to win.
        let bounded = |score: f64| score.clamp(0.0, 1.0);
        let unprepared = bounded(model.smooth(self.tuning.smoothing));

        let values = model.dag.unlimited();
        let root = model.dag.links(0)[0].to as usize;
        let mut moves = Vec::new();
        for (place, edge) in survey.graph.edges[model.edges(root)].iter().enumerate() {
            let (play, games) = (survey.play(model.node(root), place), edge.games.games as u64);
            let score = bounded(model.dag.links(root)[place].taken(&values));
            let (uci, san) = (uci(play), san(&survey.positions[model.node(root)], play));
            moves.push(MoveScore { uci, san, games, average: edge.games.score(), score });
        }
        moves.sort_by(|a, b| b.score.total_cmp(&a.score));
        let unlimited = bounded(values[0]);

        book_bonus.into_iter().for_each(|bonus| model.connect(bonus));
        let (mut curve, instructions) = match self.budget {
            None => Default::default(),
            Some(budget) => self.vetted(&mut model, |model| {
                let search = Search::run(&model.dag, budget, Goal::Curve)?;
                Ok((search.considered(), (search.curve(), search.solution().instructions)))
            })?,
        };
        if book_bonus.is_none() {
            curve.iter_mut().for_each(|score| *score = bounded(*score));
        }
        self.runner.advance(survey.graph.nodes.len() as u64)?;
        let advice = advise(survey, &model, &instructions);
        Ok(Prepared { unprepared, unlimited, moves, curve, advice })
    }

    /// For budgets up to the whole, what an almanac of four folds gains in the fifth. Neither its
    /// moves nor its smoothing were chosen with that fold.
    pub fn held_out(&mut self) -> Result<Vec<Estimate>, R::Error> {
        self.runner.stage(message!("stage-judging"), "folds", Some(FOLDS as u64));
        let budgets = self.budget.map_or(vec![usize::MAX], ladder);
        let mut folds = Vec::new();
        let smoothings = self.tuning.without.into_iter().enumerate();
        if self.runner.vets() {
            let (graph, _) = excerpt::read(&self.excerpt).expect("it was written here");
            // Each fold learns from the vetting of those before it, so they take turns here.
            for (without, smoothing) in smoothings {
                let mut model = Model::new(&graph, Folds::ALL.without(without), self.engine);
                model.smooth(smoothing);
                folds.push(self.vetted(&mut model, |model| choose(model, &budgets))?);
            }
        } else {
            let fold = |(without, smoothing)| Fold::Choose {
                without,
                smoothing,
                budgets: budgets.clone(),
            };
            let found = self.runner.run_folds(&self.excerpt, smoothings.map(fold).collect())?;
            folds.extend(found.into_iter().map(|findings| findings.chosen));
        }
        let estimate = |(step, &budget): (usize, &usize)| {
            let chosen: Vec<_> = folds.iter().map(|sets| &sets[step][..]).collect();
            let most = chosen.iter().map(|set| set.len()).max().unwrap_or(0);
            Estimate::new(&self.survey.graph, self.budget.map_or(most, |_| budget), &chosen)
        };
        Ok(budgets.iter().enumerate().map(estimate).collect())
    }

    /// Solves again and again, until the runner bars none of the edges that the answer rests on.
    fn vetted<T>(
        &mut self,
        model: &mut Model,
        solve: impl Fn(&Model) -> Result<(Considered, T), SolveError>,
    ) -> Result<T, R::Error> {
        let mut round = 0;
        loop {
            round += 1;
            if self.runner.vets() {
                let unvetted = round > VETTING_ROUNDS;
                model.bar(|node, edge| *self.barred.get(&(node, edge)).unwrap_or(&unvetted));
            }
            let (mut edges, answer) = solve(model)?;
            edges.retain(|edge| self.runner.vets() && !self.barred.contains_key(edge));
            let named = |&(node, edge): &(u32, u32)| {
                let play = self.survey.play(node as usize, edge as usize);
                (self.survey.positions[node as usize].clone(), play)
            };
            let barred = self.runner.bars(&edges.iter().map(named).collect::<Vec<_>>())?;
            self.barred.extend(edges.into_iter().zip(barred.iter().copied()));
            if !barred.contains(&true) {
                return Ok(answer);
            }
        }
    }
}

/// Every budget up to 20, then each a fifth above the last, and then `budget`.
fn ladder(budget: usize) -> Vec<usize> {
    let next = |&step: &usize| Some(step + if step < 20 { 1 } else { step / 5 });
    std::iter::successors(Some(0), next).take_while(|&step| step < budget).chain([budget]).collect()
}
