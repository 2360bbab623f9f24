//! Learns from the device's games what kinds of position suit it, and which moves.
//!
//! Where a game leaves the graph,
//!
//! ```text
//! points = result(score) + the device's edge with that colour
//!        + Σ effect × trait + Σ the correction of each move of ours on the way
//! ```
//!
//! The effects are found by ridge regression, so a trait or a move needs hundreds of games to earn one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::Color;

use super::{
    graph::Graph,
    suitability::{self, Suitability},
    worth,
};
use crate::{
    line::Line,
    position::{PositionId, after},
};

/// At this many games, half of a surplus is believed. Results vary by about 0.4 a game and
/// effects by about 0.02, and this is the ratio of the squares.
const GAMES_TO_BELIEVE: f64 = 400.0;
const PASSES: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceGame {
    /// Its first moves.
    pub line: Line,
    pub is_white: bool,
    /// The device's points: 1, a half or 0.
    pub points: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningReport {
    /// The games that had a move of the book's side in the graph.
    pub games: usize,
    /// The entries that are new since.
    pub new_entries: usize,
    /// The Elo by which the new book is forecast to beat the old, with the corrected values.
    pub elo: f64,
}

/// Something that may explain a result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    IsWhite(bool),
    Trait(usize),
    /// The node after a move of ours.
    Move(usize),
}

/// A game as far as the graph has it.
pub struct Sample {
    terms: Vec<(Term, f32)>,
    /// Its points, less the forecast.
    surplus: f64,
}

impl Sample {
    /// There is none unless a move of ours in the game has been searched.
    pub fn of(graph: &Graph, game: &DeviceGame) -> Option<Sample> {
        let (side, mut terms, mut last) = (Color::from_white(game.is_white), Vec::new(), None);
        for (position, play) in game.line.steps() {
            let step = graph.find(PositionId::of(&position), side).and_then(|at| {
                let edge = &graph[at].edges[graph[at].edge_of(play.into())?];
                let score = graph.score_after(&graph[at], edge);
                score.is_known().then_some((edge.child().filter(|_| graph[at].is_ours), score.cp))
            });
            match step {
                Some((after_ours, cp)) => {
                    terms.extend(after_ours.map(|at| (Term::Move(at), 1.0)));
                    last = Some((after(&position, play), cp));
                }
                None if terms.is_empty() => {}
                None => break,
            }
        }
        let (position, cp) = last.filter(|_| !terms.is_empty())?;
        terms.push((Term::IsWhite(game.is_white), 1.0));
        terms.extend((0..).map(Term::Trait).zip(suitability::traits(&position, side)));
        Some(Sample { terms, surplus: game.points - f64::from(worth::result(cp)) })
    }
}

/// Fits the effects by coordinate descent, and puts them into the graph. The edge with a colour is
/// not shrunk.
pub fn correct(graph: &mut Graph, samples: &[Sample]) -> Suitability {
    let mut left: Vec<f64> = samples.iter().map(|sample| sample.surplus).collect();
    // For each term, its amount in each game that has it, and its effect.
    let mut terms = BTreeMap::<Term, (Vec<(usize, f64)>, f64)>::new();
    for (game, sample) in samples.iter().enumerate() {
        for &(term, amount) in &sample.terms {
            terms.entry(term).or_default().0.push((game, amount.into()));
        }
    }
    for _ in 0..PASSES {
        for (term, (amounts, effect)) in &mut terms {
            let prior = if matches!(term, Term::IsWhite(_)) { 0.0 } else { GAMES_TO_BELIEVE };
            let explained: f64 = amounts.iter().map(|&(game, amount)| amount * left[game]).sum();
            let squares: f64 = amounts.iter().map(|(_, amount)| amount * amount).sum();
            let change = (explained - prior * *effect) / (squares + prior);
            amounts.iter().for_each(|&(game, amount)| left[game] -= amount * change);
            *effect += change;
        }
    }
    let mut suitability = Suitability::default();
    for (term, (_, effect)) in terms {
        match term {
            Term::IsWhite(_) => {}
            Term::Trait(index) => suitability.0[index] = effect as f32,
            Term::Move(at) => graph[at].correction = effect as f32,
        }
    }
    for at in 0..graph.nodes.len() {
        graph[at].suitability = suitability.of(&graph.position(at), graph[at].side());
    }
    suitability
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimiser::tests::settings;

    #[test]
    fn a_trait_that_wins_games_holds_in_a_line_that_none_of_them_played() {
        // The device scores a fifth of a point more whenever the queens are off.
        let sample = |game: usize| {
            let is_off = (game % 2) as f32;
            let terms = vec![(Term::IsWhite(false), 1.0), (Term::Trait(0), is_off)];
            Sample { terms, surplus: 0.1 + 0.2 * f64::from(is_off) }
        };
        let learnt = |games| {
            let samples: Vec<_> = (0..games).map(sample).collect();
            let traded: Line = "d4 d6 c4 e5 dxe5 dxe5 Qxd8+ Kxd8".parse().unwrap();
            correct(&mut Graph::new(settings()), &samples).of(&traded.end(), Color::Black)
        };
        assert!(learnt(10) < 0.01 && (0.18..0.2).contains(&learnt(40_000)));
    }
}
