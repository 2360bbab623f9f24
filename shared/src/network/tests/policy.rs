//! The probabilities: their values, and that their bits never change.

use prost::Message;
use shakmaty::{Chess, Position, uci::UciMove};
use xxhash_rust::xxh3::xxh3_64;

use super::{BUSY, RANDOM, START, game, generate, read, reference};
use crate::network::{Network, encoding, file::Residual, vectors::Vectors};

fn games() -> [Vec<Chess>; 2] {
    [game(START, "e2e4 g8f6 g1f3 f6g8 f3g1 g8f6 e4e5 d7d5 e5d6"), game(BUSY, "e1c1 a2a1n b7a8r")]
}

#[test]
fn probabilities_are_those_of_the_textbook_layers() {
    // Less than one group of channels, exactly one, and more than one.
    for (filters, blocks) in [(5, 3), (64, 0), (70, 1)] {
        let mut net = generate::net(7, filters, blocks);
        if let Some(block) = net.weights.as_mut().unwrap().residual.get_mut(1) {
            *block = Residual { se: None, ..Residual::decode(&block[..]).unwrap() }.encode_to_vec();
        }
        let network = read(&net).unwrap();
        for history in [&games()[0][..], &game(BUSY, "")] {
            let current = history.last().unwrap();
            let input = encoding::input(current, history);
            let logits = reference::logits(net.weights.as_ref().unwrap(), &input);
            let logit = |legal| {
                let (square, plane) = encoding::policy_index(current.turn(), legal);
                logits[plane][square.to_usize()]
            };
            let total: f64 = current.legal_moves().iter().map(|&legal| logit(legal).exp()).sum();
            let policy = network.policy(history);
            assert_eq!(policy.len(), current.legal_moves().len());
            for (legal, probability) in policy {
                let ratio = f64::from(probability) / (logit(legal).exp() / total);
                assert!((ratio - 1.0).abs() < 1e-4, "{filters} filters, {legal}: {ratio}");
            }
        }
    }
}

/// Games against a network are stored, so a change here makes them stale.
#[test]
fn every_width_of_vector_gives_the_pinned_bits() {
    let network = read(&generate::net(1, 70, 2)).unwrap();
    for vectors in [128, 256, 512].map(Vectors) {
        let mut text = String::new();
        for history in games() {
            for end in 1..=history.len() {
                for (legal, probability) in network.policy_with(vectors, &history[..end]) {
                    text +=
                        &format!("{} {}\n", UciMove::from_standard(legal), probability.to_bits());
                }
            }
        }
        assert_eq!(xxh3_64(text.as_bytes()), 6487740010620736663, "{vectors:?}");
    }
}

#[test]
fn a_generated_file_depends_only_on_its_seed() {
    assert_eq!(xxh3_64(RANDOM), 8694043999993888802);
    assert_eq!(generate::gzip(&generate::net(1, 8, 1).encode_to_vec()), RANDOM);
}

#[test]
fn only_the_last_eight_positions_count() {
    let network = Network::read(RANDOM).unwrap();
    let [history, _] = games();
    let last = |count| network.policy(&history[history.len() - count..]);
    assert_eq!(last(crate::network::encoding::HISTORY), network.policy(&history));
    assert_ne!(last(crate::network::encoding::HISTORY - 1), network.policy(&history));
}

#[test]
fn there_are_no_moves_after_mate_or_without_a_position() {
    let network = Network::read(RANDOM).unwrap();
    assert_eq!(network.policy(&game(START, "f2f3 e7e5 g2g4 d8h4")), []);
    assert_eq!(network.policy(&[]), []);
}

#[test]
fn weights_that_overflow_still_give_probabilities() {
    let mut net = generate::net(1, 8, 1);
    let weights = net.weights.as_mut().unwrap();
    for layer in [&mut weights.input.weights, &mut weights.policy.weights] {
        (layer.min_val, layer.max_val) = (-1e30, 1e30);
    }
    let policy = read(&net).unwrap().policy(&game(BUSY, ""));
    let total: f32 = policy.iter().map(|(_, probability)| probability).sum();
    assert!((total - 1.0).abs() < 1e-5, "{total}");
}

#[test]
fn the_policy_has_every_legal_move() {
    let network = super::Network::read(include_bytes!("random.pb.gz")).unwrap();
    assert_eq!(network.policy(&[shakmaty::Chess::default()]).len(), 20);
}
