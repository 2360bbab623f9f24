//! From a survey to advice: tuning, solving, vetting and judging.

use rustc_hash::FxHashMap;
use shakmaty::Move;

use super::{
    Advice, Estimate, Fold, Runner, Smoothing, Survey, Tuning,
    advice::advise,
    cross_validation::{Considered, choose, cross_validate},
    model::Model,
    sample::Folds,
};
use crate::{games::FOLDS, message, solver::Search};

/// Cross-validation goes over the graph hundreds of times, so it looks only at so many of the likeliest
/// positions, and so many more for each unit of the budget.
const TRIAL_POSITIONS: usize = 10_000;
const TRIAL_POSITIONS_A_UNIT: usize = 10;
const MAX_TRIAL_POSITIONS: usize = 50_000;
/// After this many rounds of barring moves and solving again, only vetted moves may be chosen.
const VETTING_ROUNDS: usize = 30;

/// The best advice for a budget.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    /// The score with no instruction, not even a pin.
    pub unprepared: f64,
    /// The score with the best move at every turn.
    pub unlimited: f64,
    /// The moves from the first root, most played first.
    pub moves: Vec<BackedUp>,
    /// The best score for each budget from 0; empty if there is no budget.
    pub curve: Vec<f64>,
    /// The advice for the whole budget, most often needed first.
    pub advice: Vec<Advice>,
}

/// A move from the first root, with no limit on the budget.
#[derive(Clone, Debug, PartialEq)]
pub struct BackedUp {
    pub play: Move,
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
    trial: Model<'a>,
    tuning: Tuning,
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
        let trial = Model::new(survey, size, engine)?;
        let tuning = Tuning::new(&trial, candidates, judged, runner)?;
        Ok(Planner { runner, budget, trial, tuning, barred: Default::default() })
    }

    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The almanac of all the games. With a `book_bonus`, every instruction is reached by
    /// instructions alone, and each one played adds that much to the curve.
    pub fn prepare(&mut self, book_bonus: Option<f64>) -> Result<Prepared, R::Error> {
        let runner = self.runner;
        runner.stage(message!("stage-solving"), "jobs", None);
        let mut model = Model::new(self.trial.survey, usize::MAX, self.trial.engine)?;
        model.count(Folds::ALL);
        // Gains that are shrunk one by one can add up to more than there is to win.
        let bounded = |score: f64| score.clamp(0.0, 1.0);
        let unprepared = bounded(model.smooth(self.tuning.smoothing));

        let values = model.dag.unlimited();
        let root = model.dag.links(0)[0].to as usize;
        let mut moves = Vec::new();
        for (link, edge) in model.dag.links(root).iter().zip(&model.node(root).edges) {
            let sample = edge.games.of(Folds::ALL);
            let games = sample.games as u64;
            let score = bounded(link.taken(&values));
            moves.push(BackedUp { play: edge.play, games, average: sample.score(), score });
        }
        let unlimited = bounded(values[0]);

        book_bonus.into_iter().for_each(|bonus| model.connect(bonus));
        let (mut curve, instructions) = match self.budget {
            None => Default::default(),
            Some(budget) => self.vetted(&mut model, |model| {
                let search = Search::new(&model.dag, budget)?.run(Some(runner))?;
                Ok((search.considered(), (search.curve(), search.solution().instructions)))
            })?,
        };
        if book_bonus.is_none() {
            curve.iter_mut().for_each(|score| *score = bounded(*score));
        }
        Ok(Prepared { unprepared, unlimited, moves, curve, advice: advise(&model, &instructions) })
    }

    /// For budgets up to the whole, what an almanac of four folds gains in the fifth. Neither its
    /// moves nor its smoothing were chosen with that fold.
    pub fn held_out(&mut self) -> Result<Vec<Estimate>, R::Error> {
        self.runner.stage(message!("stage-judging"), "folds", Some(FOLDS as u64));
        let budgets = self.budget.map_or(vec![usize::MAX], ladder);
        let (mut folds, mut unvetted) = (Vec::new(), Vec::new());
        for (without, smoothing) in self.tuning.without.into_iter().enumerate() {
            if self.runner.vets() {
                let mut model = self.trial.clone();
                model.count(Folds::ALL.without(without));
                model.smooth(smoothing);
                folds.push(self.vetted(&mut model, |model| Ok(choose(model, &budgets)?))?);
            } else {
                unvetted.push(Fold::Choose { without, smoothing, budgets: budgets.clone() });
            }
        }
        if !unvetted.is_empty() {
            let found = cross_validate(self.runner, &self.trial, &unvetted)?;
            folds.extend(found.into_iter().map(|findings| findings.chosen));
        }
        let estimate = |(step, &budget): (usize, &usize)| {
            let chosen: Vec<_> = folds.iter().map(|sets| &sets[step][..]).collect();
            let most = chosen.iter().map(|set| set.len()).max().unwrap_or(0);
            Estimate::new(self.trial.survey, self.budget.map_or(most, |_| budget), &chosen)
        };
        Ok(budgets.iter().enumerate().map(estimate).collect())
    }

    /// Solves again and again, until the runner bars none of the edges that the answer rests on.
    fn vetted<T>(
        &mut self,
        model: &mut Model,
        solve: impl Fn(&Model) -> Result<(Considered, T), R::Error>,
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
                let play = self.trial.survey.graph[node as usize].edges[edge as usize].play;
                (self.trial.survey.positions[node as usize].clone(), play)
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
