//! A residual block: two convolutions, whose result is added to their input.

use prost::Message as _;
use shakmaty::Bitboard;

use super::{
    convolution::Convolution,
    file::{Residual, SeUnit, undecodable},
    planes::Planes,
    vectors::Vectors,
};
use crate::message::Message;

pub(super) struct ResidualBlock {
    first: Convolution,
    second: Convolution,
    excitation: Option<SqueezeExcitation>,
    filters: usize,
}

impl ResidualBlock {
    pub fn new(encoded: &[u8], filters: usize) -> Result<Self, Message> {
        let block = Residual::decode(encoded).map_err(undecodable)?;
        Ok(Self {
            first: Convolution::new(&block.conv1, filters, filters)?,
            second: Convolution::new(&block.conv2, filters, filters)?,
            excitation: block.se.map(|unit| SqueezeExcitation::new(&unit, filters)).transpose()?,
            filters,
        })
    }

    /// Takes and leaves the planes as they are before their ReLU.
    pub fn apply(&self, vectors: Vectors, planes: &mut Planes) {
        let hidden = self.first.apply(vectors, planes, Bitboard::FULL);
        let change = self.second.apply(vectors, &hidden, Bitboard::FULL);
        let (gates, shifts) = match &self.excitation {
            Some(excitation) => excitation.apply(&change, self.filters),
            None => (vec![1.0; self.filters], vec![0.0; self.filters]),
        };
        for square in 0..64 {
            let channels = planes.at_mut(square).iter_mut().zip(change.at(square));
            for ((value, change), (gate, shift)) in channels.zip(gates.iter().zip(&shifts)) {
                *value = relu(*value) + (change * gate + shift);
            }
        }
    }
}

/// Scales and shifts each channel by what all the channels hold over the whole board. Its two
/// layers are fully connected, and each is its weights, by output and input, and its biases.
struct SqueezeExcitation {
    squeeze: [Vec<f32>; 2],
    excite: [Vec<f32>; 2],
}

impl SqueezeExcitation {
    fn new(unit: &SeUnit, filters: usize) -> Result<Self, Message> {
        let (hidden, outputs) = (unit.b1.len().max(1), 2 * filters);
        Ok(Self {
            squeeze: [unit.w1.values(hidden * filters)?, unit.b1.values(hidden)?],
            excite: [unit.w2.values(outputs * hidden)?, unit.b2.values(outputs)?],
        })
    }

    /// Each channel's gate, from 0 to 1, and its shift.
    fn apply(&self, planes: &Planes, filters: usize) -> (Vec<f32>, Vec<f32>) {
        let mut means = vec![0.0; filters];
        for square in 0..64 {
            for (mean, value) in means.iter_mut().zip(planes.at(square)) {
                *mean += value / 64.0;
            }
        }
        let hidden: Vec<_> = dense(&self.squeeze, &means).into_iter().map(relu).collect();
        let outputs = dense(&self.excite, &hidden);
        let (gates, shifts) = outputs.split_at(filters);
        (gates.iter().map(|gate| 1.0 / (1.0 + libm::expf(-gate))).collect(), shifts.to_vec())
    }
}

fn dense([weights, biases]: &[Vec<f32>; 2], inputs: &[f32]) -> Vec<f32> {
    let output = |(weights, &bias): (&[f32], &f32)| {
        weights.iter().zip(inputs).fold(bias, |sum, (weight, input)| sum + weight * input)
    };
    weights.chunks_exact(inputs.len()).zip(biases).map(output).collect()
}

/// Not `f32::max`, which leaves the sign of a zero to the CPU.
fn relu(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}
