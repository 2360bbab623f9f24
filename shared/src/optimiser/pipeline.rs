//! Keeps the workers busy, and still gives the same book on any cluster.
//!
//! Time is counted in ticks, which have nothing to do with the clock. In each tick the optimiser
//! takes the answers that are due, values what they change, drafts a book and asks new questions.
//! An answer is due a fixed number of ticks after its question, more for a longer search, and is
//! not looked at before. So the questions depend on the settings and the answers alone, while the
//! workers always have several ticks' work in hand.

use std::collections::BTreeMap;

use super::{
    averages::Averages,
    draft::Draft,
    engine::{Answers, Engine, Questions},
    expansion::Expander,
    flows, gains,
    graph::Graph,
    node::Turn,
    outlook,
    prices::Prices,
    schedule::{Question, Schedule},
    searches::Request,
    values,
};

/// The first guess at the price is this × min_reach, which is where the default build ends up.
const FIRST_PRICE: f32 = 0.03;
/// The prices are held for so many ticks.
const EPOCH: u32 = 6;
/// While this much is still unknown the graph is growing from nothing. The price then keeps its
/// first guess, and the averages are taken in every tick.
const GROWING: f32 = 0.8;
/// An entry that needs the longest search costs this many more entries.
const AUDIT_PENALTY: f32 = 6.0;
/// After the planned ticks, that grows by this factor in each epoch, so that entries which have
/// passed their audit take the place of those that would hold the build up.
const PENALTY_GROWTH: f32 = 1.5;
const MAX_AUDIT_PENALTY: f32 = 50.0;
/// While the budget is not spent the graph is doubled, up to so many times.
const DOUBLINGS: u32 = 4;

pub struct Pipeline<'a> {
    pub graph: Graph,
    pub expander: Expander<'a>,
    pub draft: Draft,
    prices: Prices,
}

impl<'a> Pipeline<'a> {
    pub fn new(graph: Graph, expander: Expander<'a>) -> Pipeline<'a> {
        let prices = Prices {
            entry: (2.0 * graph.settings.bonus as f32 + FIRST_PRICE) * expander.min_reach,
            variety_worth: 0.0,
            audit_penalty: AUDIT_PENALTY,
            uncertainty_left: 1.0,
            averages: Averages::default(),
        };
        Pipeline { graph, expander, draft: Draft::default(), prices }
    }

    /// Explores with `part` of a whole build's nodes, until it has a draft whose entries have all
    /// passed their audit.
    pub fn run<E: Engine>(
        &mut self,
        budget: usize,
        part: f32,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        let mut schedule = Schedule::new(&self.graph.settings, budget, part);
        // By the tick in which they are due, questions with the engine's work on them.
        let mut in_flight = BTreeMap::<u32, Vec<(Vec<Question>, _)>>::new();
        let mut doublings = 0..DOUBLINGS;
        self.prices.audit_penalty = AUDIT_PENALTY;
        loop {
            for (questions, pending) in in_flight.remove(&schedule.tick).unwrap_or_default() {
                self.take(&questions, engine.wait(pending)?);
            }
            // The longest go first, so that none is left for the end of a tick.
            for (due, questions) in self.tick(&mut schedule, budget).into_iter().rev() {
                let pending = engine.ask(self.put(&questions), schedule.nodes_left() as u64)?;
                in_flight.entry(due).or_default().push((questions, pending));
            }
            let is_settled = in_flight.is_empty() && !self.has_unexpanded();
            if schedule.overtime().is_some() && is_settled && !self.bar_concessions() {
                if self.draft.entries().count() >= budget || doublings.next().is_none() {
                    return Ok(());
                }
                self.look_further();
            }
            schedule.tick += 1;
        }
    }

    /// What the best book with no second moves would gain, by the searches so far.
    pub fn gain_without_variety(mut self, budget: usize) -> f64 {
        let Pipeline { graph, expander, prices, .. } = &mut self;
        (graph.settings.variety, prices.audit_penalty) = (0.0, AUDIT_PENALTY);
        for _ in 0..EPOCH {
            prices.adjust(graph, Some(budget), 0.0);
            graph.revalue_all();
            values::update(graph, prices, expander.min_reach);
            flows::update(graph, expander);
        }
        values::update(graph, prices, expander.min_reach);
        outlook::gain(graph, &Draft::new(graph, budget).visits(graph))
    }

    /// Brings the values and the draft up to date. Gives the new questions by when they are due.
    fn tick(&mut self, schedule: &mut Schedule, budget: usize) -> BTreeMap<u32, Vec<Question>> {
        let Pipeline { graph, expander, prices, .. } = self;
        flows::update(graph, expander);
        values::update(graph, prices, expander.min_reach);
        // The averages are taken while values and flows agree. New prices apply from the next tick.
        let is_growing = schedule.uncertainty_left() > GROWING;
        if is_growing || schedule.tick.is_multiple_of(EPOCH) {
            if schedule.overtime() >= Some(EPOCH) {
                prices.audit_penalty =
                    (prices.audit_penalty * PENALTY_GROWTH).min(MAX_AUDIT_PENALTY);
            } else {
                prices.adjust(graph, (!is_growing).then_some(budget), schedule.uncertainty_left());
            }
            graph.revalue_all();
        }
        self.draft = Draft::new(graph, budget);
        let mut by_due = BTreeMap::<_, Vec<_>>::new();
        for question in schedule.questions(graph, &self.draft, expander.min_reach) {
            by_due.entry(schedule.due(graph, question)).or_default().push(question);
        }
        by_due
    }

    /// Whether the draft has led to positions whose moves are yet to be listed.
    fn has_unexpanded(&self) -> bool {
        let graph = &self.graph;
        let mut after =
            self.draft.entries().filter_map(|(at, edge, _)| graph[at].edges[edge].child());
        after.any(|child| graph[child].turn == Turn::Unexpanded)
    }

    fn put(&self, questions: &[Question]) -> Questions {
        let (graph, mut put) = (&self.graph, Questions::default());
        for &(at, request) in questions {
            match request {
                Request::Prediction if graph[at].is_ours => put.device.push(graph.line(at)),
                Request::Prediction => put.network.push(graph.line(at)),
                _ => put.searches.push(request.search(graph, self.expander.rules, at)),
            }
        }
        put
    }

    fn take(&mut self, questions: &[Question], answers: Answers) {
        let Pipeline { graph, expander, .. } = self;
        let (mut analyses, mut network, mut device) =
            (answers.analyses.iter(), answers.network.iter(), answers.device.iter());
        let missing = "an engine answers every question";
        for &(at, request) in questions {
            if request != Request::Prediction {
                request.record(graph, at, &analyses.next().expect(missing).variations);
            } else if graph[at].is_ours {
                let play = device.next().expect(missing).first().map(|&(play, _)| play);
                if let Some(play) =
                    play.filter(|&m| !expander.rules.forbids(&graph.position(at), m))
                {
                    let edge = graph[at].edge_for(play.into());
                    graph[at].own = graph.link(at, edge).map(|_| edge as u8);
                }
            } else {
                let policy = Some(&network.next().expect(missing)[..]);
                let replies = expander.opponent.forecast(&graph.position(at), policy);
                expander.set_replies(&mut graph[at], &replies);
            }
            let node = &mut graph[at];
            node.is_predicted |= request == Request::Prediction;
            (node.waiting, node.has_news) = (node.waiting - 1, true);
            graph.revalue(at);
        }
    }

    /// Bars the entries that pass the bound on a line by some way other than their likeliest, and
    /// says whether there were any.
    fn bar_concessions(&mut self) -> bool {
        let (graph, mut has_barred) = (&mut self.graph, false);
        let bound = graph.settings.line_bound.0 as f32;
        for visit in self.draft.visits(graph) {
            for (index, _) in graph[visit.at].plan.entries().filter(|_| visit.is_books) {
                let node = &graph[visit.at];
                let loss = gains::loss(graph, node, &node.edges[index]).unwrap_or(0.0);
                if loss > 0.0 && visit.conceded + loss > bound {
                    graph[visit.at].edges[index].is_barred = true;
                    graph.revalue(visit.at);
                    has_barred = true;
                }
            }
        }
        has_barred
    }

    fn look_further(&mut self) {
        self.prices.entry /= 4.0;
        self.prices.audit_penalty = AUDIT_PENALTY;
        self.expander.min_reach /= 2.0;
        self.graph.nodes.iter_mut().for_each(|node| node.has_news = true);
        self.graph.revalue_all();
    }
}
