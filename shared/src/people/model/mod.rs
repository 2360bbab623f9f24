//! Predicts what people play, from the board alone.
//!
//! A move's score is a sum of weights for its traits (where it goes, what it takes, what it leaves
//! hanging), plus products that let the layout of the board favour some moves. It holds no table
//! of positions, and needs no search.

mod features;
mod fit;

use features::{Design, TRAITS};
pub use fit::{Fit, fit};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use crate::{message, message::Message};

/// A file begins with this and its version.
const MAGIC: &[u8; 7] = b"TABIYAM";
/// A stored weight is a signed byte, in these steps.
const STEP: f32 = 1.0 / 24.0;

/// A fitted model. The default was fitted on 90,000 Lichess games of about 1600 Elo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Model {
    design: Design,
    /// One for each value of a trait; then one for each theme of each fact of a layout; then one
    /// for each theme of each value of a themed trait.
    weights: Vec<f32>,
}

impl Model {
    /// A model of 8 KB that predicts less well. The default opponent of a match plays by it, so
    /// that no book is judged by the model that it was built with.
    pub fn small() -> Model {
        Model::try_from(include_bytes!("small.model").to_vec()).expect("the model is well formed")
    }

    /// Each legal move with its probability, likeliest first.
    pub fn predict(&self, position: &Chess) -> Vec<(Move, f64)> {
        let moves = position.legal_moves();
        let themes = self.themes(&self.design.layout(position));
        let shares = self.shares(&themes, &self.design.traits(position, &moves));
        let mut predicted: Vec<_> =
            moves.into_iter().zip(shares.into_iter().map(f64::from)).collect();
        predicted.sort_by(|a, b| b.1.total_cmp(&a.1));
        predicted
    }

    fn themes(&self, layout: &[u16]) -> Vec<f32> {
        let mut sums = vec![0.0; self.design.themes];
        for &fact in layout {
            let weights = &self.weights[self.design.row(fact.into())];
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
        }
        sums.into_iter().map(libm::tanhf).collect()
    }

    fn shares(&self, themes: &[f32], moves: &[[u16; TRAITS]]) -> Vec<f32> {
        let design = self.design;
        let fit = |&value: &u16| {
            let weights = &self.weights[design.theme_weights(value)];
            themes.iter().zip(weights).map(|(theme, weight)| theme * weight).sum::<f32>()
        };
        let score = |traits: &[u16; TRAITS]| {
            let own = traits[..design.traits].iter().map(|&value| self.weights[usize::from(value)]);
            own.sum::<f32>() + traits[..design.themed_traits].iter().map(fit).sum::<f32>()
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

impl Default for Model {
    fn default() -> Model {
        Model::try_from(include_bytes!("people.model").to_vec()).expect("the model is well formed")
    }
}

impl TryFrom<Vec<u8>> for Model {
    type Error = Message;

    fn try_from(bytes: Vec<u8>) -> Result<Model, Message> {
        let refusal = || message!("not-a-model");
        let (&version, steps) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first).ok_or_else(refusal)?;
        let fits = |design: &Design| design.version == version && design.weights() == steps.len();
        let design = [Design::SMALL, Design::LARGE].into_iter().find(fits).ok_or_else(refusal)?;
        let weight = |&byte: &u8| f32::from(byte.cast_signed()) * STEP;
        Ok(Model { design, weights: steps.iter().map(weight).collect() })
    }
}

impl From<Model> for Vec<u8> {
    fn from(model: Model) -> Vec<u8> {
        let steps = model.weights.iter().map(|w| ((w / STEP).round() as i8).cast_unsigned());
        MAGIC.iter().copied().chain([model.design.version]).chain(steps).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{line::Line, notation::san};

    #[test]
    fn the_built_in_model_recaptures_and_saves_its_pieces() {
        for (line, expected) in [
            ("", "e4"),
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
        for (model, file, version, size) in [
            (Model::small(), &include_bytes!("small.model")[..], 1, 8_114),
            (Model::default(), include_bytes!("people.model"), 2, 154_268),
        ] {
            let bytes = Vec::from(model);
            assert!(bytes == file && bytes.starts_with(b"TABIYAM"));
            assert_eq!((bytes[7], bytes.len()), (version, size));
            assert!(Model::try_from(bytes[..100].to_vec()).is_err());
        }
    }
}
