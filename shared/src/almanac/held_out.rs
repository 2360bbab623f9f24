//! What instructions gain on games that had no part in choosing them.
//!
//! The gain of a set is the sum, over its instructions, of how often each comes up times how much
//! better its move scores than its position does. Those differences are taken from the held-out
//! fold, so they are unbiased, and they are uncorrelated: a difference within a position leaves
//! that position's total, and so every difference above it, as it was.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{fold::Chosen, graph::Graph};
use crate::games::FOLDS;

/// Standard errors to each end of a 95% interval.
const SPREAD: f64 = 1.96;
/// Each fold's luck has steered the others' choices, so their errors are correlated, and the
/// almanac of all the games may choose otherwise again. A move's variance therefore counts this
/// many times, and up to once more as the folds disagree on it. Synthetic games bear both out.
const CORRELATED: f64 = 1.3;
/// How far a move's true advantage differs between sources of real games, as a standard deviation.
/// The folds cannot show this, since they have the same players.
const BETWEEN_SOURCES: f64 = 0.016;

/// The gain on unseen games for one budget, with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub budget: usize,
    /// The score gained over playing as the games do.
    pub gain: f64,
    pub low: f64,
    pub high: f64,
}

/// In one fold, the move's score less the position's, and its variance `σ² × (1/own − 1/all)`.
fn advantage(graph: &Graph, Chosen(node, place, _): Chosen, fold: usize) -> (f64, f64) {
    let (all, variance) = (graph.node_folds[node].0[fold], graph.nodes[node].variance);
    let own = graph.edge_folds[graph.edge(node, place)].0[fold];
    let Some((score, usual)) = own.score().zip(all.score()) else { return (0.0, variance) };
    (score - usual, variance * (1.0 / own.games - 1.0 / all.games))
}

impl Estimate {
    /// Pools the folds, given for each the instructions that were chosen without it.
    pub(super) fn new(graph: &Graph, budget: usize, chosen: &[&[Chosen]]) -> Estimate {
        let (mut gain, mut variance) = (0.0, 0.0);
        // For each move that any fold chose: the sums of its reach, its square and its variance.
        let mut moves = BTreeMap::<_, [f64; 3]>::new();
        for (fold, instructions) in chosen.iter().enumerate() {
            for &one @ Chosen(node, edge, reach) in *instructions {
                let (mean, noise) = advantage(graph, one, fold);
                let weight = reach / FOLDS as f64;
                gain += weight * mean;
                let sums = moves.entry((node, edge)).or_default();
                let terms = [weight, weight * weight, weight * weight * noise];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        for [reach, square, noise] in moves.into_values().filter(|sums| sums[1] > 0.0) {
            let agreement = reach * reach / (FOLDS as f64 * square);
            variance += noise * (CORRELATED + (1.0 - agreement).max(0.0).sqrt());
            variance += (reach * BETWEEN_SOURCES).powi(2);
        }
        let margin = SPREAD * variance.sqrt();
        Estimate { budget, gain, low: (gain - margin).max(-1.0), high: (gain + margin).min(1.0) }
    }
}
