//! The layers as a textbook gives them, in double precision and with no short cuts.

use prost::Message;

use crate::network::{
    file::{ConvBlock, Layer, Residual, Weights},
    planes::Planes,
};

type Channels = Vec<[f64; 64]>;

pub fn logits(weights: &Weights, input: &Planes) -> Channels {
    let plane = |channel: usize| std::array::from_fn(|square| f64::from(input.at(square)[channel]));
    let mut planes = relu(convolve(&weights.input, &(0..112).map(plane).collect()));
    for encoded in &weights.residual {
        let block = Residual::decode(&encoded[..]).unwrap();
        let mut change = convolve(&block.conv2, &relu(convolve(&block.conv1, &planes)));
        if let Some(unit) = &block.se {
            let means = change.iter().map(|plane| plane.iter().sum::<f64>() / 64.0).collect();
            let hidden = dense(&unit.w1, &unit.b1, means).iter().map(|x| x.max(0.0)).collect();
            let outputs = dense(&unit.w2, &unit.b2, hidden);
            for (channel, plane) in change.iter_mut().enumerate() {
                let (gate, shift) = (outputs[channel], outputs[planes.len() + channel]);
                *plane = plane.map(|x| x / (1.0 + (-gate).exp()) + shift);
            }
        }
        for (value, change) in planes.as_flattened_mut().iter_mut().zip(change.as_flattened()) {
            *value = (*value + change).max(0.0);
        }
    }
    convolve(&weights.policy, &relu(convolve(&weights.policy1, &planes)))
}

fn convolve(block: &ConvBlock, input: &Channels) -> Channels {
    let [weights, biases, means, variances, gammas, betas] = [
        &block.weights,
        &block.biases,
        &block.bn_means,
        &block.bn_stddivs,
        &block.bn_gammas,
        &block.bn_betas,
    ]
    .map(numbers);
    let output = |(channel, kernel): (usize, &[f64])| {
        std::array::from_fn(|square| {
            let mut sum = biases.get(channel).copied().unwrap_or(0.0);
            for (index, weight) in kernel.iter().enumerate() {
                let (rank, file) = (square / 8 + index % 9 / 3, square % 8 + index % 3);
                if (1..9).contains(&rank) && (1..9).contains(&file) {
                    sum += weight * input[index / 9][(rank - 1) * 8 + file - 1];
                }
            }
            means.get(channel).map_or(sum, |mean| {
                (sum - mean) / (variances[channel] + 1e-5).sqrt() * gammas[channel] + betas[channel]
            })
        })
    };
    weights.chunks(input.len() * 9).enumerate().map(output).collect()
}

fn dense(weights: &Layer, biases: &Layer, input: Vec<f64>) -> Vec<f64> {
    let mut outputs = numbers(biases);
    for (index, weight) in numbers(weights).iter().enumerate() {
        outputs[index / input.len()] += weight * input[index % input.len()];
    }
    outputs
}

fn relu(planes: Channels) -> Channels {
    planes.into_iter().map(|plane| plane.map(|x| x.max(0.0))).collect()
}

fn numbers(layer: &Layer) -> Vec<f64> {
    layer.values(layer.len()).unwrap().into_iter().map(f64::from).collect()
}
