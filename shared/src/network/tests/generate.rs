//! Networks with random weights, so that tests need no trained one.

use std::io::Write;

use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};
use prost::Message;

use crate::network::{
    encoding::{INPUT_PLANES, POLICY_PLANES},
    file::{
        ConvBlock, Format, INPUT_CLASSICAL_112_PLANE, LINEAR16, Layer, Net, NetworkFormat,
        POLICY_CONVOLUTION, Residual, SeUnit, Weights,
    },
};

const MAGIC: u32 = 0x1c0;
const NETWORK_SE_WITH_HEADFORMAT: i32 = 4;

/// Maia's design with no value head, at any size.
pub(super) fn net(seed: u64, filters: usize, blocks: usize) -> Net {
    let rng = &mut Rng::with_seed(seed);
    let weights = Weights {
        input: normalised(rng, INPUT_PLANES, filters),
        residual: (0..blocks).map(|_| residual(rng, filters).encode_to_vec()).collect(),
        policy1: normalised(rng, filters, filters),
        policy: ConvBlock {
            weights: weights(rng, filters * 9, POLICY_PLANES),
            biases: layer(rng, POLICY_PLANES, -0.5, 0.5),
            ..ConvBlock::default()
        },
    };
    let network_format = NetworkFormat {
        input: INPUT_CLASSICAL_112_PLANE,
        network: NETWORK_SE_WITH_HEADFORMAT,
        policy: POLICY_CONVOLUTION,
        ..NetworkFormat::default()
    };
    let format = Format { weights_encoding: LINEAR16, network_format };
    Net { magic: MAGIC, format, weights: Some(weights) }
}

/// Stores without compressing, since a compressor's choices may depend on the CPU.
pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory succeeds")
}

fn residual(rng: &mut Rng, filters: usize) -> Residual {
    let hidden = filters.div_ceil(4);
    Residual {
        conv1: normalised(rng, filters, filters),
        conv2: normalised(rng, filters, filters),
        se: Some(SeUnit {
            w1: weights(rng, filters, hidden),
            b1: layer(rng, hidden, -0.5, 0.5),
            w2: weights(rng, hidden, 2 * filters),
            b2: layer(rng, 2 * filters, -0.5, 0.5),
        }),
    }
}

fn normalised(rng: &mut Rng, inputs: usize, outputs: usize) -> ConvBlock {
    ConvBlock {
        weights: weights(rng, inputs * 9, outputs),
        biases: Layer::default(),
        bn_means: layer(rng, outputs, -0.2, 0.2),
        bn_stddivs: layer(rng, outputs, 0.5, 1.5),
        bn_gammas: layer(rng, outputs, 0.5, 1.5),
        bn_betas: layer(rng, outputs, -0.2, 0.2),
    }
}

/// He's initialisation, which keeps the outputs about as large as the inputs.
fn weights(rng: &mut Rng, inputs: usize, outputs: usize) -> Layer {
    let bound = (6.0 / inputs as f32).sqrt();
    layer(rng, inputs * outputs, -bound, bound)
}

fn layer(rng: &mut Rng, count: usize, min_val: f32, max_val: f32) -> Layer {
    let params = (0..count).flat_map(|_| rng.u16(..).to_le_bytes()).collect();
    Layer { min_val, max_val, params, encoding: None }
}
