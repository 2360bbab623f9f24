//! The 3×3 convolution, which is nearly all of a network's work.
//!
//! Every convolution follows a ReLU, and in Maia two thirds of its inputs are then zero. Skipping
//! them saves about as many products as Winograd's transform would, without the fourfold weights
//! that would no longer fit in the cache.
//!
//! A vector's lanes are different outputs, never parts of one sum. Each output is thus added up in
//! one order whatever the vectors' width, and no multiplication is fused with its addition.

use bytemuck::Zeroable;
use shakmaty::Bitboard;

use super::{
    file::{ConvBlock, damaged},
    planes::{GROUP, Group, Planes},
    vectors::{Vectors, prefetch},
};
use crate::{message, message::Message};

/// What Lc0 adds to a variance in batch normalisation.
const EPSILON: f32 = 1e-5;

/// For each tap of the kernel: the step from a square to the neighbour that the tap reads, and the
/// squares that have such a neighbour.
const TAPS: [(isize, Bitboard); 9] = {
    let mut taps = [(0, Bitboard::EMPTY); 9];
    let mut tap = 0;
    while tap < 9 {
        let step = (tap as isize / 3 - 1) * 8 + tap as isize % 3 - 1;
        let ranks = [u64::MAX << 8, u64::MAX, u64::MAX >> 8][tap / 3];
        let files = [0xfe, 0xff, 0x7f][tap % 3] * 0x0101_0101_0101_0101;
        taps[tap] = (step, Bitboard(ranks & files));
        tap += 1;
    }
    taps
};

/// The weights from one group of inputs to one group of outputs, at one of the kernel's nine taps.
/// At 16 KiB, a tile stays in the first-level cache while every square uses it.
type Tile = [Group; GROUP];

/// A ReLU followed by a convolution, with its batch normalisation folded in.
pub(super) struct Convolution {
    /// By group of outputs, group of inputs and tap.
    tiles: Vec<Tile>,
    biases: Vec<Group>,
}

impl Convolution {
    pub fn new(block: &ConvBlock, inputs: usize, outputs: usize) -> Result<Self, Message> {
        let kernels = block.weights.values(outputs * inputs * 9)?;
        let (scales, shifts) = normalisation(block, outputs)?;
        let input_groups = inputs.div_ceil(GROUP);
        let mut biases = vec![Group::zeroed(); outputs.div_ceil(GROUP)];
        let mut tiles = vec![Tile::zeroed(); biases.len() * input_groups * 9];
        for (output, kernel) in kernels.chunks(inputs * 9).enumerate() {
            let (group, lane) = (output / GROUP, output % GROUP);
            biases[group].0[lane] = shifts[output];
            for (index, weight) in kernel.iter().enumerate() {
                let (input, tap) = (index / 9, index % 9);
                let tile = &mut tiles[(group * input_groups + input / GROUP) * 9 + tap];
                tile[input % GROUP].0[lane] = weight * scales[output];
            }
        }
        Ok(Self { tiles, biases })
    }

    /// The outputs, which are right only on `squares`.
    pub fn apply(&self, vectors: Vectors, input: &Planes, squares: Bitboard) -> Planes {
        vectors.run(
            #[inline(always)]
            || self.convolve(input, squares),
        )
    }

    #[inline(always)]
    fn convolve(&self, input: &Planes, squares: Bitboard) -> Planes {
        let (input_groups, output_groups) = (input.groups_per_square(), self.biases.len());
        let mut positive = vec![0; input.groups.len()];
        for (index, (bits, group)) in positive.iter_mut().zip(&input.groups).enumerate() {
            prefetch(&self.tiles[0][index % GROUP]);
            *bits = group.positive();
        }
        let mut output = Planes { groups: self.biases.repeat(64) };
        for (index, tile) in self.tiles.iter().enumerate() {
            let (tap, pair) = (index % 9, index / 9);
            let (input_group, output_group) = (pair % input_groups, pair / input_groups);
            let (step, on_board) = TAPS[tap];
            let wanted = (squares & on_board).0;
            let next = self.tiles.get(index + 1).unwrap_or(tile);
            for (square, upcoming) in next.iter().enumerate() {
                // Weights are read in no order that the CPU could foresee.
                prefetch(upcoming);
                if wanted >> square & 1 == 1 {
                    let from = square.wrapping_add_signed(step) * input_groups + input_group;
                    let sums = &mut output.groups[square * output_groups + output_group];
                    accumulate(sums, &input.groups[from], positive[from], tile);
                }
            }
        }
        output
    }
}

/// Adds the inputs that have a bit in `channels`, each times its weights.
#[inline(always)]
fn accumulate(sums: &mut Group, inputs: &Group, mut channels: u64, tile: &Tile) {
    // A copy, which the compiler can keep in registers.
    let mut copy = *sums;
    while channels != 0 {
        let channel = channels.trailing_zeros() as usize;
        channels &= channels - 1;
        let (input, weights) = (inputs.0[channel], &tile[channel]);
        // A `for` loop is several times slower in the barely optimised build that tests use.
        let mut lane = 0;
        while lane < GROUP {
            copy.0[lane] += input * weights.0[lane];
            lane += 1;
        }
    }
    *sums = copy;
}

/// What each output is multiplied by, and what is then added.
fn normalisation(block: &ConvBlock, outputs: usize) -> Result<(Vec<f32>, Vec<f32>), Message> {
    let mut scales = vec![1.0; outputs];
    let mut shifts = block.biases.values_or(0.0, outputs)?;
    if block.bn_means.len() > 0 {
        let (means, variances) =
            (block.bn_means.values(outputs)?, block.bn_stddivs.values(outputs)?);
        let gammas = block.bn_gammas.values_or(1.0, outputs)?;
        let betas = block.bn_betas.values_or(0.0, outputs)?;
        if variances.iter().any(|variance| variance + EPSILON <= 0.0) {
            return Err(damaged(message!("network-negative-variance")));
        }
        for output in 0..outputs {
            scales[output] = gammas[output] / (variances[output] + EPSILON).sqrt();
            shifts[output] = (shifts[output] - means[output]) * scales[output] + betas[output];
        }
    }
    Ok((scales, shifts))
}
