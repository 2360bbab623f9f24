//! What one move adds to the expected result, and whether it may be an entry.
//!
//! A move of ours gains the mistake that the device is spared, less what the move loses. The turn
//! after it gains what people lose there, less what they would have lost anyway.

use super::{
    graph::Graph,
    node::{Edge, Node},
    noise::Gaussian,
    worth::{self, DEVICE_LOSS, PEOPLES_LOSS},
};

/// How often the real device is taken to play its stand-in's move. Another depth, or another way
/// into the position, changes its mind; so an entry goes in wherever much hangs on the move.
pub const AGREEMENT: f32 = 0.9;

impl Graph<'_> {
    /// How far `edge` changes the expected result.
    pub(super) fn step(&self, node: &Node, edge: &Edge) -> Gaussian {
        let slope = worth::slope(node.result);
        let (mean, variance) = match edge.child().map(|child| &self[child]) {
            Some(child) if child.score.is_known() => {
                (child.result - node.result, child.believed.variance)
            }
            _ => {
                let loss = node.expected_loss(edge);
                (-node.sign() * slope * loss.mean, loss.variance)
            }
        };
        Gaussian { mean, variance: variance * slope * slope }
    }

    /// What a move of ours adds, whether an entry or the device chooses it.
    pub(super) fn move_gain(&self, node: &Node, edge: &Edge) -> Gaussian {
        let step = self.step(node, edge);
        let spared = DEVICE_LOSS.mean * worth::slope(node.result);
        Gaussian { mean: step.mean + spared + edge.correction, ..step }
    }

    /// What people's mistakes add at a turn of theirs.
    pub(super) fn reply_gain(&self, node: &Node) -> Gaussian {
        let (mut gain, mut rare) = (Gaussian::default(), 1.0);
        for edge in &node.edges {
            let step = self.step(node, edge);
            gain.mean += edge.share * step.mean;
            gain.variance += edge.share * edge.share * step.variance;
            rare -= edge.share;
        }
        gain.mean += (rare * self.params.rare_loss - PEOPLES_LOSS) * worth::slope(node.result);
        gain
    }

    /// What a book move is worth in itself.
    pub(super) fn bonus(&self, node: &Node) -> f32 {
        let least = self.params.bonus_without_games;
        self.params.settings.bonus as f32 * (least + (1.0 - least) * node.support)
    }

    /// The centipawns that a move of ours loses, if any search says.
    pub(super) fn loss(&self, node: &Node, edge: &Edge) -> Option<f32> {
        let searched = edge.searched.as_ref().map(|searched| searched.loss.0 as f32);
        searched.or_else(|| self.loss_by_scores(node, edge))
    }

    /// The same by the scores of the two positions, which take in the searches below them.
    pub(super) fn loss_by_scores(&self, node: &Node, edge: &Edge) -> Option<f32> {
        let after = self[edge.child()?].score;
        (node.score.is_known() && after.is_known())
            .then(|| (node.sign() * (node.score.cp - after.cp)).max(0.0))
    }

    /// Whether `edge` may be an entry, as far as is known.
    pub(super) fn is_open(&self, node: &Node, edge: &Edge) -> bool {
        let left = ((self.params.settings.line_bound.0 as f32) - node.conceded).max(0.0);
        let loss = self.loss(node, edge).unwrap_or(node.least_unscored_loss);
        !edge.is_barred && loss <= left.min(self.params.settings.threshold.0 as f32)
    }

    /// What the book has conceded after `edge`, if it had conceded `before`. People's mistakes pay
    /// it back. The device's own moves are not the book's doing.
    pub(super) fn conceded_after(&self, node: &Node, edge: &Edge, before: f32) -> f32 {
        let is_own = |own: usize| node.edges[own].play == edge.play;
        if !node.is_ours() {
            (before - self.loss_by_scores(node, edge).unwrap_or(0.0)).max(0.0)
        } else if node.chosen.get().is_none() && node.own.get().is_some_and(is_own) {
            before
        } else {
            before + self.loss(node, edge).unwrap_or(0.0)
        }
    }
}
