//! The searches of a node: which is next, what it asks, and what its answer says.

use shakmaty::Position;

use super::{
    graph::Graph,
    node::{Edge, Node, Turn},
    noise::Score,
    settings::Settings,
};
use crate::{
    analysis::{Effort, Search, Variation},
    packed_move::PackedMove,
    preferences::Rules,
};

/// The exploring searches of a turn of ours, and of the opponent's: the level, and the MultiPV.
const OUR_STAGES: [(i8, u32); 3] = [(-1, 3), (1, 6), (3, 10)];
const THEIR_STAGES: [(i8, u32); 3] = [(-2, 5), (0, 8), (2, 14)];
/// A network or a device takes about as long over a move as a search of this level.
const PREDICTION_LEVEL: i8 = -2;

/// A question about one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Request {
    /// A search for its best move, at this level.
    Best(i8),
    /// A search for the score of one edge, to set against the best move's at this level.
    Move(i8, u8),
    /// A search for several moves: our best, or the opponent's likeliest.
    Stage(u8),
    /// What the device plays at our turn, or the network at theirs.
    Prediction,
}

impl Request {
    /// The next exploring question about a node, if it has not had them all.
    pub fn next(settings: &Settings, node: &Node) -> Option<Request> {
        let has_predictor = if node.is_ours { settings.has_device } else { settings.has_network };
        match node.turn {
            Turn::Unexpanded | Turn::Over => None,
            Turn::Ours if node.edges.is_empty() => None,
            Turn::Fixed => (!node.longest.is_known()).then_some(Request::Best(0)),
            _ if has_predictor && !node.is_predicted => Some(Request::Prediction),
            Turn::Theirs if node.best == PackedMove::NONE => Some(Request::Best(THEIR_STAGES[0].0)),
            _ => (usize::from(node.stage) < OUR_STAGES.len()).then_some(Request::Stage(node.stage)),
        }
    }

    /// Its level, and the most moves that it scores.
    pub fn size(self, node: &Node) -> (i8, u32) {
        match self {
            Request::Best(level) => (level, 1),
            // One move gets as deep in half the nodes as all moves do.
            Request::Move(level, _) => (level - 1, 1),
            Request::Stage(stage) if node.is_ours => OUR_STAGES[usize::from(stage)],
            Request::Stage(stage) => THEIR_STAGES[usize::from(stage)],
            Request::Prediction => (PREDICTION_LEVEL, 0),
        }
    }

    /// What it says of each of its moves, as the nodes of a search for the best move that says as
    /// much. Such a search spends about half of its nodes on the other moves.
    fn nodes_a_move(self, settings: &Settings, node: &Node, lines: usize) -> f32 {
        let is_open =
            matches!(self, Request::Best(_)) || matches!(self, Request::Stage(_) if node.is_ours);
        2.0 * settings.nodes_at(self.size(node).0) / (lines + usize::from(is_open)) as f32
    }

    pub fn search(self, graph: &Graph, rules: &Rules, at: usize) -> Search {
        let (node, settings, position) = (&graph[at], &graph.settings, graph.position(at));
        let (level, most) = self.size(node);
        let only = match (self, node.turn) {
            (Request::Move(_, edge), _) => vec![node.edges[usize::from(edge)].play],
            (Request::Stage(_), Turn::Theirs) => likeliest_replies(node, most),
            // With the best move banned, the others are measured against the best that is left.
            (_, Turn::Ours) => rules.allowed(&position).unwrap_or_default(),
            _ => Vec::new(),
        };
        let choices = if only.is_empty() { position.legal_moves().len() } else { only.len() };
        let lines = most.min(choices as u32);
        let effort = match settings.effort {
            Effort::Nodes(_) => Effort::Nodes((settings.nodes_at(level) as u64).max(1)),
            Effort::Depth(depth) => {
                let nodes = self.nodes_a_move(settings, node, lines as usize);
                let doublings = libm::log2f(nodes / settings.nodes_at(0)).round();
                Effort::Depth(depth.saturating_add_signed(doublings as i32).max(1))
            }
        };
        Search { position, effort, lines, only }
    }

    /// Takes the answer to its [search](Request::search).
    pub fn record(self, graph: &mut Graph, at: usize, variations: &[Variation]) {
        let nodes = self.nodes_a_move(&graph.settings, &graph[at], variations.len());
        let cp = |line: &Variation| line.eval.centipawns().0 as i16;
        let (node, first) = (&mut graph[at], &variations[0]);
        let score = Score { cp: cp(first).into(), nodes };
        let mut best = cp(first);
        if let Request::Move(_, edge) = self {
            let edge = node.edges[usize::from(edge)];
            let before = Score { cp: edge.cp.into(), nodes: edge.nodes };
            node.own_disagreement = node.own_disagreement + before.against(score);
            best = node.longest.cp as i16;
        } else {
            node.own_disagreement = node.own_disagreement + node.longest.against(score);
            if node.longest.nodes <= nodes || !node.is_ours {
                (node.longest, node.best) = (score, first.moves[0]);
                let as_long = node.edges.iter_mut().filter(|edge| edge.nodes >= nodes);
                as_long.for_each(|edge| edge.loss = (best - edge.cp).max(0));
            }
        }
        if let Request::Stage(stage) = self {
            node.stage = stage + 1;
            if node.is_ours {
                node.least_unscored_loss = (best - cp(&variations[variations.len() - 1])).into();
            }
        }
        for line in variations {
            let index = graph[at].edge_for(line.moves[0]);
            let edge = &mut graph[at].edges[index];
            if edge.nodes <= nodes {
                (edge.cp, edge.nodes, edge.loss) = (cp(line), nodes, (best - cp(line)).max(0));
                edge.reply = line.moves.get(1).copied().unwrap_or_default();
                graph.pass_on_search(at, index);
            }
        }
    }
}

/// The engine's move and people's likeliest, `most` in all. A reply is worth its nodes from a tenth
/// of an equal share.
fn likeliest_replies(node: &Node, most: u32) -> Vec<PackedMove> {
    let is_worth = |edge: &&Edge| edge.play != node.best && edge.taken * most as f32 >= 0.1;
    let mut replies: Vec<&Edge> = node.edges.iter().filter(is_worth).collect();
    replies.sort_by(|a, b| b.taken.total_cmp(&a.taken));
    let replies = replies.iter().map(|edge| edge.play);
    [node.best].into_iter().chain(replies).take(most as usize).collect()
}
