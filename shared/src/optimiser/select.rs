//! Puts the graph to the budget solver, and checks its answer until all of it stands.

use super::{
    Engine, Optimiser,
    gains::AGREEMENT,
    guesses::Ahead,
    node::{Edge, Node, Turn},
    searches::SearchRequest,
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
            if self.bar_concessions() {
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
                stalls = if chosen.len() > most {
                    0
                } else {
                    stalls + u32::from(!has_grown || most > 0)
                };
                (self.graph.params.min_reach, most, self.graph.params.check_penalty) = (
                    self.graph.params.min_reach / 2.0,
                    most.max(chosen.len()),
                    FIRST_CHECK_PENALTY,
                );
            }
        }
    }

    /// Adds the searches that an entry needs next: of its move, of the replies to it, which are
    /// also a second opinion, and of the move that it keeps the device from.
    pub(super) fn add_checks(
        &mut self,
        at: usize,
        edge: usize,
        requests: &mut Vec<(usize, SearchRequest)>,
    ) {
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
        let (nodes, options) = self.options();
        let mut offered = options.iter();
        let problem = self.graph.problem(nodes.iter().copied(), |node, place| {
            let options = offered.next().expect("there are options for each node");
            let edge = |&index: &usize| self.solver_edge(node, index, place(&node.edges[index]));
            // What a turn gains with no entry is the end of an edge that all its games take.
            let gain = solver::Edge::chance(1.0, None, self.gain_without_entry(node).into());
            solver::Node::new(0.0, options.iter().map(edge).chain([gain]).collect())
        });
        let solution = solver::solve(&problem, budget).expect("the graph is sound and has no pins");
        self.graph.nodes.iter_mut().for_each(|node| node.chosen = None.into());
        for one in &solution.instructions {
            self.graph[nodes[one.node]].chosen = Some(options[one.node][one.edge]).into();
        }
        // Around transpositions the solver may leave a few units unspent.
        let mut spare: Vec<(f64, usize, usize)> = Vec::new();
        for (place, &at) in nodes.iter().enumerate() {
            let node = &self.graph[at];
            if node.chosen.get().is_none() && node.own.get().is_none() {
                let edges = problem.nodes[place].edges.iter().zip(&options[place]);
                let gain = |(edge, &index): (&solver::Edge, &usize)| {
                    let after =
                        edge.to.map_or(0.0, |to| self.gain_without_entry(&self.graph[nodes[to]]));
                    Some((solution.reach[place] * (edge.bonus? + f64::from(after)), at, index))
                };
                let best = edges.filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
                spare.extend(best.filter(|best| best.0 > 0.0));
            }
        }
        spare.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, at, index) in spare.iter().take(budget - solution.instructions.len()) {
            self.graph[at].chosen = Some(index).into();
        }
        self.play_chosen()
    }

    /// Sends the games along the chosen entries. Says whether the graph grew along them.
    pub(super) fn play_chosen(&mut self) -> bool {
        for node in self.graph.nodes.iter_mut().filter(|node| node.turn == Turn::Ours) {
            let taken = node
                .chosen
                .get()
                .map(|edge| (edge, 1.0))
                .or(node.own.get().map(|own| (own, AGREEMENT)));
            node.edges.iter_mut().for_each(|edge| edge.taken = 0.0);
            taken.into_iter().for_each(|(edge, share)| node.edges[edge].taken = share);
        }
        self.follow()
    }

    /// The nodes that the solver sees, and the edges of each. At a turn of ours those are the best
    /// at the present price, the device's own, and any that need no more searches.
    fn options(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let mut is_offered = vec![false; self.graph.nodes.len()];
        self.graph.roots.iter().for_each(|&root| is_offered[root] = true);
        let (mut nodes, mut options) = (Vec::new(), Vec::new());
        for at in self.graph.order() {
            let node = &self.graph[at];
            if !is_offered[at] || node.max_reach == 0.0 {
                continue;
            }
            let mut edges: Vec<usize> = (0..node.edges.len()).collect();
            if node.turn == Turn::Ours {
                edges.retain(|&index| self.graph.is_open(node, &node.edges[index]));
                let best = self.graph.best_entry(node);
                edges.retain(|&index| {
                    Some(index) == best || self.graph.next_check(node, index).is_none()
                });
                edges.extend(node.own.get().filter(|own| !edges.contains(own)));
            } else {
                edges.retain(|&index| {
                    node.edges[index].taken > 0.0 && node.edges[index].to.is_some()
                });
            }
            let children = edges.iter().filter_map(|&index| node.edges[index].child());
            children
                .for_each(|child| is_offered[child] = self.graph[child].turn != Turn::Unexpanded);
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
        let surcharge = self.graph.params.price / node.max_reach * self.graph.surcharge(node, edge);
        let gain = self.graph.move_gain(node, edge).mean + self.graph.bonus(node) - surcharge;
        solver::Edge {
            to,
            share: if node.own.get() == Some(index) { AGREEMENT.into() } else { 0.0 },
            end: 0.0,
            bonus: self.graph.is_open(node, edge).then_some(gain.into()),
        }
    }

    fn gain_without_entry(&self, node: &Node) -> f32 {
        let gain = |edge: &Edge| self.graph.move_gain(node, edge).mean;
        match node.turn {
            Turn::Unexpanded | Turn::Over => 0.0,
            Turn::Theirs => self.graph.reply_gain(node).mean,
            Turn::Fixed => {
                node.edges.iter().fold(self.graph.bonus(node), |sum, e| sum + e.taken * gain(e))
            }
            Turn::Ours => node.own.get().map_or(0.0, |own| AGREEMENT * gain(&node.edges[own])),
        }
    }

    /// The nodes and edges of the entries chosen, parents first.
    pub(super) fn chosen(&self) -> Vec<(usize, usize)> {
        self.graph.order().filter_map(|at| Some((at, self.graph[at].chosen.get()?))).collect()
    }

    /// The most that the book has conceded on any of its ways to each node.
    pub(super) fn concessions(&self) -> Vec<f32> {
        let mut most = vec![0.0_f32; self.graph.nodes.len()];
        for at in self.graph.order().filter(|&at| self.graph[at].reach > 0.0) {
            let node = &self.graph[at];
            for edge in node.edges.iter().filter(|edge| edge.taken > 0.0) {
                if let Some(child) = edge.child() {
                    most[child] = most[child].max(self.graph.conceded_after(node, edge, most[at]));
                }
            }
        }
        most
    }

    /// Bars the entries that pass the bound on a line by some way other than their likeliest, and
    /// says whether there were any.
    fn bar_concessions(&mut self) -> bool {
        let (most, mut over) = (self.concessions(), self.chosen());
        over.retain(|&(at, edge)| {
            let loss = self.graph.loss(&self.graph[at], &self.graph[at].edges[edge]).unwrap_or(0.0);
            loss > 0.0 && most[at] + loss > self.graph.params.settings.line_bound.0 as f32
        });
        over.iter().for_each(|&(at, edge)| self.graph[at].edges[edge].is_barred = true);
        !over.is_empty()
    }
}
