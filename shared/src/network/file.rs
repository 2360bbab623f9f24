//! Lc0's weights file: a protobuf message, usually gzipped.
//!
//! The names and numbers are those of Lc0's `net.proto`. Only what the policy needs is declared,
//! so the value head is never decoded.

use std::{borrow::Cow, io::Read};

use flate2::bufread::MultiGzDecoder;
use prost::Message as _;

use crate::{message, message::Message};

const MAX_BLOCKS: usize = 64;

pub(super) const GZIP_START: &[u8] = &[0x1f, 0x8b];

/// Field 1, holding the magic number 0x1c0.
pub(super) const NET_START: &[u8] = &[0x0d, 0xc0, 0x01, 0x00, 0x00];

pub(super) const LINEAR16: i32 = 1;
pub(super) const INPUT_CLASSICAL_112_PLANE: i32 = 1;
pub(super) const NETWORK_CLASSICAL_WITH_HEADFORMAT: i32 = 3;
const NETWORK_ONNX: i32 = 5;
pub(super) const POLICY_CONVOLUTION: i32 = 2;
const POLICY_ATTENTION: i32 = 3;
const DEFAULT_ACTIVATION_RELU: i32 = 0;

#[derive(prost::Message)]
pub(super) struct Net {
    #[prost(fixed32, tag = 1)]
    pub magic: u32,
    #[prost(message, required, tag = 4)]
    pub format: Format,
    #[prost(message, optional, tag = 10)]
    pub weights: Option<Weights>,
}

#[derive(prost::Message)]
pub(super) struct Format {
    #[prost(int32, tag = 1)]
    pub weights_encoding: i32,
    #[prost(message, required, tag = 2)]
    pub network_format: NetworkFormat,
}

#[derive(prost::Message)]
pub(super) struct NetworkFormat {
    #[prost(int32, tag = 1)]
    pub input: i32,
    #[prost(int32, tag = 3)]
    pub network: i32,
    #[prost(int32, tag = 4)]
    pub policy: i32,
    #[prost(int32, tag = 7)]
    pub default_activation: i32,
}

#[derive(prost::Message)]
pub(super) struct Weights {
    #[prost(message, required, tag = 1)]
    pub input: ConvBlock,
    /// Each is a [`Residual`], left encoded until they are counted: an empty one takes two bytes
    /// in the file and hundreds in memory.
    #[prost(bytes = "vec", repeated, tag = 2)]
    pub residual: Vec<Vec<u8>>,
    #[prost(message, required, tag = 11)]
    pub policy1: ConvBlock,
    #[prost(message, required, tag = 3)]
    pub policy: ConvBlock,
}

#[derive(prost::Message)]
pub(super) struct Residual {
    #[prost(message, required, tag = 1)]
    pub conv1: ConvBlock,
    #[prost(message, required, tag = 2)]
    pub conv2: ConvBlock,
    #[prost(message, optional, tag = 3)]
    pub se: Option<SeUnit>,
}

#[derive(prost::Message)]
pub(super) struct ConvBlock {
    /// By output, input, rank and file.
    #[prost(message, required, tag = 1)]
    pub weights: Layer,
    #[prost(message, required, tag = 2)]
    pub biases: Layer,
    #[prost(message, required, tag = 3)]
    pub bn_means: Layer,
    /// Despite the name, these are variances.
    #[prost(message, required, tag = 4)]
    pub bn_stddivs: Layer,
    #[prost(message, required, tag = 5)]
    pub bn_gammas: Layer,
    #[prost(message, required, tag = 6)]
    pub bn_betas: Layer,
}

#[derive(prost::Message)]
pub(super) struct SeUnit {
    #[prost(message, required, tag = 1)]
    pub w1: Layer,
    #[prost(message, required, tag = 2)]
    pub b1: Layer,
    #[prost(message, required, tag = 3)]
    pub w2: Layer,
    #[prost(message, required, tag = 4)]
    pub b2: Layer,
}

/// An array of numbers, each 16 bits that say where it lies between two bounds.
#[derive(prost::Message)]
pub(super) struct Layer {
    #[prost(float, tag = 1)]
    pub min_val: f32,
    #[prost(float, tag = 2)]
    pub max_val: f32,
    #[prost(bytes = "vec", tag = 3)]
    pub params: Vec<u8>,
    #[prost(int32, optional, tag = 4)]
    pub encoding: Option<i32>,
}

impl Layer {
    pub fn len(&self) -> usize {
        self.params.len() / 2
    }

    /// The numbers, of which there must be `count`.
    pub fn values(&self, count: usize) -> Result<Vec<f32>, Message> {
        if self.encoding.is_some_and(|encoding| encoding != LINEAR16) {
            let feature = message!("network-other-encoding");
            return Err(message!("network-unsupported", feature));
        }
        if self.len() != count {
            return Err(damaged(message!("network-layer-size", found = self.len(), count)));
        }
        if !(self.min_val.is_finite() && self.max_val.is_finite()) {
            return Err(damaged(message!("network-not-finite")));
        }
        // In single precision the bounds' rounding would swamp the small weights of the fifty-move
        // clock, whose input can be 100.
        let (low, high) = (f64::from(self.min_val), f64::from(self.max_val));
        let value = |bytes: &[u8; 2]| {
            let share = f64::from(u16::from_le_bytes(*bytes)) / f64::from(u16::MAX);
            (low + share * (high - low)) as f32
        };
        Ok(self.params.as_chunks().0.iter().map(value).collect())
    }

    /// The same for a layer that may be left out, and then stands for `absent` throughout.
    pub fn values_or(&self, absent: f32, count: usize) -> Result<Vec<f32>, Message> {
        if self.params.is_empty() { Ok(vec![absent; count]) } else { self.values(count) }
    }
}

/// The weights in a file, if they are for a design that this module runs.
pub(super) fn read(bytes: &[u8], max_bytes: usize) -> Result<Weights, Message> {
    let bytes = expand(bytes, max_bytes)?;
    if !bytes.starts_with(NET_START) {
        return Err(message!("network-unknown-format"));
    }
    if bytes.len() > max_bytes {
        let limit = message!("network-bytes", most = max_bytes >> 20);
        return Err(message!("network-too-large", limit));
    }
    let net = Net::decode(&*bytes).map_err(undecodable)?;
    if net.format.network_format.network == NETWORK_ONNX {
        return Err(message!("network-unsupported", feature = message!("network-onnx")));
    }
    let weights = net.weights.ok_or_else(|| damaged(message!("network-no-weights")))?;
    if let Some(feature) = unsupported(&net.format) {
        return Err(message!("network-unsupported", feature));
    }
    if weights.residual.len() > MAX_BLOCKS {
        let limit = message!("network-blocks", most = MAX_BLOCKS);
        return Err(message!("network-too-large", limit));
    }
    Ok(weights)
}

/// Stops one byte past the limit.
fn expand(bytes: &[u8], max_bytes: usize) -> Result<Cow<'_, [u8]>, Message> {
    if !bytes.starts_with(GZIP_START) {
        return Ok(bytes.into());
    }
    let mut expanded = Vec::new();
    let mut decoder = MultiGzDecoder::new(bytes).take(max_bytes as u64 + 1);
    decoder.read_to_end(&mut expanded).map_err(undecodable)?;
    Ok(expanded.into())
}

fn unsupported(format: &Format) -> Option<Message> {
    let design = &format.network_format;
    if design.network > NETWORK_ONNX || design.policy == POLICY_ATTENTION {
        Some(message!("network-other-attention"))
    } else if design.network < NETWORK_CLASSICAL_WITH_HEADFORMAT
        || design.policy != POLICY_CONVOLUTION
    {
        Some(message!("network-other-policy-head"))
    } else if design.input != INPUT_CLASSICAL_112_PLANE {
        Some(message!("network-other-input"))
    } else if design.default_activation != DEFAULT_ACTIVATION_RELU {
        Some(message!("network-other-activation"))
    } else if format.weights_encoding != LINEAR16 {
        Some(message!("network-other-encoding"))
    } else {
        None
    }
}

pub(super) fn damaged(cause: Message) -> Message {
    message!("network-damaged", cause)
}

/// Damage in the decoder's own words.
pub(super) fn undecodable(cause: impl ToString) -> Message {
    damaged(Message::Text(cause.to_string()))
}

/// Says in which part of the network the damage lies, if `error` is damage.
pub(super) fn within(error: Message, part: Message) -> Message {
    match error.args().get("cause") {
        Some(cause) => damaged(message!("network-part", part, cause)),
        None => error,
    }
}
