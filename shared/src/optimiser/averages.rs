//! What stands in for the positions that have not been expanded.

use super::{
    node::{Node, SubtreeValue},
    noise::Gaussian,
};

/// What positions tend to be worth, by whose turn it is and by potential reach in steps of half a
/// doubling. One that is not expanded is taken to be like those that are.
pub struct Averages([[SubtreeValue; STEPS]; 2]);
const STEPS: usize = 64;

impl Default for Averages {
    fn default() -> Averages {
        Averages([[SubtreeValue::default(); STEPS]; 2])
    }
}

impl Averages {
    pub fn of(&self, is_ours: bool, max_reach: f32) -> SubtreeValue {
        self.0[usize::from(is_ours)][step_of(max_reach)]
    }
}

fn step_of(max_reach: f32) -> usize {
    ((1.0_f32.to_bits() >> 22).saturating_sub(max_reach.to_bits() >> 22) as usize).min(STEPS - 1)
}

/// For each average, the sums of the weights, values, squares, variances and entries.
pub struct Sums([[[f64; 5]; STEPS]; 2]);

impl Default for Sums {
    fn default() -> Sums {
        Sums([[[0.0; 5]; STEPS]; 2])
    }
}

impl Sums {
    pub fn add(&mut self, node: &Node, subtree_value: SubtreeValue, weight: f32) {
        let SubtreeValue { value: Gaussian { mean, variance }, entries } = subtree_value;
        let sums = &mut self.0[usize::from(node.is_ours())][step_of(node.max_reach)];
        let params = [1.0, mean, mean * mean, variance, entries];
        sums.iter_mut().zip(params).for_each(|(sum, term)| *sum += f64::from(weight * term));
    }

    pub fn merge(&mut self, other: &Sums) {
        let pairs = self.0.as_flattened_mut().as_flattened_mut().iter_mut();
        pairs.zip(other.0.as_flattened().as_flattened()).for_each(|(sum, more)| *sum += more);
    }

    /// A step with no positions is like the next rarer one.
    pub fn averages(self, uncertainty_left: f32) -> Averages {
        let mut averages = Averages::default();
        for (averages, sums) in averages.0.iter_mut().zip(self.0) {
            let mut last = SubtreeValue::default();
            for (average, sums) in averages.iter_mut().zip(sums).rev() {
                if sums[0] > 0.0 {
                    let [_, mean, square, variance, entries] =
                        sums.map(|sum| (sum / sums[0]) as f32);
                    let variance = variance + uncertainty_left * (square - mean * mean).max(0.0);
                    last = SubtreeValue { value: Gaussian { mean, variance }, entries };
                }
                *average = last;
            }
        }
        averages
    }
}
