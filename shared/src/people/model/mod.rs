//! Predicts what people play, from the board and their rating.
//!
//! ```text
//! themes = tanh(Σ facts of the layout + rating)      hidden = relu(themes · Expand)
//! first  = Σ traits + Σ themed traits · (themes + hidden · Contract)
//! score  = first + head(hidden · Context + Σ embeddings of the traits and of first)
//! ```
//!
//! A move's traits say where it goes, what it takes, what it leaves hanging and so on, and its
//! probability is the softmax of the scores. The smaller [designs](Design) have layers of width 0,
//! which leaves `first`. There is no table of positions, and no search.

mod features;
mod fit;
mod matrix;
mod tactics;

pub use features::Design;
use features::TRAITS;
pub use fit::{Fit, fit};
use matrix::Matrix;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use crate::{games::Filter, message, message::Message, network::softmax};

/// A file begins with this and its version.
const MAGIC: &[u8; 7] = b"TABIYAM";

/// A model of people's moves. The default learnt from Lichess games and from Maia's networks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u8>", into = "Vec<u8>")]
pub struct Model {
    design: Design,
    /// As [`Design::shapes`] lists them.
    matrices: [Matrix; 9],
    /// No part of the file.
    rating: u32,
}

impl Model {
    /// The Lichess rating that a model stands for unless it is told another.
    pub const RATING: u32 = 1600;

    fn new(design: Design, mut weights: impl Iterator<Item = f32>) -> Model {
        let matrix = |(rows, width)| Matrix {
            width,
            weights: weights.by_ref().take(rows * width).collect(),
        };
        Model { design, matrices: design.shapes().map(matrix), rating: Model::RATING }
    }

    /// A model of 8 KB that predicts less well. The default opponent of a match plays by it, so
    /// that no book is judged by the model that it was built with.
    pub fn small() -> Model {
        Model::try_from(include_bytes!("small.model").to_vec()).expect("the model is well formed")
    }

    pub(super) fn is_small(&self) -> bool {
        self.design == Design::SMALL
    }

    /// The same for people of `rating`. Only the built-in model tells ratings apart.
    #[must_use]
    pub fn at_rating(self, rating: u32) -> Model {
        Model { rating, ..self }
    }

    /// The same for the players of the games that `filter` lets through, if it names their ratings.
    #[must_use]
    pub fn for_games(self, filter: &Filter) -> Model {
        // Most bands are 200 points wide, and most players of the lowest are near its top.
        let middles = filter.ratings.iter().map(|&band| u32::from(band).max(800) + 100);
        let mean = middles.sum::<u32>().checked_div(filter.ratings.len() as u32);
        Model { rating: mean.unwrap_or(self.rating), ..self }
    }

    /// How far `rating` is below and above [`RATING`](Self::RATING), in steps of 400. Too few of
    /// the games that the model learnt from lie outside 700 to 2600.
    pub fn rating_inputs(rating: u32) -> [f32; 2] {
        let lead = (rating.clamp(700, 2600) as f32 - Model::RATING as f32) / 400.0;
        [-lead, lead].map(relu)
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
        let [_, facts, _, ratings, ..] = &self.matrices;
        let mut sums = vec![0.0; self.design.themes];
        facts.add(layout.iter().map(|&fact| (fact.into(), 1.0)), &mut sums);
        ratings.add(Model::rating_inputs(self.rating).into_iter().enumerate(), &mut sums);
        sums.into_iter().map(libm::tanhf).collect()
    }

    fn shares(&self, themes: &[f32], moves: &[[u16; TRAITS]]) -> Vec<f32> {
        let [own, _, themed, _, expand, contract, context, embeddings, head] = &self.matrices;
        let hidden = expand.times(themes.iter().copied()).into_iter().map(relu);
        let mut themes = themes.to_vec();
        contract.add(hidden.clone().enumerate(), &mut themes);
        let context = context.times(hidden);
        let score = |traits: &[u16; TRAITS]| {
            let traits = traits[..self.design.traits].iter().map(|&value| usize::from(value));
            let fits = traits.clone().take(self.design.themed_traits);
            let first = traits.clone().map(|value| own.weights[value]).sum::<f32>()
                + fits.map(|value| themed.dot(value, &themes)).sum::<f32>();
            // The last row of the embeddings is that of `first`, and the head's is its output.
            let rows = traits.map(|value| (value, 1.0)).chain([(own.weights.len(), first)]);
            let mut sums = context.clone();
            embeddings.add(rows, &mut sums);
            let outputs: Vec<f32> =
                head.times(sums.into_iter().map(relu)).into_iter().map(relu).collect();
            first + head.dot(head.width, &outputs)
        };
        softmax(moves.iter().map(score))
    }
}

fn relu(value: f32) -> f32 {
    value.max(0.0)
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
        let size = |design: &Design| -> usize {
            design.shapes().iter().map(|(rows, width)| rows * width).sum()
        };
        let fits = |design: &Design| design.version == version && steps.len() == size(design);
        let designs = [Design::SMALL, Design::FITTED, Design::DEEP];
        let design = designs.into_iter().find(fits).ok_or_else(refusal)?;
        Ok(Model::new(
            design,
            steps.iter().map(|&byte| f32::from(byte.cast_signed()) * design.step),
        ))
    }
}

impl From<Model> for Vec<u8> {
    fn from(Model { design, matrices, .. }: Model) -> Vec<u8> {
        let weights = matrices.into_iter().flat_map(|matrix| matrix.weights);
        let steps = weights.map(|weight| ((weight / design.step).round() as i8).cast_unsigned());
        MAGIC.iter().copied().chain([design.version]).chain(steps).collect()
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

    /// A hash of all the bits that `model` predicts along a sharp line.
    fn fingerprint(model: &Model) -> u64 {
        let line =
            "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6 4. Ng5 d5 5. exd5 Nxd5 6. Nxf7 Kxf7 7. Qf3+ Ke6 8. O-O";
        let line: Line = line.parse().unwrap();
        let shares = line.steps().flat_map(|(position, _)| model.predict(&position));
        shares.fold(0, |hash, (play, share)| {
            (hash ^ share.to_bits() ^ play.to() as u64).wrapping_mul(31).rotate_left(7)
        })
    }

    #[test]
    fn each_version_predicts_the_same_bits_in_every_release_and_on_every_cpu() {
        let steps = (0..154_260_u32).map(|at| ((at * 7919 % 31) as u8).wrapping_sub(15));
        let file: Vec<u8> = b"TABIYAM\x02".iter().copied().chain(steps).collect();
        let fitted = Model::try_from(file).unwrap().at_rating(900);
        assert_eq!(fingerprint(&Model::small()), 0xa3c3_0fe3_b5c6_2042);
        assert_eq!(fingerprint(&fitted), 0xbe50_1aed_a22e_2b89);
        assert_eq!(fingerprint(&Model::default()), 0x80f7_7705_bd03_7074);
    }

    #[test]
    fn stronger_people_play_more_sicilians_and_fewer_early_queen_moves() {
        let share = |rating, line: &str, name: &str| {
            let position = line.parse::<Line>().unwrap().end();
            let predicted = Model::default().at_rating(rating).predict(&position);
            predicted.iter().find(|one| san(&position, one.0) == name).unwrap().1
        };
        let ratings = [800, 1300, 1800, 2300];
        assert!(ratings.map(|rating| share(rating, "e4", "c5")).is_sorted());
        assert!(ratings.map(|rating| -share(rating, "e4 e5", "Qh5")).is_sorted());
        assert!(share(2300, "e4", "c5") > 3.0 * share(800, "e4", "c5"));
    }

    #[test]
    fn the_file_reads_back_and_a_damaged_one_is_refused() {
        for (model, file, version, size) in [
            (Model::small(), &include_bytes!("small.model")[..], 1, 8_114),
            (Model::default(), include_bytes!("people.model"), 3, 644_697),
        ] {
            let bytes = Vec::from(model);
            assert!(bytes == file && bytes.starts_with(b"TABIYAM"));
            assert_eq!((bytes[7], bytes.len()), (version, size));
            assert!(Model::try_from(bytes[..100].to_vec()).is_err());
        }
    }
}
