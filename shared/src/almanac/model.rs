//! Turns a survey's games into the solver's numbers.
//!
//! A move's score is backed up from the positions below it as they are played, and then shrunk by
//! the move's own number of games. Instructions below it add their gains to that. With no
//! shrinking, this is plain backing up.

use std::ops::Range;

use super::{
    Prior, Smoothing,
    graph::Graph,
    sample::{Folds, Sample},
};
use crate::{
    games::FOLDS,
    solver::{Dag, Link, NOWHERE},
};

const DRAW: f64 = 0.5;

/// The solver's graph, with the games of some folds.
pub(super) struct Model<'a> {
    pub graph: &'a Graph,
    pub dag: Dag,
    /// The engine's score of each of the first nodes, for the side to move.
    engine: &'a [f64],
    /// For each link, its games and its score before shrinking.
    links: Vec<(f64, f64)>,
    /// For each state, its games, its score before shrinking, and the games that take no link.
    states: Vec<(f64, f64, Sample)>,
    /// For each state that the engine has scored, its mean score for us where the games from there
    /// leave those states.
    outlooks: Vec<Option<f64>>,
}

impl<'a> Model<'a> {
    /// [`Model::smooth`] must follow.
    pub fn new(graph: &'a Graph, folds: Folds, engine: &'a [f64]) -> Model<'a> {
        let dag = graph.unfold();
        let links = vec![Default::default(); dag.links.len()];
        let states = vec![Default::default(); dag.states()];
        let outlooks = vec![None; if engine.is_empty() { 0 } else { dag.states() }];
        let mut model = Model { graph, dag, engine, links, states, outlooks };
        model.back_up(folds);
        model
    }

    pub fn node(&self, state: usize) -> usize {
        self.dag.node[state] as usize
    }

    /// The edge of each link of `state`.
    pub fn edges(&self, state: usize) -> Range<usize> {
        self.graph.nodes[self.node(state)].edges()
    }

    /// Whether the link at `at`, which is one of `state`, comes back to a position of the walk.
    fn repeats(&self, state: usize, at: usize) -> bool {
        let edge = || self.graph.edge(self.node(state), at - self.dag.span(state).start);
        self.dag.links[at].to as usize == self.dag.sink() && self.graph.edges[edge()].to != NOWHERE
    }

    fn back_up(&mut self, folds: Folds) {
        let part = folds.iter().count() as f64 / FOLDS as f64;
        let enough = (self.graph.min_games as f64 * part).max(1.0);
        let Graph { nodes, edges, node_folds, edge_folds, .. } = self.graph;
        let is_whole = folds == Folds::ALL;
        for state in (1..self.dag.sink()).rev() {
            let node = self.node(state);
            let ours = nodes[node].ours;
            let all = if is_whole { nodes[node].games } else { node_folds[node].of(folds) };
            let (mut rest, mut score) = (all, 0.0);
            for (at, edge) in self.dag.span(state).zip(self.edges(state)) {
                let own = if is_whole { edges[edge].games } else { edge_folds[edge].of(folds) };
                let below = &self.states[self.dag.links[at].to as usize];
                let backed = match self.repeats(state, at) {
                    true => Some(DRAW),
                    false => Some(below.1).filter(|_| below.0 > 0.0).or(own.score()),
                };
                // A pinned move that nobody has played scores as its position does.
                let backed = backed.or(all.score()).unwrap_or(DRAW);
                let link = &mut self.dag.links[at];
                link.share = own.games / all.games.max(1.0);
                link.open = ours && !edges[edge].banned && own.games >= enough;
                self.links[at] = (own.games, backed);
                score += link.share * backed;
                rest = Sample { games: rest.games - own.games, points: rest.points - own.points };
            }
            score = if all.games > 0.0 { score + rest.points / all.games } else { DRAW };
            self.states[state] = (all.games, score, rest);
            if let Some(&score) = self.engine.get(node) {
                let own = if ours { score } else { 1.0 - score };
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
            let (games, score, rest) = self.states[state];
            let prior = if toward == Prior::Even { DRAW } else { score };
            let usual = if toward == Prior::Engine { self.usual_outlook(state) } else { None };
            for at in self.dag.span(state) {
                let lean = usual.and_then(|usual| Some(self.outlook(&self.dag.links[at])? - usual));
                let prior = (prior + lean.unwrap_or(0.0)).clamp(0.0, 1.0);
                let (games, backed) = self.links[at];
                let score =
                    if self.repeats(state, at) { DRAW } else { shrunk(games, backed, prior) };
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
            if self.graph.nodes[self.node(state)].ours {
                self.dag.rest[state] = values[state];
                for at in self.dag.span(state) {
                    let repeats = self.repeats(state, at);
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
