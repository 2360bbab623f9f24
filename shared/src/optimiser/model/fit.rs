//! Fits the model to games, by stochastic gradient descent from a fixed seed.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::{
    LAYOUT_WEIGHTS, Model, STEP, THEMES, WEIGHTS,
    features::{self, TRAITS},
    layout_weight, target_weight,
};
use crate::{games::GameCounts, position::PositionId};

/// A position that fewer than one game in this many reaches is not learnt from.
const RAREST: u64 = 45_000;
const PASSES: usize = 12;
const RATE: f32 = 0.25;
/// The fold that is kept back to judge the fit.
const HELD_OUT: usize = 0;

/// A model, and how well it predicts the fifth of the games that it did not see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// The positions that it learnt from.
    pub positions: usize,
    /// The share of unseen moves that were its first guess.
    pub first_guess: f64,
    /// Its mean surprise at an unseen move, in bits.
    pub bits_per_move: f64,
    /// The same for a guess at random.
    pub bits_at_random: f64,
}

struct Example {
    layout: Vec<u16>,
    moves: Vec<[u16; TRAITS]>,
    /// For each move played: its index, its games to learn from and its games held out.
    played: Vec<(usize, f32, f32)>,
}

/// Fits a model, unless the games are too few to both learn from and judge by.
pub fn fit(games: &dyn GameCounts) -> Option<Fit> {
    let examples = examples(games);
    let mut random = fastrand::Rng::with_seed(1);
    let start = |index| if index < LAYOUT_WEIGHTS { 0.0 } else { (random.f32() - 0.5) * 0.2 };
    let mut learner = Learner {
        model: Model { weights: (0..WEIGHTS).map(start).collect() },
        squares: vec![1.0; WEIGHTS],
    };
    // Common positions come up more often, but by less than their games, or the first few moves
    // would be all that is learnt.
    let mut order = Vec::new();
    for example in &examples {
        let games: f32 = example.played.iter().map(|played| played.1).sum();
        order.extend(std::iter::repeat_n(example, libm::powf(games / 2.0, 0.8).ceil() as usize));
    }
    let stride = order.len().div_ceil(400_000).max(1);
    for _ in 0..PASSES {
        for index in (1..order.len()).rev() {
            order.swap(index, random.u32(..=index as u32) as usize);
        }
        order.iter().step_by(stride).for_each(|example| learner.learn(example));
    }
    let model = Model::try_from(Vec::from(learner.model)).ok()?;
    judge(model, &examples).filter(|_| !order.is_empty())
}

fn examples(games: &dyn GameCounts) -> Vec<Example> {
    let fewest = (games.counts(&Chess::default()).games.total().games() / RAREST).max(2);
    let mut examples = Vec::new();
    let mut seen = FxHashSet::default();
    let mut queue = VecDeque::from([Chess::default()]);
    while let Some(position) = queue.pop_front() {
        let legal = position.legal_moves();
        let mut played = Vec::new();
        for counts in games.counts(&position).moves {
            let Some(index) = legal.iter().position(|&m| m == counts.play) else { continue };
            let (all, held) = (counts.games.total().games(), counts.games.0[HELD_OUT].games());
            played.push((index, (all - held) as f32, held as f32));
            let mut next = position.clone();
            next.play_unchecked(counts.play);
            if all >= fewest && seen.insert(PositionId::of(&next)) {
                queue.push_back(next);
            }
        }
        if !played.is_empty() {
            let moves = features::traits(&position, &legal);
            examples.push(Example { layout: features::layout(&position), moves, played });
        }
    }
    examples
}

/// AdaGrad: each weight's steps shrink with the gradients that it has had.
struct Learner {
    model: Model,
    squares: Vec<f32>,
}

impl Learner {
    fn learn(&mut self, example: &Example) {
        let themes = self.model.themes(&example.layout);
        let mut errors = self.model.shares(&themes, &example.moves);
        let games: f32 = example.played.iter().map(|played| played.1).sum();
        example.played.iter().for_each(|&(index, own, _)| errors[index] -= own / games);
        let mut theme_errors = [0.0; THEMES];
        for (traits, &error) in example.moves.iter().zip(&errors).filter(|(_, e)| e.abs() > 1e-3) {
            traits.iter().for_each(|&value| self.step(value.into(), error));
            for theme in 0..THEMES {
                let weight = target_weight(traits[0], theme);
                theme_errors[theme] += error * self.model.weights[weight];
                self.step(weight, error * themes[theme]);
            }
        }
        for &fact in &example.layout {
            for theme in 0..THEMES {
                let slope = 1.0 - themes[theme] * themes[theme];
                self.step(layout_weight(fact, theme), theme_errors[theme] * slope);
            }
        }
    }

    fn step(&mut self, index: usize, gradient: f32) {
        self.squares[index] += gradient * gradient;
        let weight = &mut self.model.weights[index];
        *weight -= RATE * gradient / self.squares[index].sqrt();
        *weight = weight.clamp(-127.0 * STEP, 127.0 * STEP);
    }
}

fn judge(model: Model, examples: &[Example]) -> Option<Fit> {
    let (mut moves, mut guessed, mut bits, mut random_bits) = (0.0, 0.0, 0.0, 0.0);
    for example in examples {
        let shares = model.shares(&model.themes(&example.layout), &example.moves);
        for &(index, _, held) in &example.played {
            let held = f64::from(held);
            moves += held;
            guessed += if shares.iter().all(|&other| other <= shares[index]) { held } else { 0.0 };
            bits -= held * libm::log2(shares[index].max(f32::MIN_POSITIVE).into());
            random_bits += held * libm::log2(shares.len() as f64);
        }
    }
    (moves > 0.0).then(|| Fit {
        model,
        positions: examples.len(),
        first_guess: guessed / moves,
        bits_per_move: bits / moves,
        bits_at_random: random_bits / moves,
    })
}
