//! The terms of the objective that the whole graph shares. They are held for several ticks, so
//! that in between only what a result changes has to be valued again.
//!
//! ```text
//! objective = gain + variety_worth × P(two games differ) − entry × Σ (1 + surcharge)
//! ```

use super::{averages::Averages, graph::Graph, node::SubtreeValue};

/// Second moves are taken where they cost less than they are worth. They then cost about this part
/// of what a book would be worth more if no two of its games were alike.
const COST_OF_VARIETY: f32 = 0.3;

pub struct Prices {
    /// What the least useful entry gains: the Lagrange multiplier of the budget.
    pub entry: f32,
    /// What it is worth that a game does not repeat an earlier one with the same replies.
    pub variety_worth: f32,
    /// The surcharge of an entry that still needs the longest search.
    pub audit_penalty: f32,
    /// The part of what is unknown that there is still time to settle.
    pub uncertainty_left: f32,
    pub averages: Averages,
}

impl Prices {
    /// Moves the price toward that which spends `budget`, if one is given:
    /// `entry ← entry × ⁴√clamp((spent + 1) / (budget + 1), ¼, 4)`. The averages follow a price only
    /// after some epochs, so larger steps overshoot.
    pub fn adjust(&mut self, graph: &Graph, budget: Option<usize>, uncertainty_left: f32) {
        let mut book = SubtreeValue::default();
        graph.roots.iter().for_each(|&at| book.add(graph[at].subtree, graph[at].beginning));
        let gain = (book.value.mean + book.paid).max(0.0);
        if let Some(budget) = budget {
            let excess = ((book.paid / self.entry + 1.0) / (budget + 1) as f32).clamp(0.25, 4.0);
            self.entry = (self.entry * excess.sqrt().sqrt()).max(1e-15);
        }
        self.variety_worth = graph.settings.variety as f32 * gain / COST_OF_VARIETY;
        self.uncertainty_left = uncertainty_left;
        self.averages = Averages::new(graph, uncertainty_left);
    }
}
