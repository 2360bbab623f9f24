//! Turns a survey's games into the solver's numbers.
//!
//! A move's score is backed up from the positions below it as they are played, and then shrunk by
//! the move's own number of games. Instructions below it add their gains to that. With no
//! shrinking, this is plain backing up.

use super::{
    Prior, Smoothing, Survey,
    sample::{Folds, Sample},
    survey::{Edge, Node},
};
use crate::{
    games::FOLDS,
    solver::{self, Dag, Link, SolveError},
};

const DRAW: f64 = 0.5;

/// The solver's graph of a survey's first nodes, with the games of some folds.
#[derive(Clone)]
pub(super) struct Model<'a> {
    pub survey: &'a Survey,
    pub dag: Dag,
    pub size: usize,
    /// The engine's score of each of the first nodes, for the side to move.
    pub engine: &'a [f64],
    /// For each link, its games and its score before shrinking.
    links: Vec<(f64, f64)>,
    /// For each state, its games, its score before shrinking, and the games that take no link.
    states: Vec<(f64, f64, Sample)>,
    /// For each state that the engine has scored, its mean score for us where the games from there
    /// leave those states.
    outlooks: Vec<Option<f64>>,
}

impl<'a> Model<'a> {
    pub fn new(survey: &'a Survey, size: usize, engine: &'a [f64]) -> Result<Self, SolveError> {
        let size = size.max(survey.required).min(survey.graph.nodes.len());
        let dag = Dag::new(&survey.graph.problem(0..size, |node, place| {
            let edges = node.edges.iter().map(|edge| solver::Edge::chance(0.0, place(edge), DRAW));
            solver::Node { stop: DRAW, edges: edges.collect(), pin: node.pin }
        }))?;
        let links = vec![Default::default(); dag.links.len()];
        let states = vec![Default::default(); dag.states()];
        let outlooks = vec![None; if engine.is_empty() { 0 } else { dag.states() }];
        Ok(Model { survey, dag, size, engine, links, states, outlooks })
    }

    pub fn node(&self, state: usize) -> &'a Node {
        &self.survey.graph[self.dag.node[state] as usize]
    }

    /// Whether the link of `edge` at `at` comes back to a position of the walk.
    fn repeats(&self, at: usize, edge: &Edge) -> bool {
        self.dag.links[at].to as usize == self.dag.sink()
            && edge.to.is_some_and(|to| (to as usize) < self.size)
    }

    /// Counts the games of `folds`. [`Model::smooth`] must follow.
    pub fn count(&mut self, folds: Folds) {
        let part = folds.iter().count() as f64 / FOLDS as f64;
        let enough = (self.survey.scope.min_games as f64 * part).max(1.0);
        for state in (1..self.dag.sink()).rev() {
            let node = self.node(state);
            let all = node.games.of(folds);
            let (mut rest, mut score) = (all, 0.0);
            for (at, edge) in self.dag.span(state).zip(&node.edges) {
                let own = edge.games.of(folds);
                let below = &self.states[self.dag.links[at].to as usize];
                let backed = match self.repeats(at, edge) {
                    true => Some(DRAW),
                    false => Some(below.1).filter(|_| below.0 > 0.0).or(own.score()),
                };
                // A pinned move that nobody has played scores as its position does.
                let backed = backed.or(all.score()).unwrap_or(DRAW);
                let link = &mut self.dag.links[at];
                link.share = own.games / all.games.max(1.0);
                link.open = node.is_ours() && !edge.banned && own.games >= enough;
                self.links[at] = (own.games, backed);
                score += link.share * backed;
                rest = Sample { games: rest.games - own.games, points: rest.points - own.points };
            }
            score = if all.games > 0.0 { score + rest.points / all.games } else { DRAW };
            self.states[state] = (all.games, score, rest);
            if let Some(&score) = self.engine.get(self.dag.node[state] as usize) {
                let own = if node.is_ours() { score } else { 1.0 - score };
                let change = |link: &Link| Some(link.share * (self.outlook(link)? - own));
                let outlook = own + self.dag.links(state).iter().filter_map(change).sum::<f64>();
                self.outlooks[state] = Some(outlook);
            }
        }
    }

    /// Shrinks the scores, and returns the value of the roots with no instruction at all.
    pub fn smooth(&mut self, Smoothing { k, toward }: Smoothing) -> f64 {
        let shrunk = |games: f64, score: f64, prior: f64| {
            if k == 0.0 { score } else { (games * score + k * prior) / (games + k) }
        };
        let mut values = vec![0.0; self.dag.states()];
        for state in (1..self.dag.sink()).rev() {
            let ((games, score, rest), node) = (self.states[state], self.node(state));
            let prior = if toward == Prior::Even { DRAW } else { score };
            let usual = if toward == Prior::Engine { self.usual_outlook(state) } else { None };
            for (at, edge) in self.dag.span(state).zip(&node.edges) {
                let lean = usual.and_then(|usual| Some(self.outlook(&self.dag.links[at])? - usual));
                let prior = (prior + lean.unwrap_or(0.0)).clamp(0.0, 1.0);
                let (games, backed) = self.links[at];
                let score =
                    if self.repeats(at, edge) { DRAW } else { shrunk(games, backed, prior) };
                let link = &mut self.dag.links[at];
                link.value = score - values[link.to as usize];
            }
            self.dag.rest[state] = match rest.score() {
                Some(score) => rest.games / games * shrunk(rest.games, score, prior),
                None if games == 0.0 => DRAW,
                None => 0.0,
            };
            values[state] = self.dag.unprepared(state, &values);
        }
        self.dag.unprepared(0, &values)
    }

    fn outlook(&self, link: &Link) -> Option<f64> {
        *self.outlooks.get(link.to as usize)?
    }

    /// The mean outlook of the moves that are played at `state`.
    fn usual_outlook(&self, state: usize) -> Option<f64> {
        let mut scored = Sample::default();
        for at in self.dag.span(state) {
            if let Some(score) = self.outlook(&self.dag.links[at]) {
                scored.games += self.links[at].0;
                scored.points += self.links[at].0 * score;
            }
        }
        scored.score()
    }

    /// Makes the walk stop at our first turn with no instruction, as a device leaves its book.
    /// Each instruction followed earns `bonus`, and none may repeat a position.
    pub fn connect(&mut self, bonus: f64) {
        let mut values = vec![0.0; self.dag.states()];
        for state in (1..self.dag.sink()).rev() {
            values[state] = self.dag.unprepared(state, &values);
            let node = self.node(state);
            if node.is_ours() {
                self.dag.rest[state] = values[state];
                for (at, edge) in self.dag.span(state).zip(&node.edges) {
                    let repeats = self.repeats(at, edge);
                    let link = &mut self.dag.links[at];
                    (link.share, link.bonus) = (0.0, if repeats { 0.0 } else { bonus });
                    link.open &= !repeats;
                }
            }
        }
    }

    /// Keeps the solver from the edges that `barred` names by node and number.
    pub fn bar(&mut self, barred: impl Fn(u32, u32) -> bool) {
        for state in 1..self.dag.sink() {
            for (at, edge) in self.dag.span(state).zip(0..) {
                if self.dag.links[at].open && barred(self.dag.node[state], edge) {
                    self.dag.links[at].open = false;
                }
            }
        }
    }
}
