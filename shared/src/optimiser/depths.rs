//! Tells a shallow search from a usual one.
//!
//! With the same nodes, a search ends shallower where there is more to calculate, and that is where
//! it errs. What is usual depends on the engine, so it is taken from the build's own searches.

use std::collections::BTreeMap;

/// How many searches of each level ended at each depth.
#[derive(Default)]
pub struct Depths(BTreeMap<(u8, u32), usize>);

impl Depths {
    pub fn add(&mut self, level: u8, depth: u32) {
        *self.0.entry((level, depth)).or_default() += 1;
    }

    /// Whether two thirds of the searches of `level` so far went deeper than `depth`.
    pub fn is_shallow(&self, level: u8, depth: u32) -> bool {
        let up_to = |depth| -> usize {
            self.0.range((level, 0)..=(level, depth)).map(|(_, searches)| searches).sum()
        };
        3 * up_to(depth) < up_to(u32::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_is_held_against_those_of_its_own_level() {
        let mut depths = Depths::default();
        for depth in [8, 9, 9, 9, 10, 245] {
            depths.add(0, depth);
            depths.add(1, 8);
        }
        assert_eq!([8, 9, 10].map(|depth| depths.is_shallow(0, depth)), [true, false, false]);
        assert!(!depths.is_shallow(1, 8), "all ended there, as under a depth limit");
    }
}
