//! Puts the graph to the budget solver.
//!
//! The solver sees gains over leaving the book at once. An entry gains the bonus, and its move's
//! lead in the games, less what the engine says that the move loses.

use shakmaty::Move;

use super::{
    Optimiser, Settings,
    node::{Edge, Link, Node, Turn},
    price,
};
use crate::almanac::solver;

/// The score that a centipawn is worth in a level position.
const SCORE_PER_CP: f64 = 0.0009;
/// A book move that lost this much would be no better than the device's own, and earn no bonus.
const WORTHLESS_CP: f64 = 300.0;
/// What an unchecked move is taken to lose, if everybody plays it and if nobody does. Being a
/// little worse than the truth keeps the search from trying every alternative.
const UNCHECKED_CP: (f64, f64) = (8.0, 24.0);

impl Settings {
    /// What `edge` gains as an entry, or nothing if it may not be one.
    pub(super) fn gain(&self, node: &Node, edge: &Edge) -> Option<f64> {
        let loss = match node.evals.loss(edge.play) {
            _ if edge.link == Link::Back => return None,
            Some(loss) if loss > self.threshold.0 => return None,
            Some(loss) => f64::from(loss),
            None => UNCHECKED_CP.1 + (UNCHECKED_CP.0 - UNCHECKED_CP.1) * f64::from(edge.share),
        };
        let loss = node.evals.believed(edge.play, loss, self.effort);
        Some(
            self.bonus * (1.0 - loss / WORTHLESS_CP).max(0.0) + f64::from(edge.lead)
                - loss * SCORE_PER_CP,
        )
    }
}

impl Optimiser<'_> {
    /// Chooses up to `budget` entries, if `checked` only from moves that need no more searches.
    /// Returns what they gain.
    pub(super) fn select(&mut self, budget: usize, checked: bool) -> f64 {
        let graph = &self.graph;
        let mut places = vec![None; graph.nodes.len()];
        graph.order.iter().enumerate().for_each(|(place, &at)| places[at] = Some(place));
        let mut labels = Vec::with_capacity(graph.order.len());
        let mut problem = solver::Graph::default();
        for node in graph.order.iter().map(|&at| &graph.nodes[at]) {
            let (mut edges, mut choices) = (Vec::new(), Vec::new());
            for (index, edge) in node.edges.iter().enumerate() {
                let to = edge.child().and_then(|child| places[child]);
                if node.turn != Turn::Ours {
                    let share = node.credit(edge);
                    edges.extend(to.map(|_| solver::Edge::chance(share, to, 0.0)));
                } else if let Some(gain) = self.settings.gain(node, edge)
                    && (!checked || self.next_search(node, edge.play).is_none())
                {
                    edges.push(solver::Edge::choice(to, 0.0, gain));
                    choices.push(index);
                }
            }
            problem.nodes.push(solver::Node::new(0.0, edges));
            labels.push(choices);
        }
        let weight = 1.0 / graph.roots.len() as f64;
        problem.roots = graph.roots.iter().filter_map(|&at| Some((places[at]?, weight))).collect();
        let potential: Vec<f64> = graph.order.iter().map(|&at| graph.nodes[at].potential).collect();
        let (entries, value) = price::solve(&problem, &potential, budget, &mut self.price);

        self.graph.nodes.iter_mut().for_each(|node| node.chosen = None);
        for &(place, edge) in &entries {
            self.graph.nodes[self.graph.order[place]].chosen = Some(labels[place][edge]);
        }
        self.graph.follow();
        // Around transpositions the solver may leave a few units unspent.
        let mut spare: Vec<(f64, usize, usize)> = Vec::new();
        for (place, &at) in self.graph.order.iter().enumerate() {
            let node = &self.graph.nodes[at];
            let gains = problem.nodes[place].edges.iter().filter_map(|edge| edge.bonus);
            let best = gains.zip(&labels[place]).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((gain, &index)) = best.filter(|_| node.chosen.is_none())
                && gain * node.reach > 0.0
            {
                spare.push((gain * node.reach, at, index));
            }
        }
        spare.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, at, index) in spare.iter().take(budget - entries.len()) {
            self.graph.nodes[at].chosen = Some(index);
        }
        self.graph.follow();
        value
    }

    /// The entries chosen, parents first.
    pub(super) fn chosen(&self) -> Vec<(usize, Move)> {
        let entry = |&at: &usize| {
            let node = &self.graph.nodes[at];
            Some((at, node.edges[node.chosen?].play))
        };
        self.graph.order.iter().filter_map(entry).collect()
    }
}
