//! Second moves, so that a person who has beaten the device cannot count on the same game again.
//!
//! A fork costs its entry, what its second move is worse than the first, and the depth that both
//! lines lose by sharing their games. A subtree has entries in proportion to its reach, so
//!
//! ```text
//! V(share) = V(1) + paid × ln(share)
//! ```

use super::node::{Plan, SubtreeValue};

/// A move that may be an entry, with all that follows it.
pub struct Candidate {
    pub edge: u8,
    /// If all the games of its position took it, and its entry were free.
    whole: SubtreeValue,
    /// The price of an entry, for each game of its position.
    price: f32,
    /// The same with this entry's surcharge.
    pub cost: f32,
}

impl Candidate {
    /// From a `subtree` that was valued for `share` of the games.
    pub fn new(
        edge: u8,
        mut subtree: SubtreeValue,
        share: f32,
        price: f32,
        surcharge: f32,
    ) -> Candidate {
        if share < 1.0 {
            subtree.value.mean -= subtree.paid * libm::logf(share);
        }
        Candidate { edge, whole: subtree, price, cost: price * (1.0 + surcharge) }
    }

    /// As the only entry of its position.
    pub fn alone(&self) -> SubtreeValue {
        let mut sum = self.whole;
        sum.value.mean -= self.cost;
        sum.paid += self.price;
        sum
    }
}

/// The chance that two games differ, if one takes a move that has this `share` and this `variety`
/// after it.
pub fn with_share(variety: f32, share: f32) -> f32 {
    1.0 - share * (1.0 - variety)
}

pub fn fork(first: &Candidate, second: &Candidate) -> (Plan, SubtreeValue) {
    let (plan, mut sum) = (Plan::Fork(first.edge, second.edge), SubtreeValue::default());
    for ((_, share), one) in plan.shares().zip([first, second]) {
        let mut line = one.whole;
        line.value.mean += line.paid * libm::logf(share) - one.cost / share;
        line.paid += one.price / share;
        line.variety = with_share(line.variety, share);
        sum.add(line, share);
    }
    (plan, sum)
}
