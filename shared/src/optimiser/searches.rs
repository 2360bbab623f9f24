//! The search that answers each question about a node, and what its answer says.

use shakmaty::{Chess, Move, Position};

use super::{
    graph::{Graph, MAX_CP},
    node::{Edge, Searched, Turn},
    noise::Score,
};
use crate::{
    analysis::{Effort, Search, Variation, centipawn_loss},
    position::after,
};

/// No search has its nodes doubled more often.
pub const TOP_LEVEL: u8 = 4;
/// The exploring searches of a turn of ours, and of the opponent's: how often the nodes are doubled,
/// and how many moves are scored.
const OUR_RUNGS: [(i8, u32); 3] = [(-1, 3), (1, 6), (3, 10)];
const THEIR_RUNGS: [(i8, u32); 3] = [(-2, 5), (0, 8), (2, 14)];

/// A search of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SearchRequest {
    /// For its best move, with the nodes doubled so many times.
    Best(i8),
    /// For the score of one edge, to set against the best move's at that level.
    Move(i8, usize),
    /// For several moves: our best, or the opponent's likeliest.
    Stage(u8),
}

/// A node, and the search that is wanted of it.
pub type Question = (usize, SearchRequest);

impl Graph<'_> {
    /// The next exploring search of a node, if it has not had them all.
    pub(super) fn next_rung(&self, at: usize) -> Option<SearchRequest> {
        let node = &self[at];
        match node.turn {
            Turn::Unexpanded | Turn::Over => None,
            Turn::Ours if node.edges.is_empty() => None,
            Turn::Fixed if node.longest.is_some() => None,
            Turn::Fixed => Some(SearchRequest::Best(0)),
            Turn::Theirs if node.best.is_none() => Some(SearchRequest::Best(THEIR_RUNGS[0].0)),
            _ => (usize::from(node.stage) < OUR_RUNGS.len())
                .then_some(SearchRequest::Stage(node.stage)),
        }
    }

    /// How often the nodes of a search are doubled, and the most moves that it scores.
    pub(super) fn size(&self, at: usize, request: SearchRequest) -> (i8, u32) {
        match request {
            SearchRequest::Best(level) => (level, 1),
            // One move gets as deep in half the nodes as all moves do.
            SearchRequest::Move(level, _) => (level - 1, 1),
            SearchRequest::Stage(stage) if self[at].is_ours() => OUR_RUNGS[usize::from(stage)],
            SearchRequest::Stage(stage) => THEIR_RUNGS[usize::from(stage)],
        }
    }

    /// The nodes of a search of `level`.
    pub(super) fn nodes_at(&self, level: i8) -> f32 {
        self.params.settings.effort.work() as f32 * libm::exp2f(level.into())
    }

    pub(super) fn cost(&self, at: usize, request: SearchRequest) -> f32 {
        self.nodes_at(self.size(at, request).0)
    }

    /// What a search says of each of its moves, as the nodes of a search for the best move that
    /// says as much. Such a search spends about half of its nodes on the other moves.
    fn nodes_a_move(&self, at: usize, request: SearchRequest, lines: usize) -> f32 {
        let is_open = match request {
            SearchRequest::Best(_) => true,
            SearchRequest::Move(..) => false,
            SearchRequest::Stage(_) => self[at].is_ours(),
        };
        2.0 * self.cost(at, request) / (lines + usize::from(is_open)) as f32
    }

    pub(super) fn search(&self, at: usize, request: SearchRequest) -> Search {
        let (node, (level, most)) = (&self[at], self.size(at, request));
        let position = self.position(at);
        let only = match (request, node.turn) {
            (SearchRequest::Move(_, edge), _) => vec![node.edges[edge].play.into()],
            (SearchRequest::Stage(_), Turn::Theirs) => {
                let mut replies: Vec<&Edge> = node.edges.iter().collect();
                let rank =
                    |edge: &Edge| if node.best == Some(edge.play) { 1.0 } else { edge.share };
                replies.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
                // A reply is worth its nodes from a tenth of an equal share.
                replies.retain(|edge| rank(edge) * most as f32 >= 0.1);
                let likeliest = replies.iter().take(most as usize).map(|edge| edge.play);
                let mut only: Vec<Move> = likeliest.chain(node.best).collect();
                only.sort_by_key(|&play| crate::packed_move::PackedMove::from(play));
                only.dedup();
                only.into_iter().map(Into::into).collect()
            }
            // With the best move banned, the others are measured against the best that is left.
            (_, Turn::Ours) => self.rules.allowed(&position).unwrap_or_default(),
            _ => Vec::new(),
        };
        let choices = if only.is_empty() { position.legal_moves().len() } else { only.len() };
        let scores_all = node.turn == Turn::Theirs && !only.is_empty();
        let lines = if scores_all { choices as u32 } else { most.min(choices as u32) };
        let effort = match self.params.settings.effort {
            Effort::Nodes(nodes) => {
                Effort::Nodes(((nodes as f64 * libm::exp2(level.into())) as u64).max(1))
            }
            Effort::Depth(depth) => {
                let doublings =
                    libm::log2f(self.nodes_a_move(at, request, lines as usize) / self.nodes_at(0));
                Effort::Depth(depth.saturating_add_signed(doublings.round() as i32).max(1))
            }
        };
        Search { position, effort, lines, only }
    }

    pub(super) fn record(&mut self, at: usize, request: SearchRequest, variations: Vec<Variation>) {
        let nodes = self.nodes_a_move(at, request, variations.len());
        let position = self.position(at);
        self.note_score(at);
        let node = &mut self[at];
        let play_of = |line: &Variation| line.moves[0].to_move(&position).expect("lines are legal");
        let [first, last] = [0, variations.len() - 1].map(|index| variations[index].eval);
        let best = match request {
            SearchRequest::Move(..) => node.longest.expect("the best move is searched first").0,
            _ => {
                if node.longest.is_none_or(|longest| longest.1 <= nodes) || !node.is_ours() {
                    (node.longest, node.best) =
                        (Some((first, nodes)), Some(play_of(&variations[0])));
                }
                first
            }
        };
        if let SearchRequest::Stage(stage) = request {
            node.stage = stage + 1;
            if node.is_ours() {
                node.least_unscored_loss = centipawn_loss(first, last).0 as f32;
            }
        }
        for line in variations {
            let edge = self[at].edge_for(play_of(&line));
            self.see(at, edge, &position, &line, nodes);
            let node = &mut self[at];
            let is_ours = node.is_ours();
            let searched = &mut node.edges[edge].searched;
            if is_ours && searched.as_ref().is_none_or(|known| known.nodes <= nodes) {
                let loss = centipawn_loss(best, line.eval);
                *searched = Some(Box::new(Searched { line, loss, nodes }));
            }
        }
        self.back_up_score(at);
        if self[at].turn == Turn::Theirs && !self.params.has_network {
            let node = &self[at];
            let loss = |play| {
                let edge = &node.edges[node.edge_of(play)?];
                self.loss_by_scores(node, edge).or(Some(edge.usual_loss)).map(f64::from)
            };
            let replies = self.opponent.forecast(&position, None, loss);
            self.set_replies(at, &replies);
        }
    }

    /// Notes what `line` says of the position after its first move.
    fn see(&mut self, at: usize, edge: usize, position: &Chess, line: &Variation, nodes: f32) {
        let cp = self[at].sign() * (line.eval.centipawns().0 as f32).clamp(-MAX_CP, MAX_CP);
        let Some(to) = self.link(at, edge) else { return };
        let after = after(position, self[at].edges[edge].play);
        self.note_score(to);
        let (child, score) = (&mut self[to], Score { cp, nodes });
        let seen = child.seen;
        child.seen_disagreement = child.seen_disagreement + seen.against(score);
        child.seen = seen.merged(score);
        if child.longest.is_none() {
            child.best = line.moves.get(1).and_then(|reply| reply.to_move(&after)).or(child.best);
        }
        self.back_up_score(to);
    }

    /// Backs up the scores of the nodes that have any, if one of them has changed.
    pub(super) fn back_up_scores(&mut self) {
        if std::mem::take(&mut self.has_new_scores) {
            let scored = std::mem::take(&mut self.scored);
            scored.iter().rev().for_each(|&(_, at)| self.back_up_score(at as usize));
            self.scored = scored;
        }
    }

    /// Joins what was seen of a node from above with the score of its best move.
    fn back_up_score(&mut self, at: usize) {
        let node = &self[at];
        let edges =
            node.edges.iter().filter(|edge| node.longest.is_some() || node.best == Some(edge.play));
        let scores = edges.filter_map(Edge::child).map(|child| self[child].score);
        let sign = node.sign();
        let better = |a: Score, b: Score| if sign * b.cp > sign * a.cp { b } else { a };
        let below = scores.filter(|score| score.is_known()).reduce(better).unwrap_or_default();
        let node = &mut self[at].known;
        node.score = node.seen.merged(below);
        node.disagreement = node.seen_disagreement + node.seen.against(below);
    }
}
