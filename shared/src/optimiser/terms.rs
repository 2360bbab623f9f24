//! The numbers by which the graph is valued, besides those of its nodes and edges.

use super::{Settings, averages::Averages};
use crate::analysis::Centipawns;

pub struct Params {
    pub settings: Settings,
    pub line_bound: Centipawns,
    pub has_device: bool,
    pub has_network: bool,
    /// The part of the bonus for a move that no games lead to.
    pub blind_trust: f32,
    /// What the replies that are too rare for an edge lose.
    pub rare_loss: f32,
    /// The reach from which a position is expanded.
    pub floor: f32,
    /// What the least useful entry gains, as last estimated.
    pub price: f32,
    /// How much the searches that an entry still needs count against it.
    pub haste: f32,
    /// The part of what is unknown that there is still time to settle.
    pub doubt: f32,
    pub averages: Averages,
}
