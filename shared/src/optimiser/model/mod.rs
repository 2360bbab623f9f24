//! Predicts what people play, from the board alone.
//!
//! A move's score is a sum of weights for its traits (where it goes, what it takes, what it leaves
//! hanging), plus a few products that let the layout of the board favour some moves. It holds no
//! table of positions, and needs no search, which is what makes the opponent's turns free.

mod features;
mod fit;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

pub(super) use features::balance;
use features::{LAYOUTS, TARGETS, TRAIT_VALUES, TRAITS};
pub use fit::{Fit, fit};

const MAGIC: &[u8; 8] = b"TABIYAM\x01";
/// How many numbers sum up a layout.
const THEMES: usize = 6;
const LAYOUT_WEIGHTS: usize = TRAIT_VALUES;
const TARGET_WEIGHTS: usize = LAYOUT_WEIGHTS + LAYOUTS * THEMES;
const WEIGHTS: usize = TARGET_WEIGHTS + TARGETS * THEMES;
/// A stored weight is a signed byte, in these steps.
const STEP: f32 = 1.0 / 24.0;

/// A fitted model. The default was fitted on 90,000 Lichess games of about 1600 Elo.
///
/// ```
/// use tabiya_shared::{notation::uci, optimiser::Model, shakmaty::Chess};
///
/// let (likeliest, _) = Model::default().predict(&Chess::default())[0];
/// assert_eq!(uci(likeliest), "e2e4");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Model {
    weights: Vec<f32>,
}

/// Bytes that are no model.
#[derive(Debug, thiserror::Error)]
#[error("this is not a move model of version 1; make one with `tabiya fit-model`")]
pub struct ModelError;

impl Model {
    /// Each legal move with its probability, likeliest first.
    pub fn predict(&self, position: &Chess) -> Vec<(Move, f64)> {
        let moves = position.legal_moves();
        let themes = self.themes(&features::layout(position));
        let shares = self.shares(&themes, &features::traits(position, &moves));
        let mut predicted: Vec<_> =
            moves.into_iter().zip(shares.into_iter().map(f64::from)).collect();
        predicted.sort_by(|a, b| b.1.total_cmp(&a.1));
        predicted
    }

    fn themes(&self, layout: &[u16]) -> [f32; THEMES] {
        std::array::from_fn(|theme| {
            libm::tanhf(layout.iter().map(|&fact| self.weights[layout_weight(fact, theme)]).sum())
        })
    }

    fn shares(&self, themes: &[f32; THEMES], moves: &[[u16; TRAITS]]) -> Vec<f32> {
        let score = |traits: &[u16; TRAITS]| {
            let own: f32 = traits.iter().map(|&value| self.weights[usize::from(value)]).sum();
            let fit = |theme| themes[theme] * self.weights[target_weight(traits[0], theme)];
            own + (0..THEMES).map(fit).sum::<f32>()
        };
        let mut shares: Vec<f32> = moves.iter().map(score).collect();
        let top = shares.iter().copied().fold(f32::MIN, f32::max);
        // libm gives the same bits on every system, and so the same book.
        shares.iter_mut().for_each(|share| *share = libm::expf(*share - top));
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }
}

fn layout_weight(fact: u16, theme: usize) -> usize {
    LAYOUT_WEIGHTS + usize::from(fact) * THEMES + theme
}

fn target_weight(target: u16, theme: usize) -> usize {
    TARGET_WEIGHTS + usize::from(target) * THEMES + theme
}

impl Default for Model {
    fn default() -> Model {
        Model::try_from(include_bytes!("people.model").to_vec()).expect("the model is well formed")
    }
}

impl TryFrom<Vec<u8>> for Model {
    type Error = ModelError;

    fn try_from(bytes: Vec<u8>) -> Result<Model, ModelError> {
        let steps = bytes.strip_prefix(MAGIC).filter(|rest| rest.len() == WEIGHTS);
        let weight = |&byte: &u8| f32::from(byte.cast_signed()) * STEP;
        Ok(Model { weights: steps.ok_or(ModelError)?.iter().map(weight).collect() })
    }
}

impl From<Model> for Vec<u8> {
    fn from(model: Model) -> Vec<u8> {
        let steps = model.weights.iter().map(|w| ((w / STEP).round() as i8).cast_unsigned());
        MAGIC.iter().copied().chain(steps).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{line::Line, notation::san};

    #[test]
    fn the_built_in_model_recaptures_and_saves_its_pieces() {
        for (line, expected) in [
            ("1. e4 e5", "Nf3"),
            ("1. e4 c5 2. Nf3 d6 3. d4 cxd4", "Nxd4"),
            ("1. a3 h6 2. h3 e5 3. b3 Qg5 4. Nf3 Qxg2", "Bxg2"),
        ] {
            let position = line.parse::<Line>().unwrap().end();
            let predicted = Model::default().predict(&position);
            assert_eq!(san(&position, predicted[0].0), expected);
            assert!((predicted.iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn the_file_reads_back_and_a_damaged_one_is_refused() {
        let bytes = Vec::from(Model::default());
        assert_eq!(bytes, include_bytes!("people.model"));
        assert_eq!((&bytes[..8], bytes.len()), (&b"TABIYAM\x01"[..], 8_114));
        assert!(Model::try_from(bytes[..100].to_vec()).is_err());
    }
}
