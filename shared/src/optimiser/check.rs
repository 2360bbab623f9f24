//! Spends nodes where they may hide a blunder.

use super::{
    graph::Graph,
    node::{Edge, Node},
    noise,
    searches::{SearchRequest, TOP_LEVEL},
};
use crate::analysis::Eval;

/// A move is a blunder if it loses this many centipawns more than the threshold.
const BLUNDER: f32 = 60.0;
/// A move may pass the threshold unnoticed by excess = BLUNDER / (1 + reach / this).
const COMMON: f32 = 0.02;
/// Checking takes about nodes = this × entries × the nodes of the shortest search.
const SEARCHES_A_CHECK: f32 = 3.0;

impl Graph<'_> {
    /// The nodes that a search needs to make sure that `edge` is not `excess` over the threshold.
    fn nodes_needed(&self, node: &Node, edge: &Edge, excess: f32) -> f32 {
        let best = edge.searched.as_deref().filter(|searched| searched.loss.0 == 0);
        if best.is_some_and(|best| matches!(best.line.eval, Eval::Mate(1..))) {
            return 0.0;
        }
        let losses = self.loss(node, edge).into_iter().chain(self.loss_by_scores(node, edge));
        let margin =
            (self.params.settings.threshold.0 as f32) + excess - losses.fold(0.0, f32::max);
        let below = edge.child().map(|child| self[child].disagreement).unwrap_or_default();
        noise::nodes_to_rule_out(margin, node.believed.mean, node.disagreement + below)
    }

    /// The next search that an entry for the edge `index` needs.
    pub(super) fn next_check(&self, node: &Node, index: usize) -> Option<SearchRequest> {
        let (edge, top) = (&node.edges[index], TOP_LEVEL as i8);
        let level_for =
            |nodes: f32| (0..top).find(|&level| self.nodes_at(level) >= nodes).unwrap_or(top);
        let excess = BLUNDER / (1.0 + node.max_reach / COMMON);
        let needed =
            self.nodes_needed(node, edge, excess).clamp(self.nodes_at(0), self.nodes_at(top));
        match node.longest {
            Some((_, nodes)) if nodes >= needed => {
                let is_searched = edge.searched.as_ref().is_some_and(|one| one.nodes >= nodes);
                (!is_searched).then(|| SearchRequest::Move(level_for(nodes), index))
            }
            _ => Some(SearchRequest::Best(level_for(needed))),
        }
    }

    /// Whether the edge `index` may be an entry with no more searches.
    pub(super) fn is_sound(&self, node: &Node, index: usize) -> bool {
        self.is_open(node, &node.edges[index]) && self.next_check(node, index).is_none()
    }

    /// What an entry costs beyond its flash, as a part of its price: the searches that it still
    /// needs. That keeps entries of little worth out of positions that are too sharp to check.
    pub(super) fn surcharge(&self, node: &Node, edge: &Edge) -> f32 {
        let (least, most) = (self.nodes_at(0), self.nodes_at(TOP_LEVEL as i8));
        let needed = self.nodes_needed(node, edge, BLUNDER).max(least);
        match edge.searched.as_ref().map_or(0.0, |searched| searched.nodes) {
            had if had >= needed => 0.0,
            had if had >= most => needed / most,
            _ => self.params.check_penalty * needed / most,
        }
    }

    /// About the nodes that checking so many entries takes.
    pub(super) fn checking_work(&self, entries: usize) -> f32 {
        SEARCHES_A_CHECK * entries as f32 * self.nodes_at(0)
    }
}
