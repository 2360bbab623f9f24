//! Fits the model to games, by stochastic gradient descent from a fixed seed.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::{Design, Model};
use crate::{
    games::{GameCounts, HELD_OUT_FOLD},
    position::{PositionId, after},
};

const DESIGN: Design = Design::FITTED;
/// The places of the matrices that this design has.
const OWN: usize = 0;
const FACTS: usize = 1;
const THEMED: usize = 2;
/// A position that fewer than one game in this many reaches is not learnt from, which bounds memory.
const RAREST: u64 = 100_000;
/// Learning ends after so many passes over the positions, or so many steps.
const PASSES: usize = 12;
const STEPS: usize = 5_000_000;
const RATE: f32 = 0.12;

/// A model, and how well it predicts the fifth of the games that it did not see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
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
    position: Chess,
    /// For each move played: its place among the legal ones, its games to learn from and its games
    /// held out.
    played: Box<[(u8, f32, f32)]>,
}

/// Fits a model, unless the games are too few to both learn from and judge by.
pub fn fit(games: &dyn GameCounts) -> Option<Fit> {
    let examples = examples(games);
    let mut random = fastrand::Rng::with_seed(1);
    let (plain, _) = DESIGN.shapes()[OWN];
    let start = |index| if index < plain { 0.0 } else { (random.f32() - 0.5) * 0.1 };
    let mut learner = Learner {
        model: Model::new(DESIGN, (0..).map(start)),
        squares: DESIGN.shapes().map(|(rows, width)| vec![1.0; rows * width]),
        rate: RATE,
    };
    // Common positions come up more often, but by less than their games, or the first few moves
    // would be all that is learnt.
    let mut order = Vec::new();
    for example in &examples {
        let games: f32 = example.played.iter().map(|played| played.1).sum();
        order.extend(std::iter::repeat_n(example, libm::powf(games, 0.8).ceil() as usize));
    }
    let steps = STEPS.min(PASSES * order.len());
    for step in 0..steps {
        // Each pass is a shuffle, made as it goes.
        let place = step % order.len();
        let drawn = random.u32(place as u32..order.len() as u32);
        order.swap(place, drawn as usize);
        learner.rate = RATE * (2.0 - 2.0 * step as f32 / steps as f32).min(1.0);
        learner.learn(order[place]);
    }
    let model = Model::try_from(Vec::from(learner.model)).ok()?;
    judge(model, &examples).filter(|_| steps > 0)
}

fn examples(games: &dyn GameCounts) -> Vec<Example> {
    let fewest = games.counts(&Chess::default()).games.total().games().div_ceil(RAREST);
    let mut examples = Vec::new();
    let mut seen = FxHashSet::default();
    let mut queue = VecDeque::from([Chess::default()]);
    while let Some(position) = queue.pop_front() {
        let legal = position.legal_moves();
        let mut played = Vec::new();
        for counts in games.counts(&position).moves {
            let Some(index) = legal.iter().position(|&m| m == counts.play) else { continue };
            let (all, held) = (counts.games.total().games(), counts.games.0[HELD_OUT_FOLD].games());
            played.push((index as u8, (all - held) as f32, held as f32));
            let next = after(&position, counts.play);
            if all >= fewest && seen.insert(PositionId::of(&next)) {
                queue.push_back(next);
            }
        }
        if !played.is_empty() {
            examples.push(Example { position, played: played.into() });
        }
    }
    examples
}

/// AdaGrad: each weight's steps shrink with the gradients that it has had.
struct Learner {
    model: Model,
    squares: [Vec<f32>; 9],
    rate: f32,
}

impl Learner {
    fn learn(&mut self, Example { position, played }: &Example) {
        let layout = DESIGN.layout(position);
        let moves = DESIGN.traits(position, &position.legal_moves());
        let themes = self.model.themes(&layout);
        let mut errors = self.model.shares(&themes, &moves);
        let games: f32 = played.iter().map(|played| played.1).sum();
        played.iter().for_each(|&(index, own, _)| errors[usize::from(index)] -= own / games);
        let mut theme_errors = [0.0; DESIGN.themes];
        for (traits, &error) in moves.iter().zip(&errors).filter(|(_, e)| e.abs() > 1e-3) {
            for &value in &traits[..DESIGN.traits] {
                self.step(OWN, value, &[1.0], error);
            }
            for &value in &traits[..DESIGN.themed_traits] {
                let weights = self.model.matrices[THEMED].row(value.into());
                theme_errors.iter_mut().zip(weights).for_each(|(sum, w)| *sum += error * w);
                self.step(THEMED, value, &themes, error);
            }
        }
        theme_errors.iter_mut().zip(themes).for_each(|(error, t)| *error *= 1.0 - t * t);
        layout.iter().for_each(|&fact| self.step(FACTS, fact, &theme_errors, 1.0));
    }

    /// Moves a row of weights against their gradients, which are `slopes` times `scale`.
    #[inline]
    fn step(&mut self, matrix: usize, row: u16, slopes: &[f32], scale: f32) {
        let start = usize::from(row) * slopes.len();
        let squares = &mut self.squares[matrix][start..];
        let weights = self.model.matrices[matrix].weights[start..].iter_mut();
        for ((weight, square), slope) in weights.zip(squares).zip(slopes) {
            let gradient = slope * scale;
            *square += gradient * gradient;
            *weight -= self.rate * gradient / square.sqrt();
            *weight = weight.clamp(-127.0 * DESIGN.step, 127.0 * DESIGN.step);
        }
    }
}

fn judge(model: Model, examples: &[Example]) -> Option<Fit> {
    let (mut moves, mut guessed, mut bits, mut random_bits) = (0.0, 0.0, 0.0, 0.0);
    let is_held_out = |example: &&Example| example.played.iter().any(|played| played.2 > 0.0);
    for Example { position, played } in examples.iter().filter(is_held_out) {
        let themes = model.themes(&DESIGN.layout(position));
        let shares = model.shares(&themes, &DESIGN.traits(position, &position.legal_moves()));
        for &(index, _, held) in played {
            let (index, held) = (usize::from(index), f64::from(held));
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
