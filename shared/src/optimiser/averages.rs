//! What stands in for the positions that have not been expanded.

use super::{
    gains,
    graph::Graph,
    node::{Edge, Node, SubtreeValue, Turn},
    noise::Gaussian,
};

/// What positions tend to be worth, by whose turn it is and by `max_reach` in steps of half a
/// doubling. One that is not expanded is taken to be like those that are.
pub struct Averages([[SubtreeValue; STEPS]; 2]);
const STEPS: usize = 64;
/// No book adds more to an expected result than this, and the bonus of so many moves.
const MOST: f32 = 0.25;
const LONGEST_LINE: f32 = 20.0;

/// The sums of the weights, values, squares, variances, prices and varieties.
type Sums = [f64; 6];

impl Default for Averages {
    fn default() -> Averages {
        Averages([[SubtreeValue::default(); STEPS]; 2])
    }
}

impl Averages {
    /// Each turn of ours counts by its chance of being in the book, and with it all of its moves.
    /// A step with no positions is like the next rarer one.
    ///
    /// In the second half of a build they fade to nothing, as less and less is still expanded. They
    /// are capped since, where replies are forced, an average takes in itself.
    pub fn new(graph: &Graph, uncertainty_left: f32) -> Averages {
        let mut sums = [[Sums::default(); STEPS]; 2];
        let mut add = |node: &Node, weight: f32| {
            let SubtreeValue { value: Gaussian { mean, variance }, paid, variety } = node.subtree;
            let sums = &mut sums[usize::from(node.is_ours)][step_of(node.flow.max_reach)];
            let terms = [1.0, mean, mean * mean, variance, paid, variety];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(weight * term));
        };
        for node in
            graph.nodes.iter().filter(|node| node.turn == Turn::Ours && node.flow.reach > 0.0)
        {
            let chance = node.flow.reach / node.flow.max_reach;
            add(node, chance);
            let open = node.edges.iter().filter(|edge| gains::is_open(graph, node, edge));
            let after = open.filter_map(Edge::child).map(|child| &graph[child]);
            after.filter(|child| child.turn == Turn::Theirs).for_each(|child| add(child, chance));
        }
        let fade = (2.0 * uncertainty_left.sqrt()).min(1.0);
        let most = MOST + LONGEST_LINE * graph.settings.bonus as f32;
        let mut averages = Averages::default();
        for (averages, sums) in averages.0.iter_mut().zip(sums) {
            let mut last = SubtreeValue::default();
            for (average, sums) in averages.iter_mut().zip(sums).rev() {
                if sums[0] > 0.0 {
                    let [_, mean, square, variance, paid, variety] =
                        sums.map(|sum| (sum / sums[0]) as f32);
                    let variance = variance + uncertainty_left * (square - mean * mean).max(0.0);
                    let value =
                        Gaussian::new(fade * mean.min(most), fade * variance.sqrt().min(most));
                    last = SubtreeValue {
                        value,
                        paid: fade * paid.min(most),
                        variety: fade * variety,
                    };
                }
                *average = last;
            }
        }
        averages
    }

    pub fn of(&self, is_ours: bool, max_reach: f32) -> SubtreeValue {
        self.0[usize::from(is_ours)][step_of(max_reach)]
    }
}

fn step_of(max_reach: f32) -> usize {
    ((1.0_f32.to_bits() >> 22).saturating_sub(max_reach.to_bits() >> 22) as usize).min(STEPS - 1)
}
