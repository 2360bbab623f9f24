//! The positions that an almanac looks at, likeliest first.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    Runner,
    sample::{self, Folds, Samples},
};
use crate::{
    games::{Counts, GameCounts},
    line::Line,
    message,
    packed_move::PackedMove,
    position::{PositionId, after},
    position_graph::{self, PositionGraph},
    preferences::Rules,
    threads,
};

#[derive(Clone, Debug)]
pub struct Scope {
    /// Where games begin, and the colour that we have in them. All weigh the same.
    pub roots: Vec<(Line, Color)>,
    /// A move is followed only if so many games played it.
    pub min_games: u64,
    /// The most positions to look at.
    pub max_positions: usize,
    /// Whether scores are taken relative to what the ratings predict.
    pub relative: bool,
    /// Pins and bans. Only the first pin of a position counts.
    pub rules: Rules,
    /// Lines to follow however rare they are, such as those of the pins.
    pub guides: Vec<Line>,
}

pub(super) type Node = position_graph::Node<PositionGames, MoveGames>;
pub(super) type Edge = position_graph::Edge<MoveGames>;

/// The games that reach a position.
#[derive(Clone, Debug, Default)]
pub(super) struct PositionGames {
    pub games: Samples,
    pub variance: f64,
    pub pin: Option<usize>,
}

/// The games of a move that is common enough to keep.
#[derive(Clone, Debug, Default)]
pub(super) struct MoveGames {
    pub games: Samples,
    pub banned: bool,
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub(super) graph: PositionGraph<PositionGames, MoveGames>,
    /// The position of each node.
    pub(super) positions: Vec<Chess>,
    pub(super) scope: Scope,
    /// How many of the first nodes hold the roots and the guides.
    pub(super) required: usize,
    truncated: bool,
}

/// The most positions that are looked up together.
const MAX_BATCH: usize = 1 << 15;

/// A move yet to be followed. The greatest is the next: one that must be, or else the most urgent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unexplored(u128);

impl Unexplored {
    fn new(must: bool, urgency: f64, node: usize, edge: usize) -> Unexplored {
        let rank = u64::from(must) << 63 | urgency.to_bits();
        Unexplored(u128::from(rank) << 64 | u128::from(!((node as u64) << 32 | edge as u64)))
    }

    fn must(self) -> bool {
        self.0 >> 127 == 1
    }

    fn urgency(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64).abs()
    }

    /// Its node and edge.
    fn place(self) -> (usize, usize) {
        ((!self.0 >> 32) as u32 as usize, !self.0 as u32 as usize)
    }
}

impl Survey {
    /// Follows the games from the roots until they run out or the scope's limit is met.
    pub fn new<R: Runner>(
        games: &dyn GameCounts,
        scope: Scope,
        runner: &R,
    ) -> Result<Survey, R::Error> {
        runner.stage(message!("stage-surveying"), "positions", None);
        let steps = scope.guides.iter().flat_map(Line::steps);
        let guided: FxHashSet<_> = steps.map(|(at, m)| (PositionId::of(&at), m.into())).collect();
        let (mut survey, roots) = (Survey::empty(scope.clone()), scope.roots.iter());
        for (position, side) in roots.map(|(line, side)| (line.end(), *side)) {
            let root = survey.insert(PositionId::of(&position), position, side);
            survey.graph.roots.push(root);
        }
        survey.required = survey.positions.len();
        // The urgencies of the last nodes, which have yet to be looked up.
        let (mut batch, mut frontier) = (vec![1.0; survey.required], BinaryHeap::new());
        let pool = threads::pool(runner.threads());
        while !batch.is_empty() {
            let first = survey.graph.nodes.len() - batch.len();
            let positions: Vec<&Chess> = survey.positions[first..].iter().collect();
            let ready = games.counts_of_all(&positions);
            let look = |(place, &urgency): (usize, &f64)| {
                let counts = match &ready {
                    Some(all) => &all[place],
                    None => &games.counts(positions[place]),
                };
                survey.node(first + place, urgency, counts, &guided)
            };
            let found: Vec<_> = pool.install(|| batch.par_iter().enumerate().map(look).collect());
            let nodes = &mut survey.graph.nodes[first..];
            for (node, (known, edges, onward)) in nodes.iter_mut().zip(found) {
                (node.known, node.edges) = (known, edges);
                frontier.extend(onward);
            }
            runner.advance(batch.len() as u64)?;
            batch = pool.install(|| survey.grow(&mut frontier));
        }
        Ok(survey)
    }

    pub(super) fn empty(scope: Scope) -> Survey {
        let (graph, positions) = Default::default();
        Survey { graph, positions, scope, required: 0, truncated: false }
    }

    fn insert(&mut self, id: PositionId, position: Chess, side: Color) -> usize {
        let at = self.graph.insert(id, position.turn(), side);
        self.positions.extend((at == self.positions.len()).then_some(position));
        at
    }

    /// Follows the most urgent moves until they have led to a batch of new nodes, and gives the
    /// urgency of each. Batches grow with the survey, not the threads, so its order never varies.
    fn grow(&mut self, frontier: &mut BinaryHeap<Unexplored>) -> Vec<f64> {
        let (size, mut batch) = ((self.graph.nodes.len() / 16).clamp(16, MAX_BATCH), Vec::new());
        let is_guiding = frontier.peek().is_some_and(|next| next.must());
        while batch.len() < size
            && frontier.peek().is_some_and(|next| next.must() || !is_guiding || batch.is_empty())
        {
            let count = if is_guiding { 1 } else { size - batch.len() };
            let moves: Vec<_> = std::iter::from_fn(|| frontier.pop()).take(count).collect();
            let play = |one: &Unexplored| {
                let (from, edge) = one.place();
                let node = &self.graph[from];
                let position = after(&self.positions[from], node.edges[edge].play);
                (PositionId::of(&position), position, node.side)
            };
            let played: Vec<_> = moves.par_iter().with_min_len(256).map(play).collect();
            for (one, (id, position, side)) in moves.into_iter().zip(played) {
                let ((from, edge), count) = (one.place(), self.graph.nodes.len());
                let to = match one.must() || count < self.scope.max_positions {
                    true => Some(self.insert(id, position, side)),
                    false => self.graph.find(id, side),
                };
                if to == Some(count) {
                    batch.push(one.urgency());
                    self.required = if one.must() { count + 1 } else { self.required };
                }
                self.truncated |= to.is_none();
                self.graph[from].edges[edge].to = to.map(|to| to as u32);
            }
        }
        batch
    }

    /// What the counts say of a node, its edges, and those of them that are to be followed.
    fn node(
        &self,
        at: usize,
        urgency: f64,
        counts: &Counts,
        guided: &FxHashSet<(PositionId, PackedMove)>,
    ) -> (PositionGames, Vec<Edge>, Vec<Unexplored>) {
        let (position, side) = (&self.positions[at], self.graph[at].side);
        let Scope { rules, relative, min_games, .. } = &self.scope;
        let (id, ours) = (PositionId::of(position), position.turn() == side);
        let is_guided = |play: Move| guided.contains(&(id, play.into()));
        let edge = |play: Move, games: Samples| {
            Edge::new(play, MoveGames { games, banned: ours && rules.forbids(position, play) })
        };
        let mut edges: Vec<Edge> = (counts.moves.iter())
            .filter(|m| m.games.total().games() >= *min_games || is_guided(m.play))
            .map(|m| edge(m.play, Samples::new(&m.games, side, *relative)))
            .collect();
        if !guided.is_empty() {
            let unplayed = |play: &Move| counts.moves.iter().all(|m| m.play != *play);
            let moves = position.legal_moves().into_iter().filter(|&play| is_guided(play));
            edges.extend(moves.filter(unplayed).map(|play| edge(play, Samples::default())));
        }
        edges.shrink_to_fit();
        let pinned = rules.pinned(id).first().filter(|_| ours);
        let pin = pinned.and_then(|&pinned| edges.iter().position(|edge| edge.play == pinned));

        let games = Samples::new(&counts.games, side, *relative);
        let total = games.of(Folds::ALL).games.max(1.0);
        let followed = edges.iter().enumerate().filter(|(_, edge)| !edge.banned);
        let frontier = followed.map(|(index, edge)| {
            let share = edge.games.of(Folds::ALL).games / total;
            // One instruction makes a rare move of ours certain, so it counts for more than its share.
            let weight = match pin {
                Some(pin) if pin == index => 1.0,
                Some(_) => share / 100.0,
                None if ours => share.sqrt(),
                None => share,
            };
            Unexplored::new(is_guided(edge.play), urgency * weight, at, index)
        });
        let (frontier, variance) = (frontier.collect(), sample::variance(&counts.games));
        (PositionGames { games, variance, pin }, edges, frontier)
    }

    pub fn positions(&self) -> impl ExactSizeIterator<Item = &Chess> {
        self.positions.iter()
    }

    /// Whether the limit on positions left any out.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// How many games reach the roots.
    pub fn games(&self) -> u64 {
        let games = |&root: &usize| self.graph[root].games.of(Folds::ALL).games as u64;
        self.graph.roots.iter().map(games).sum()
    }

    /// How many pinned moves it came upon.
    pub fn pins(&self) -> usize {
        self.graph.nodes.iter().filter(|node| node.pin.is_some()).count()
    }
}
