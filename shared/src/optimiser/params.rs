//! The numbers by which the graph is valued, besides those of its nodes and edges.

use super::{Settings, averages::Averages};

pub struct Params {
    pub settings: Settings,
    pub has_device: bool,
    pub has_network: bool,
    /// The part of the bonus for a move that no games lead to.
    pub bonus_without_games: f32,
    /// What the replies that are too rare for an edge lose.
    pub rare_loss: f32,
    /// The reach from which a position is expanded.
    pub min_reach: f32,
    /// What the least useful entry gains, as last estimated: the Lagrange multiplier of the budget.
    pub price: f32,
    /// How much the searches that an entry still needs count against it.
    pub check_penalty: f32,
    /// The part of what is unknown that there is still time to settle.
    pub uncertainty_left: f32,
    pub averages: Averages,
}
