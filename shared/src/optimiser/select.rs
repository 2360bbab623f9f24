//! Puts the graph to the budget solver, and checks its answer until all of it stands.

use super::{
    Engine, Optimiser,
    gains::AGREEMENT,
    graph::Graph,
    guesses::Ahead,
    node::{Edge, Node, Turn},
    searches::Question,
};
use crate::solver;

/// While the budget is not spent the price and the floor are halved, until so many halvings have
/// added nothing.
const STALLS: u32 = 4;
/// At first, the longest search costs an entry that needs it this many times its price.
pub const FIRST_CHECK_PENALTY: f32 = 2.0;
/// Each round, that grows by this factor, so that the rounds end.
const HASTE: f32 = 1.3;

impl Optimiser<'_> {
    /// Solves and checks in turn until every entry chosen has been checked.
    pub(super) fn settle<E: Engine>(
        &mut self,
        budget: usize,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let (mut most, mut stalls) = (0, 0);
        loop {
            (0..2).for_each(|_| self.revalue(budget, 0.0));
            self.graph.params.price /= libm::exp2f(stalls as f32);
            let has_grown = self.select(budget);
            let chosen = self.chosen();
            if self.graph.bar_concessions(&chosen) {
                continue;
            }
            let mut requests = Vec::new();
            chosen.iter().for_each(|&(at, edge)| self.add_checks(at, edge, &mut requests));
            if !requests.is_empty() {
                let later = self.graph.checking_work(requests.len()) / 3.0;
                self.ask(requests, Ahead { later, entries: budget, stages: &[] }, engine)?;
                self.graph.params.check_penalty *= HASTE;
            } else if chosen.len() >= budget || stalls == STALLS {
                self.graph.params.check_penalty = FIRST_CHECK_PENALTY;
                return Ok(());
            } else {
                let is_stalled = !has_grown || most > 0;
                stalls = if chosen.len() > most { 0 } else { stalls + u32::from(is_stalled) };
                most = most.max(chosen.len());
                self.graph.params.min_reach /= 2.0;
                self.graph.params.check_penalty = FIRST_CHECK_PENALTY;
            }
        }
    }

    /// Adds the searches that an entry needs next: of its move, of the replies to it, which are
    /// also a second opinion, and of the move that it keeps the device from.
    pub(super) fn add_checks(&mut self, at: usize, edge: usize, requests: &mut Vec<Question>) {
        let check = self.graph.next_check(&self.graph[at], edge);
        requests.extend(check.map(|request| (at, request)));
        if self.graph[at].edges[edge].searched.is_none() {
            return;
        }
        for edge in [edge].into_iter().chain(self.graph[at].own.get()) {
            let Some(child) = self.graph.link(at, edge) else { continue };
            self.expand(child);
            let first = self.graph.next_rung(child).filter(|_| self.graph[child].stage == 0);
            requests.extend(first.map(|request| (child, request)));
        }
    }

    /// Chooses up to `budget` entries. Says whether the graph grew along them.
    pub(super) fn select(&mut self, budget: usize) -> bool {
        let graph = &mut self.graph;
        let (nodes, options) = graph.options();
        let mut offered = options.iter();
        let problem = graph.problem(nodes.iter().copied(), |node, place| {
            let options = offered.next().expect("there are options for each node");
            let edge = |&index: &usize| graph.solver_edge(node, index, place(&node.edges[index]));
            // What a turn gains with no entry is the end of an edge that all its games take.
            let gain = solver::Edge::chance(1.0, None, graph.gain_without_entry(node).into());
            solver::Node::new(0.0, options.iter().map(edge).chain([gain]).collect())
        });
        let solution = solver::solve(&problem, budget).expect("the graph is sound and has no pins");
        graph.nodes.iter_mut().for_each(|node| node.chosen = None.into());
        for one in &solution.instructions {
            graph[nodes[one.node]].chosen = Some(options[one.node][one.edge]).into();
        }
        // Around transpositions the solver may leave a few units unspent.
        let mut spare: Vec<(f64, usize, usize)> = Vec::new();
        for (place, &at) in nodes.iter().enumerate() {
            let node = &graph[at];
            if node.chosen.get().is_none() && node.own.get().is_none() {
                let edges = problem.nodes[place].edges.iter().zip(&options[place]);
                let gain = |(edge, &index): (&solver::Edge, &usize)| {
                    let after =
                        edge.to.map_or(0.0, |to| graph.gain_without_entry(&graph[nodes[to]]));
                    Some((solution.reach[place] * (edge.bonus? + f64::from(after)), at, index))
                };
                let best = edges.filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
                spare.extend(best.filter(|best| best.0 > 0.0));
            }
        }
        spare.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, at, index) in spare.iter().take(budget - solution.instructions.len()) {
            graph[at].chosen = Some(index).into();
        }
        self.play_chosen()
    }

    /// Sends the games along the chosen entries. Says whether the graph grew along them.
    pub(super) fn play_chosen(&mut self) -> bool {
        for node in self.graph.nodes.iter_mut().filter(|node| node.turn == Turn::Ours) {
            node.edges.iter_mut().for_each(|edge| edge.taken = 0.0);
            if let Some(chosen) = node.chosen.get() {
                node.edges[chosen].taken = 1.0;
            } else if let Some(own) = node.own.get() {
                node.edges[own].taken = AGREEMENT;
            }
        }
        self.follow()
    }

    /// The nodes and edges of the entries chosen, parents first.
    pub(super) fn chosen(&self) -> Vec<(usize, usize)> {
        self.graph.order().filter_map(|at| Some((at, self.graph[at].chosen.get()?))).collect()
    }
}

impl Graph<'_> {
    /// The nodes that the solver sees, and the edges of each. At a turn of ours those are the best
    /// at the present price, the device's own, and any that need no more searches.
    fn options(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let mut is_offered = vec![false; self.nodes.len()];
        self.roots.iter().for_each(|&root| is_offered[root] = true);
        let (mut nodes, mut options) = (Vec::new(), Vec::new());
        for at in self.order() {
            let node = &self[at];
            if !is_offered[at] || node.max_reach == 0.0 {
                continue;
            }
            let mut edges: Vec<usize> = (0..node.edges.len()).collect();
            if node.turn == Turn::Ours {
                edges.retain(|&index| self.is_open(node, &node.edges[index]));
                let best = self.best_entry(node);
                edges
                    .retain(|&index| Some(index) == best || self.next_check(node, index).is_none());
                edges.extend(node.own.get().filter(|own| !edges.contains(own)));
            } else {
                edges.retain(|&index| {
                    node.edges[index].taken > 0.0 && node.edges[index].to.is_some()
                });
            }
            let children = edges.iter().filter_map(|&index| node.edges[index].child());
            children.for_each(|child| is_offered[child] = self[child].turn != Turn::Unexpanded);
            nodes.push(at);
            options.push(edges);
        }
        (nodes, options)
    }

    fn solver_edge(&self, node: &Node, index: usize, to: Option<usize>) -> solver::Edge {
        let edge = &node.edges[index];
        if node.turn != Turn::Ours {
            return solver::Edge::chance(edge.taken.into(), to, 0.0);
        }
        let surcharge = self.params.price / node.max_reach * self.surcharge(node, edge);
        let gain = self.move_gain(node, edge).mean + self.bonus(node) - surcharge;
        solver::Edge {
            to,
            share: if node.own.get() == Some(index) { AGREEMENT.into() } else { 0.0 },
            end: 0.0,
            bonus: self.is_open(node, edge).then_some(gain.into()),
        }
    }

    fn gain_without_entry(&self, node: &Node) -> f32 {
        let gain = |edge: &Edge| self.move_gain(node, edge).mean;
        match node.turn {
            Turn::Unexpanded | Turn::Over => 0.0,
            Turn::Theirs => self.reply_gain(node).mean,
            Turn::Fixed => {
                node.edges.iter().fold(self.bonus(node), |sum, e| sum + e.taken * gain(e))
            }
            Turn::Ours => node.own.get().map_or(0.0, |own| AGREEMENT * gain(&node.edges[own])),
        }
    }

    /// The most that the book has conceded on any of its ways to each node.
    pub(super) fn concessions(&self) -> Vec<f32> {
        let mut most = vec![0.0_f32; self.nodes.len()];
        for (at, node) in self.reached() {
            for edge in node.edges.iter().filter(|edge| edge.taken > 0.0) {
                if let Some(child) = edge.child() {
                    most[child] = most[child].max(self.conceded_after(node, edge, most[at]));
                }
            }
        }
        most
    }

    /// Bars the entries that pass the bound on a line by some way other than their likeliest, and
    /// says whether there were any.
    fn bar_concessions(&mut self, entries: &[(usize, usize)]) -> bool {
        let most = self.concessions();
        let mut has_barred = false;
        for &(at, edge) in entries {
            let loss = self.loss(&self[at], &self[at].edges[edge]).unwrap_or(0.0);
            if loss > 0.0 && most[at] + loss > self.params.settings.line_bound.0 as f32 {
                self[at].edges[edge].is_barred = true;
                has_barred = true;
            }
        }
        has_barred
    }
}
