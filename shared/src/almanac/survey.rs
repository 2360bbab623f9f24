//! The positions that an almanac looks at, likeliest first.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shakmaty::{Chess, Color, Move, Position};

use super::{
    Runner,
    runner::thread_pool,
    sample::{self, Folds, Samples},
};
use crate::{
    games::{Counts, GameCounts},
    line::Line,
    packed_move::PackedMove,
    position::PositionId,
    position_graph::{self, PositionGraph},
    preferences::Rules,
};

/// What to survey.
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
#[derive(Clone, Debug)]
pub(super) struct MoveGames {
    pub games: Samples,
    pub banned: bool,
}

/// A graph of positions with their games.
#[derive(Clone, Debug)]
pub struct Survey {
    pub(super) graph: PositionGraph<PositionGames, MoveGames>,
    pub(super) scope: Scope,
    /// How many of the first nodes hold the roots and the guides.
    pub(super) required: usize,
    truncated: bool,
}

/// A move yet to be followed: whether it must be, the bits of its urgency, and where it is.
type Unexplored = (bool, u64, std::cmp::Reverse<(u32, u32)>);

impl Survey {
    /// Follows the games from the roots until they run out or the scope's limit is met.
    pub fn new<R: Runner>(
        games: &impl GameCounts,
        scope: Scope,
        runner: &R,
    ) -> Result<Survey, R::Error> {
        runner.stage("Surveying", "positions", None);
        let steps = scope.guides.iter().flat_map(Line::steps);
        let guided: FxHashSet<_> = steps.map(|(at, m)| (PositionId::of(&at), m.into())).collect();
        let graph = PositionGraph::new(scope.roots.iter().map(|(line, side)| (line.end(), *side)));
        let required = graph.nodes.len();
        // The nodes that have yet to be looked up, with their urgency.
        let mut batch: Vec<(usize, f64)> = (0..required).map(|at| (at, 1.0)).collect();
        let mut survey = Survey { graph, scope, required, truncated: false };
        let mut frontier = BinaryHeap::<Unexplored>::new();
        let pool = thread_pool(runner);
        while !batch.is_empty() {
            let look = |&(at, urgency): &(usize, f64)| {
                let Node { position, side, .. } = &survey.graph[at];
                (at, survey.node(position, *side, urgency, &games.counts(position), &guided))
            };
            let found = pool.install(|| batch.par_iter().map(look).collect::<Vec<_>>());
            for (at, (node, urgencies)) in found {
                let next = |(edge, must, urgency): (u32, bool, f64)| {
                    (must, urgency.to_bits(), std::cmp::Reverse((at as u32, edge)))
                };
                frontier.extend(urgencies.into_iter().map(next));
                survey.graph[at] = node;
            }
            runner.advance(batch.len() as u64)?;
            batch.clear();
            // Batches grow with the survey, not the threads, so that its order is always the same.
            let size = (survey.graph.nodes.len() / 16).clamp(16, 4096);
            let guiding = frontier.peek().is_some_and(|next| next.0);
            while batch.len() < size
                && frontier.peek().is_some_and(|next| next.0 || !guiding || batch.is_empty())
                && let Some((must, urgency, std::cmp::Reverse((from, edge)))) = frontier.pop()
            {
                let (from, edge, count) = (from as usize, edge as usize, survey.graph.nodes.len());
                let node = &survey.graph[from];
                let (position, side) = (node.after(node.edges[edge].play), node.side);
                let to = match must || count < survey.scope.max_positions {
                    true => Some(survey.graph.insert(position, side)),
                    false => survey.graph.find(&position, side),
                };
                if to == Some(count) {
                    batch.push((count, f64::from_bits(urgency)));
                    survey.required = if must { count + 1 } else { survey.required };
                }
                survey.truncated |= to.is_none();
                survey.graph[from].edges[edge].to = to.map(|to| to as u32);
            }
        }
        Ok(survey)
    }

    /// A node, and for each edge to follow from it, whether it must be and how urgently.
    fn node(
        &self,
        position: &Chess,
        side: Color,
        urgency: f64,
        counts: &Counts,
        guided: &FxHashSet<(PositionId, PackedMove)>,
    ) -> (Node, Vec<(u32, bool, f64)>) {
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
        let followed = edges.iter().zip(0..).filter(|(edge, _)| !edge.banned);
        let frontier = followed.map(|(edge, at)| {
            let share = edge.games.of(Folds::ALL).games / total;
            // One instruction makes a rare move of ours certain, so it counts for more than its share.
            let weight = match pin {
                Some(pin) if pin == at as usize => 1.0,
                Some(_) => share / 100.0,
                None if ours => share.sqrt(),
                None => share,
            };
            (at, is_guided(edge.play), urgency * weight)
        });
        let (frontier, variance) = (frontier.collect(), sample::variance(&counts.games));
        let known = PositionGames { games, variance, pin };
        (Node { position: position.clone(), side, edges, known }, frontier)
    }

    /// Its positions, likeliest first.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = &Chess> {
        self.graph.nodes.iter().map(|node| &node.position)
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
