//! Runs a neural network in Lc0's format, such as Maia, to learn how likely each move is.
//!
//! The result has the same bits on every CPU, so a game against a network can be a job. That rules
//! out BLAS and the inference libraries, whose sums depend on the width of the CPU's vectors.
//!
//! The designs that run are Maia's at any size: Lc0's classical 112 input planes, residual blocks
//! with or without squeeze-and-excitation, and a convolutional policy head.

mod convolution;
mod encoding;
mod file;
mod planes;
mod residual;
#[cfg(test)]
mod tests;
mod vectors;

use shakmaty::{Bitboard, Chess, Move, Position, Square, attacks::king_attacks};

use self::{
    convolution::Convolution,
    encoding::{INPUT_PLANES, POLICY_PLANES},
    file::within,
    planes::Planes,
    residual::ResidualBlock,
    vectors::Vectors,
};
use crate::{message, message::Message};

/// A network's policy: the part of it that says which move will be played.
pub struct Network {
    input: Convolution,
    blocks: Vec<ResidualBlock>,
    policy_hidden: Convolution,
    policy_output: Convolution,
}

impl Network {
    /// The most that a file may hold once it is expanded: 64 MiB, which is enough for 20 blocks
    /// of 256 filters. Maia takes 1.7 MB.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads the contents of a `.pb.gz` or `.pb` file.
    pub fn read(bytes: &[u8]) -> Result<Self, Message> {
        let weights = file::read(bytes, Self::MAX_BYTES)?;
        let filters = (weights.input.weights.len() / (INPUT_PLANES * 9)).max(1);

        let policy_head = |block, outputs| {
            Convolution::new(block, filters, outputs)
                .map_err(|error| within(error, message!("network-policy-head")))
        };
        let block = |(encoded, number): (&Vec<u8>, usize)| {
            let part = message!("network-block", number);
            ResidualBlock::new(encoded, filters).map_err(|error| within(error, part))
        };
        Ok(Self {
            input: Convolution::new(&weights.input, INPUT_PLANES, filters)
                .map_err(|error| within(error, message!("network-input-layer")))?,
            blocks: weights.residual.iter().zip(1..).map(block).collect::<Result<_, _>>()?,
            policy_hidden: policy_head(&weights.policy1, filters)?,
            policy_output: policy_head(&weights.policy, POLICY_PLANES)?,
        })
    }

    /// Tells a weights file from a program by its first five bytes or more. No program is
    /// gzipped, so any gzipped file passes, and is left for [`read`](Self::read) to judge.
    pub fn is_network(start_of_file: &[u8]) -> bool {
        start_of_file.starts_with(file::GZIP_START) || start_of_file.starts_with(file::NET_START)
    }

    /// Every legal move with its probability. `history` is the game's positions, oldest first and
    /// ending with the current one.
    ///
    /// The moves are sorted by origin, destination and promotion. There are none if the game is
    /// over or `history` is empty.
    pub fn policy(&self, history: &[Chess]) -> Vec<(Move, f32)> {
        self.policy_with(Vectors(u32::MAX), history)
    }

    fn policy_with(&self, vectors: Vectors, history: &[Chess]) -> Vec<(Move, f32)> {
        let Some(current) = history.last() else { return Vec::new() };
        let mut moves = current.legal_moves();
        moves.sort_unstable_by_key(|legal| (legal.from(), legal.to(), legal.promotion()));
        let indexes: Vec<(Square, usize)> =
            moves.iter().map(|&legal| encoding::policy_index(current.turn(), legal)).collect();
        let origins = indexes.iter().map(|&(square, _)| square).collect();
        let logits = self.logits(vectors, &encoding::input(current, history), origins);
        let logits = indexes.iter().map(|&(square, plane)| logits.at(square.to_usize())[plane]);
        moves.into_iter().zip(softmax(logits)).collect()
    }

    /// The policy head is worked out only for moves from `origins`.
    fn logits(&self, vectors: Vectors, input: &Planes, origins: Bitboard) -> Planes {
        let mut planes = self.input.apply(vectors, input, Bitboard::FULL);
        for block in &self.blocks {
            block.apply(vectors, &mut planes);
        }
        let near = origins.into_iter().fold(origins, |near, square| near | king_attacks(square));
        let hidden = self.policy_hidden.apply(vectors, &planes, near);
        self.policy_output.apply(vectors, &hidden, origins)
    }
}

/// Gives probabilities even if absurd weights have overflowed, since the bits of a NaN differ
/// between CPUs. libm gives the same bits on every system, and so the same book.
pub(crate) fn softmax(logits: impl Iterator<Item = f32>) -> Vec<f32> {
    let finite = |logit: f32| if logit.is_finite() { logit } else { f32::MIN };
    let mut shares: Vec<f32> = logits.map(finite).collect();
    let highest = shares.iter().copied().fold(f32::MIN, f32::max);
    shares.iter_mut().for_each(|share| *share = libm::expf(*share - highest));
    let total: f32 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}
