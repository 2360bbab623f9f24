//! A repertoire as a tree of commented moves, in the order in which it is read.

use std::{cmp::Reverse, collections::BinaryHeap};

use shakmaty::{Chess, Color, Move, Position};

use super::{
    graph::{Edge, Graph},
    marks::{BOOK, DEVICE, NOT_BOOK, ROOT},
};
use crate::{games::openings::Opening, line::Line, position};

/// What a move off the repertoire adds to the length of a way, so that any other way is preferred.
const DETOUR: f64 = 50.0;
/// The games that a reply is credited with if it lies on a given line, and if it does not.
const PRIOR_GAMES: [f64; 2] = [0.5, 0.01];

/// What is known of a position besides the repertoire.
#[derive(Clone, Debug, Default)]
pub struct Background {
    pub opening: Option<Opening>,
    /// How often each move is played there, in games or in proportion to them.
    pub games: Vec<(Move, u64)>,
}

impl Background {
    fn games_of(&self, play: Move) -> u64 {
        self.games.iter().find(|(m, _)| *m == play).map_or(0, |&(_, games)| games)
    }
}

#[derive(Default)]
pub struct Outline {
    pub starts: Vec<Start>,
    /// Each before those that follow it, and main lines before variations.
    pub steps: Vec<Step>,
}

/// A position that chapters begin in, for one side.
pub struct Start {
    pub position: Chess,
    pub color: Color,
}

/// A move, or the place before a start's first move.
pub struct Step {
    pub start: usize,
    pub before: Option<(usize, Move)>,
    pub comment: String,
    /// What its opening is called, without the variation.
    pub family: String,
    pub is_last: bool,
}

/// The commonest way to each node of a graph.
struct Ways<'a> {
    graph: &'a Graph,
    color: Color,
    backgrounds: &'a [Background],
    /// The node and the move before each node. A start that no way leads to has none.
    before: Vec<Option<(usize, Move)>>,
    /// How many marks lie behind each node, by these ways.
    marks: Vec<usize>,
    starts: Vec<usize>,
}

impl<'a> Ways<'a> {
    /// Dijkstra's search, in which a move is the longer the rarer it is.
    fn find(graph: &'a Graph, color: Color, backgrounds: &'a [Background]) -> Ways<'a> {
        let count = graph.nodes.len();
        let (before, marks, starts) = (vec![None; count], vec![0; count], Vec::new());
        let mut ways = Ways { graph, color, backgrounds, before, marks, starts };
        let (mut order, mut is_found) = (Vec::new(), vec![false; count]);
        for &start in &graph.starts {
            ways.starts.extend((!is_found[start]).then_some(start));
            let mut waiting = BinaryHeap::from([Reverse((0, start, None))]);
            while let Some(Reverse((length, node, from))) = waiting.pop() {
                if std::mem::replace(&mut is_found[node], true) {
                    continue;
                }
                let play =
                    |(from, edge): (usize, usize)| (from, graph.nodes[from].edges[edge].play);
                ways.before[node] = from.map(play);
                order.push(node);
                waiting.extend(graph.nodes[node].edges.iter().zip(0..).map(|(edge, place)| {
                    let further = length + (1e6 * ways.rarity(node, edge)) as u64;
                    Reverse((further, edge.to, Some((node, place))))
                }));
            }
        }
        for node in order.into_iter().rev() {
            let own = graph.nodes[node].edges.iter().filter(|edge| edge.is_marked()).count();
            ways.marks[node] += own + usize::from(graph.nodes[node].is_root);
            if let Some((before, _)) = ways.before[node] {
                ways.marks[before] += ways.marks[node];
            }
        }
        ways
    }

    fn is_ours(&self, node: usize) -> bool {
        self.graph.nodes[node].position.turn() == self.color
    }

    /// The negative logarithm of how often `edge` is taken.
    fn rarity(&self, node: usize, edge: &Edge) -> f64 {
        let weights = self.graph.nodes[node].edges.iter().filter_map(|edge| edge.weight);
        match edge.weight {
            Some(weight @ 1..) => {
                libm::log(weights.map(f64::from).sum::<f64>() / f64::from(weight))
            }
            _ if edge.is_device => 0.0,
            _ if self.is_ours(node) => DETOUR,
            _ => {
                let background = &self.backgrounds[node];
                let all: f64 = background.games.iter().map(|&(_, games)| games as f64).sum();
                let games = background.games_of(edge.play) as f64;
                libm::log((all + 1.0) / (games + PRIOR_GAMES[usize::from(edge.is_found)]))
            }
        }
    }

    fn goes_on(&self, node: usize, edge: &Edge) -> bool {
        self.before[edge.to] == Some((node, edge.play))
    }

    /// The moves to write at `node`, the main line first.
    fn moves(&self, node: usize) -> Vec<&'a Edge> {
        let is_wanted = |edge: &&Edge| {
            let may_lead = self.goes_on(node, edge) || !self.is_ours(node);
            edge.is_marked() || may_lead && self.marks[edge.to] > 0
        };
        let mut edges: Vec<_> = self.graph.nodes[node].edges.iter().filter(is_wanted).collect();
        edges.sort_by_key(|edge| {
            let games = self.backgrounds[node].games_of(edge.play);
            Reverse((edge.weight, games, self.goes_on(node, edge), self.marks[edge.to]))
        });
        edges
    }

    fn line_to(&self, mut node: usize) -> Line {
        let mut moves = Vec::new();
        while let Some((before, play)) = self.before[node] {
            moves.push(play);
            node = before;
        }
        moves.reverse();
        Line { start: self.graph.nodes[node].position.clone(), moves }
    }

    /// What the comment says of a move, apart from where it leads.
    fn remarks(&self, node: usize, edge: &Edge) -> Vec<String> {
        let mark = match edge.weight {
            Some(weight) => (weight != 1).then(|| format!("[#{BOOK} {weight}]")),
            None => self.is_ours(node).then(|| format!("[#{NOT_BOOK}]")),
        };
        let device = edge.is_device.then(|| format!("[#{DEVICE}]"));
        [edge.comment.clone()].into_iter().chain(mark).chain(device).collect()
    }

    fn transposition(&self, node: usize) -> String {
        match self.line_to(node) {
            line if line.start != Chess::default() => {
                format!("Transposes to {} {line}", position::fen(&line.start)).trim_end().into()
            }
            line if line.moves.is_empty() => "Transposes to the start".into(),
            line => format!("Transposes to {line}"),
        }
    }
}

/// A step that is yet to be written: its node, the node, step and edge before it, and the last name
/// on the way there.
type Pending<'a> = (usize, Option<(usize, usize, &'a Edge)>, Option<&'a Opening>);

impl Outline {
    /// Adds the repertoire of `color`. `backgrounds` has one for each node.
    pub fn add(&mut self, graph: &Graph, color: Color, backgrounds: &[Background]) {
        let ways = Ways::find(graph, color, backgrounds);
        for &start in &ways.starts {
            self.starts.push(Start { position: graph.nodes[start].position.clone(), color });
            let mut pending: Vec<Pending> = vec![(start, None, None)];
            while let Some(next) = pending.pop() {
                pending.extend(self.write(&ways, next).into_iter().rev());
            }
        }
    }

    /// Adds one step, and gives those that follow it.
    fn write<'a>(&mut self, ways: &Ways<'a>, pending: Pending<'a>) -> Vec<Pending<'a>> {
        let (node, from, named) = pending;
        let goes_on = from.is_none_or(|(before, _, edge)| ways.goes_on(before, edge));
        let opening = ways.backgrounds[node].opening.as_ref().or(named);
        let mut remarks = Vec::new();
        if let Some(Opening { eco, name }) = opening.filter(|_| opening != named) {
            // Square brackets would let a name pass for a mark.
            remarks.push(format!("{eco} {name}.").replace('[', "(").replace(']', ")"));
        }
        if !goes_on && ways.marks[node] > 0 {
            remarks.push(ways.transposition(node) + ".");
        }
        remarks.extend(from.iter().flat_map(|&(before, _, edge)| ways.remarks(before, edge)));
        remarks.extend((goes_on && ways.graph.nodes[node].is_root).then(|| format!("[#{ROOT}]")));
        remarks.retain(|remark| !remark.is_empty());

        let start = &self.starts[self.starts.len() - 1].position;
        // With no name, an opening is known by its moves up to the opponent's first.
        let unnamed_plies = if start.turn() == ways.color { 2 } else { 1 };
        let family = match (opening, from) {
            (Some(opening), _) => opening.name.split([':', ',']).next().unwrap_or_default().into(),
            (None, None) => position::epd(start),
            (None, Some((before, step, edge))) => match ways.line_to(before).then(edge.play) {
                line if line.moves.len() <= unnamed_plies && *start == Chess::default() => {
                    line.to_string()
                }
                _ => self.steps[step].family.clone(),
            },
        };
        let (step, moves) = (self.steps.len(), if goes_on { ways.moves(node) } else { Vec::new() });
        self.steps.push(Step {
            start: self.starts.len() - 1,
            before: from.map(|(_, step, edge)| (step, edge.play)),
            comment: remarks.join(" "),
            family,
            is_last: moves.is_empty(),
        });
        moves.into_iter().map(|edge| (edge.to, Some((node, step, edge)), opening)).collect()
    }

    /// `step`, and those before it back to its start.
    pub fn back_from(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |&step| Some(self.steps[step].before?.0))
    }
}
