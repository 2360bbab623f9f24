//! What people play: a model of their moves, and its blend with the counts of their games.

mod model;
mod opponent;

pub use model::{Design, Fit, Model, fit};
pub use opponent::{MoveDistribution, MoveProbability, OpponentModel};
use shakmaty::Move;

/// Moves with their probabilities.
pub type Policy = Vec<(Move, f64)>;
