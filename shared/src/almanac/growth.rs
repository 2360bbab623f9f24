//! Grows a survey best first, in batches. One thread at a time follows the most urgent moves to a
//! chunk of new positions, and then looks those up while another thread takes its turn.
//!
//! A root's urgency is 1, and a move's is its position's times a weight: the move's share of the
//! games if it is theirs, and `√share` if it is ours, since one instruction would make it certain.

use std::{collections::BinaryHeap, iter, mem};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Move, Position};

use super::{
    Runner, Scope, Survey,
    graph::{Edge, Graph, MAX_TRIAL_POSITIONS, NO_PIN, Node},
    sample::{self, Folds, Samples},
};
use crate::{
    games::{Folded, GameCounts},
    line::Line,
    message,
    packed_move::PackedMove,
    position::{PositionId, after},
    solver::NOWHERE,
    threads,
};

/// A batch is a sixteenth of the survey, up to this. It does not depend on the threads, so neither
/// does the order of the nodes.
const MAX_BATCH: usize = 1 << 15;
const CHUNKS_A_BATCH: usize = 64;

impl Survey {
    /// Follows the games from the roots until they run out or the scope's limit is met.
    pub fn new<R: Runner>(
        games: &dyn GameCounts,
        scope: Scope,
        runner: &R,
    ) -> Result<Survey, R::Error> {
        runner.stage(message!("stage-surveying"), "positions", None);
        let pool = threads::pool(runner.threads());
        let steps = scope.guides.iter().flat_map(Line::steps);
        let guided = steps.map(|(at, m)| (PositionId::of(&at), m.into())).collect();
        let surveyor = Surveyor { games, scope: &scope, guided };
        let mut growth = Growth::new(scope.clone());
        while let positions @ 1.. = pool.install(|| growth.add_batch(&surveyor)) {
            runner.advance(positions as u64)?;
        }
        Ok(growth.survey)
    }
}

#[derive(Default)]
struct Growth {
    survey: Survey,
    /// The node of each position: where it is their turn, and where it is ours.
    nodes: [FxHashMap<PositionId, u32>; 2],
    /// The last nodes, which have yet to be looked up.
    chunk: Vec<Arrival>,
    frontier: BinaryHeap<Unexplored>,
}

/// A position that a root or a move has led to.
struct Arrival {
    position: Chess,
    id: PositionId,
    ours: bool,
    urgency: f64,
}

/// The nodes of a chunk, the number of the first, and their moves that are to be followed.
#[derive(Default)]
struct Found {
    graph: Graph,
    start: usize,
    onward: Vec<Unexplored>,
}

/// A move yet to be followed, packed so that it compares quickly. The greatest is the next: a
/// guide's, or else the most urgent, or else the earliest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unexplored(u128);

impl Unexplored {
    fn new(guided: bool, urgency: f64, node: usize, place: usize) -> Unexplored {
        let rank = u64::from(guided) << 63 | urgency.to_bits();
        Unexplored(u128::from(rank) << 64 | u128::from(!((node as u64) << 32 | place as u64)))
    }

    fn is_guided(self) -> bool {
        self.0 >> 127 == 1
    }

    fn urgency(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64).abs()
    }

    /// Its node, and its place among the edges there.
    fn edge(self) -> (usize, usize) {
        ((!self.0 >> 32) as u32 as usize, !self.0 as u32 as usize)
    }
}

impl Growth {
    fn new(scope: Scope) -> Growth {
        let mut growth = Growth::default();
        for (line, side) in &scope.roots {
            let position = line.end();
            let (id, ours) = (PositionId::of(&position), position.turn() == *side);
            let root = growth.arrive(Arrival { position, id, ours, urgency: 1.0 }, true);
            growth.survey.graph.roots.push(root);
        }
        growth.survey.graph.min_games = scope.min_games;
        growth.survey.scope = scope;
        growth
    }

    /// Returns how many nodes it added. The moves of guides have batches of their own.
    fn add_batch(&mut self, surveyor: &Surveyor) -> usize {
        let first = self.survey.graph.nodes.len();
        let size = (first / 16).clamp(16, MAX_BATCH);
        let is_guiding = self.frontier.peek().is_some_and(|next| next.is_guided());
        let chunk_size = if is_guiding { 1 } else { size.div_ceil(CHUNKS_A_BATCH) };
        let keeps_folds = self.survey.graph.node_folds.len() == first
            && (first < MAX_TRIAL_POSITIONS || is_guiding);
        let chunks = iter::from_fn(|| {
            while let added = self.survey.positions.len() - first
                && added < size
                && self.chunk.is_empty()
                && let Some(next) = self.frontier.peek()
                && (next.is_guided() || !is_guiding || added == 0)
            {
                self.follow(chunk_size.min(size - added));
            }
            let start = self.survey.positions.len() - self.chunk.len();
            (!self.chunk.is_empty()).then(|| (start, mem::take(&mut self.chunk)))
        });
        let look_up = |(start, chunk): (usize, Vec<Arrival>)| {
            let mut found = Found { start, ..Found::default() };
            chunk.iter().for_each(|arrival| surveyor.look_up(arrival, keeps_folds, &mut found));
            found
        };
        let mut found: Vec<_> = chunks.par_bridge().map(look_up).collect();
        found.sort_by_key(|found| found.start);
        for Found { graph, onward, .. } in found {
            self.survey.graph.append(graph);
            self.frontier.extend(onward);
        }
        self.survey.positions.len() - first
    }

    /// Plays so many moves before it finds their nodes, so that the cache misses of that overlap.
    fn follow(&mut self, moves: usize) {
        let Survey { positions, graph, .. } = &self.survey;
        let play = |next: Unexplored| {
            let (node, place) = next.edge();
            let position = after(&positions[node], self.survey.play(node, place));
            let (id, ours) = (PositionId::of(&position), !graph.nodes[node].ours);
            (graph.edge(node, place), Arrival { position, id, ours, urgency: next.urgency() })
        };
        let played: Vec<_> = iter::from_fn(|| self.frontier.pop()).take(moves).map(play).collect();
        for (edge, arrival) in played {
            let to = self.arrive(arrival, self.survey.graph.edges[edge].guided);
            self.survey.graph.edges[edge].to = to;
            self.survey.truncated |= to == NOWHERE;
        }
    }

    /// The node of a position. If it is new it joins the chunk, or is [`NOWHERE`] if the survey is
    /// full and can do without it.
    fn arrive(&mut self, arrival: Arrival, is_required: bool) -> u32 {
        let node = self.survey.positions.len();
        let nodes = &mut self.nodes[usize::from(arrival.ours)];
        if node >= self.survey.scope.max_positions && !is_required {
            return nodes.get(&arrival.id).copied().unwrap_or(NOWHERE);
        }
        *nodes.entry(arrival.id).or_insert_with(|| {
            self.survey.positions.push(arrival.position.clone());
            self.chunk.push(arrival);
            if is_required {
                self.survey.required = node + 1;
            }
            node as u32
        })
    }
}

/// What the threads share to look positions up.
struct Surveyor<'a> {
    games: &'a dyn GameCounts,
    scope: &'a Scope,
    /// The moves of the scope's guides.
    guided: FxHashSet<(PositionId, PackedMove)>,
}

impl Surveyor<'_> {
    /// Adds a node, with those of its moves that are worth keeping.
    fn look_up(&self, arrival: &Arrival, keeps_folds: bool, found: &mut Found) {
        let Found { graph, start, onward } = found;
        let &Arrival { ref position, id, ours, urgency } = arrival;
        let Scope { rules, relative, min_games, .. } = self.scope;
        let side = if ours { position.turn() } else { !position.turn() };
        let counts = self.games.counts(position);
        let is_guided = |play: Move| self.guided.contains(&(id, play.into()));
        let (node, first) = (*start + graph.nodes.len(), graph.edges.len());
        let mut keep = |play: Move, games: &Folded| {
            let folds = Samples::new(games, side, *relative);
            let (games, banned) = (folds.of(Folds::ALL), ours && rules.forbids(position, play));
            let guided = is_guided(play);
            graph.edges.push(Edge { games, to: NOWHERE, play: play.into(), banned, guided });
            graph.edge_folds.extend(keeps_folds.then_some(folds));
        };
        for m in &counts.moves {
            if m.games.total().games() >= *min_games || is_guided(m.play) {
                keep(m.play, &m.games);
            }
        }
        if !self.guided.is_empty() {
            for play in position.legal_moves() {
                if is_guided(play) && counts.moves.iter().all(|m| m.play != play) {
                    keep(play, &Folded::default());
                }
            }
        }

        let edges = &graph.edges[first..];
        let pinned = rules.pinned(id).first().filter(|_| ours);
        let pin = pinned.and_then(|&m| edges.iter().position(|edge| edge.play == m.into()));
        let folds = Samples::new(&counts.games, side, *relative);
        let games = folds.of(Folds::ALL);
        for (place, edge) in edges.iter().enumerate().filter(|(_, edge)| !edge.banned) {
            let share = edge.games.games / games.games.max(1.0);
            let weight = match pin {
                Some(pin) if pin == place => 1.0,
                Some(_) => share / 100.0,
                None if ours => share.sqrt(),
                None => share,
            };
            onward.push(Unexplored::new(edge.guided, urgency * weight, node, place));
        }
        graph.nodes.push(Node {
            games,
            variance: sample::variance(&counts.games),
            first_edge: first as u32,
            edge_count: edges.len() as u16,
            pin: pin.map_or(NO_PIN, |pin| pin as u8),
            ours,
        });
        graph.node_folds.extend(keeps_folds.then_some(folds));
    }
}
