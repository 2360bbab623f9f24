//! Second moves, so that a person who has beaten the device cannot count on the same game again.

use super::{Engine, Optimiser, graph::Graph, guesses::Ahead, node::Turn};

/// The weights of a position's first and second move. An even split gives a ninth more variety, at
/// half as much again of the cost.
const WEIGHTS: [u32; 2] = [2, 1];
const SHARES: [f32; 2] = [2.0 / 3.0, 1.0 / 3.0];
/// Second moves are added in so many stages, so that the lines after them can get their own.
const STAGES: u32 = 3;
/// The part of the usual exploring that follows each stage.
const EXPLORING: f32 = 0.15;

/// A turn of ours that might get a second move.
struct Fork {
    at: usize,
    edges: [usize; 2],
    /// What it would cost each game that comes there. Each gets the same variety for that.
    cost: f32,
}

impl Optimiser<'_> {
    /// Gives up `part` of what the chosen book gains for the cheapest second moves, which may take
    /// up to that part of `budget`. They are settled, with the entries on the way to them.
    pub(super) fn vary<E: Engine>(
        &mut self,
        budget: usize,
        part: f32,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let bonus =
            |&(at, _): &(usize, _)| self.graph[at].reach * self.graph.bonus(&self.graph[at]);
        let gain = self.gain() + self.chosen().iter().map(bonus).sum::<f32>();
        let (mut allowed, mut seconds) = (0.0, (part * budget as f32).ceil() as usize);
        for _ in 0..STAGES {
            allowed += part * gain / STAGES as f32;
            let forks = loop {
                let forks = self.cheapest_forks(allowed, seconds);
                let mut requests = Vec::new();
                for fork in &forks {
                    self.add_checks(fork.at, fork.edges[1], &mut requests);
                }
                if requests.is_empty() {
                    break forks;
                }
                self.ask(requests, Ahead::default(), engine)?;
            };
            for fork in forks {
                if self.fix_way(&fork, budget) {
                    allowed -= fork.cost * self.graph[fork.at].reach;
                    seconds -= 1;
                }
            }
            let left = budget - self.settled.len();
            self.explore(left, EXPLORING, engine)?;
            self.settle(left, engine)?;
        }
        Ok(())
    }

    /// Up to `most` forks that together cost no more than `allowed`.
    fn cheapest_forks(&self, mut allowed: f32, most: usize) -> Vec<Fork> {
        let concessions = self.graph.concessions();
        let fork = |(at, first)| self.graph.fork(at, first, concessions[at]);
        let mut forks: Vec<Fork> = self.chosen().into_iter().filter_map(fork).collect();
        forks.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        forks.retain(|fork| {
            let cost = fork.cost * self.graph[fork.at].reach;
            let fits = cost <= allowed;
            allowed -= if fits { cost } else { 0.0 };
            fits
        });
        forks.truncate(most);
        forks
    }

    /// Settles a fork and the entries that lead to it, if `budget` has room and they are sound.
    fn fix_way(&mut self, fork: &Fork, budget: usize) -> bool {
        let parent = |&at: &usize| Some(self.graph[at].way?.0 as usize);
        let way = std::iter::successors(parent(&fork.at), parent);
        let mut moves = vec![(fork.at, fork.edges.into_iter().zip(WEIGHTS).collect())];
        moves.extend(way.filter_map(|at| Some((at, vec![(self.graph[at].chosen.get()?, 1)]))));
        let is_sound = |(at, edges): &(usize, Vec<(usize, u32)>)| {
            edges.iter().all(|&(edge, _)| self.graph.is_sound(&self.graph[*at], edge))
        };
        // A fork's first move may have been settled as part of the way to another.
        let known = self.settled.iter().position(|settled| settled.0 == fork.at);
        let fits = self.settled.len() + moves.len() + usize::from(known.is_none()) <= budget;
        if !fits || !moves.iter().all(is_sound) {
            return false;
        }
        known.map(|known| self.settled.remove(known));
        for (at, edges) in moves {
            let node = &mut self.graph[at];
            let moves: Vec<_> =
                edges.iter().map(|&(edge, weight)| (node.edges[edge].play, weight)).collect();
            node.fix(&moves);
            self.settled.extend(moves.into_iter().map(|(play, weight)| (at, play, weight)));
        }
        true
    }
}

impl Graph<'_> {
    /// The best second move. It costs its entry, what it is worse than the first, and the depth
    /// that both lines lose by sharing their games.
    fn fork(&self, at: usize, first: usize, conceded: f32) -> Option<Fork> {
        let node = &self[at];
        let main = self.entry(node, &node.edges[first]);
        if !self.is_sound(node, first) {
            return None;
        }
        let fork = |second: usize| {
            let edge = &node.edges[second];
            let bound = self.params.settings.line_bound.0 as f32;
            let fits = self.is_open(node, edge) && conceded + self.loss(node, edge)? <= bound;
            let other = self.entry(node, edge);
            let thinning = |entries: f32, share: f32| -share * libm::logf(share) * entries;
            let entries =
                1.0 + thinning(main.entries, SHARES[0]) + thinning(other.entries, SHARES[1]);
            let worse = (main.value.mean - other.value.mean).max(0.0);
            let cost = SHARES[1] * worse + self.params.price * entries / node.reach;
            fits.then_some(Fork { at, edges: [first, second], cost })
        };
        let seconds = (0..node.edges.len()).filter(|&second| second != first);
        seconds.filter_map(fork).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// One over the chance that the book repeats a game for someone who plays it again.
    pub(super) fn different_games(&self) -> f64 {
        let mut repeats = vec![1.0; self.nodes.len()];
        for (at, node) in self.reached().rev() {
            let mut other = 0.0;
            for edge in &node.edges {
                let again = if node.turn == Turn::Fixed { edge.taken } else { 1.0 };
                other +=
                    edge.taken * (1.0 - again * edge.child().map_or(1.0, |child| repeats[child]));
            }
            repeats[at] = 1.0 - other;
        }
        self.roots.len() as f64
            / self.roots.iter().map(|&root| f64::from(repeats[root])).sum::<f64>()
    }
}
