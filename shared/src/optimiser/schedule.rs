//! Which questions are asked in each tick, and when their answers are due.
//!
//! At the part `u` of the planned ticks,
//!
//! ```text
//! exploring may have taken  EXPLORING × budget × --nodes × (1 − (1 − u)²)
//! audits may have taken     AUDITING  × budget × --nodes × u²
//! ```
//!
//! So the work of a tick stays level, and rare entries are audited only once they are nearly
//! certain. After the last planned tick, each entry is asked for all that it lacks.

use std::collections::BinaryHeap;

use super::{
    audit,
    draft::{Draft, sortable},
    graph::Graph,
    node::{Node, Turn},
    searches::Request,
    settings::Settings,
};

const EXPLORING: f32 = 4.5;
const AUDITING: f32 = 3.5;
/// A search's use grows more slowly than its nodes, so one of four times the nodes needs this many
/// times the reach.
const REACH_FOR_FOUR_TIMES: f32 = 6.0;
/// ticks = this × √budget / (√budget + 6), as the lines of a small book are short.
const MOST_TICKS: f32 = 200.0;
/// A search of `--nodes` is allowed so many ticks. With the work of a tick, that sets how many
/// searches are in flight: about budget / 7.
const TICKS_A_SEARCH: f32 = 3.0;
/// Every answer is allowed so many more, during which the workers have other searches in hand.
const LAG: u32 = 2;

/// A node, and what is to be asked about it.
pub type Question = (usize, Request);

pub struct Schedule {
    pub tick: u32,
    ticks: u32,
    /// The part of a whole build's work that is planned.
    part: f32,
    exploring: Allowance,
    auditing: Allowance,
}

struct Allowance {
    nodes: f32,
    spent: f32,
}

impl Schedule {
    pub fn new(settings: &Settings, budget: usize, part: f32) -> Schedule {
        // A device's own move has to be judged at each way out of the book, too, and a network
        // finds traps in positions that no games have reached.
        let breadth = 1 << (u8::from(settings.has_device) + u8::from(settings.has_network));
        let (nodes, root) = (part * budget as f32 * settings.nodes_at(0), (budget as f32).sqrt());
        Schedule {
            tick: 0,
            ticks: (part * MOST_TICKS * root / (root + 6.0)).ceil().max(1.0) as u32,
            part,
            exploring: Allowance { nodes: EXPLORING * breadth as f32 * nodes, spent: 0.0 },
            auditing: Allowance { nodes: AUDITING * nodes, spent: 0.0 },
        }
    }

    /// How many ticks have passed since the last that was planned.
    pub fn overtime(&self) -> Option<u32> {
        self.tick.checked_sub(self.ticks)
    }

    fn progress(&self) -> f32 {
        ((self.tick + 1) as f32 / self.ticks as f32).min(1.0)
    }

    /// The part of a whole build's exploring that is still to come.
    pub fn uncertainty_left(&self) -> f32 {
        self.part * (1.0 - self.progress()) * (1.0 - self.progress())
    }

    /// About the nodes that are still to be asked for.
    pub fn nodes_left(&self) -> f32 {
        [&self.exploring, &self.auditing].map(|one| (one.nodes - one.spent).max(0.0)).iter().sum()
    }

    /// The tick in which the answer to a question of this tick is taken.
    pub fn due(&self, graph: &Graph, (at, request): Question) -> u32 {
        let searches = cost(graph, (at, request)) / graph.settings.nodes_at(0);
        self.tick + LAG + (TICKS_A_SEARCH * searches) as u32
    }

    /// The questions of this tick. Each counts as waiting from now on.
    pub fn questions(&mut self, graph: &mut Graph, draft: &Draft, min_reach: f32) -> Vec<Question> {
        let (mut questions, u) = (Vec::new(), self.progress());
        let is_closing = self.overtime().is_some();
        let allowed = if is_closing { f32::INFINITY } else { self.auditing.nodes * u * u };
        let mut entries: Vec<_> = draft.entries().collect();
        entries.sort_by_key(|&(at, edge, _)| {
            -sortable(graph[at].flow.reach * graph[at].edges[edge].taken)
        });
        for (at, edge, _) in entries {
            if self.auditing.spent >= allowed {
                break;
            }
            for question in lacking(graph, at, edge) {
                self.auditing.spent += ask(graph, question, &mut questions);
            }
        }
        let allowed = self.exploring.nodes * (1.0 - (1.0 - u) * (1.0 - u));
        let mut ranked = if is_closing { BinaryHeap::new() } else { ranked(graph, min_reach) };
        while let Some((_, question)) = ranked.pop().filter(|_| self.exploring.spent < allowed) {
            self.exploring.spent += ask(graph, question, &mut questions);
        }
        questions
    }
}

fn cost(graph: &Graph, (at, request): Question) -> f32 {
    graph.settings.nodes_at(request.size(&graph[at]).0)
}

fn ask(graph: &mut Graph, question: Question, questions: &mut Vec<Question>) -> f32 {
    graph[question.0].waiting += 1;
    questions.push(question);
    cost(graph, question)
}

/// The next exploring question of each node, by `reach / nodes ^ log₄(REACH_FOR_FOUR_TIMES)`.
fn ranked(graph: &Graph, min_reach: f32) -> BinaryHeap<(i32, Question)> {
    let a_level = REACH_FOR_FOUR_TIMES.sqrt();
    let idle = graph.nodes.iter().enumerate().filter(|(_, node)| node.waiting == 0);
    let rank = |(at, node): (usize, &Node)| {
        let request = Request::next(&graph.settings, node)?;
        let doublings = request.size(node).0 + 2;
        let rank = (0..doublings).fold(node.flow.reach, |rank, _| rank / a_level);
        Some((sortable(rank), (at, request)))
    };
    idle.filter(|(_, node)| node.flow.reach >= min_reach).filter_map(rank).collect()
}

/// What is to be asked next about an entry. The short searches that say whether it gains come
/// first: of the replies to it, and of the move that it keeps the device from. Then comes its audit.
fn lacking(graph: &mut Graph, at: usize, edge: usize) -> Vec<Question> {
    let edges = [edge].into_iter().chain(graph[at].own().filter(|&own| own != edge));
    let mut nodes: Vec<_> = edges.filter_map(|edge| graph.link(at, edge)).collect();
    let needs_device = graph.settings.has_device && !graph[at].is_predicted;
    nodes.extend((needs_device || !graph[at].longest.is_known()).then_some(at));
    let first = |&one: &usize| {
        let request = Request::next(&graph.settings, &graph[one]).filter(|_| graph[one].stage == 0);
        (request.is_some() || graph[one].turn == Turn::Unexpanded).then_some((one, request))
    };
    let firsts: Vec<_> = nodes.iter().filter_map(first).collect();
    let mut questions: Vec<Question> = match firsts.is_empty() {
        true => audit::requests(graph, &graph[at], edge).map(|request| (at, request)).collect(),
        false => firsts.into_iter().filter_map(|(at, request)| Some((at, request?))).collect(),
    };
    questions.retain(|&(at, _)| graph[at].waiting == 0);
    questions
}
