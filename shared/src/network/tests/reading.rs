//! Files that are read, and files that are refused.

use fastrand::Rng;
use prost::Message;

use super::{
    BUSY, RANDOM, game,
    generate::{self, gzip},
    read,
};
use crate::network::{
    Network,
    file::{self, Net, Weights},
};

fn refusal(bytes: &[u8]) -> String {
    Network::read(bytes).err().unwrap().to_string()
}

#[test]
fn a_file_may_be_gzipped_or_plain() {
    let plain = generate::net(3, 4, 1).encode_to_vec();
    let policy = |bytes: &[u8]| Network::read(bytes).unwrap().policy(&game(BUSY, ""));
    assert_eq!(policy(&plain), policy(&gzip(&plain)));
    assert!(Network::is_network(&plain[..5]) && Network::is_network(&gzip(&plain)[..5]));
}

#[test]
fn programs_and_other_files_are_not_networks() {
    let others: [&[u8]; 6] =
        [b"", b"\x7fELF\x02", b"MZ\x90\0\x03", b"#!/bin/sh\n", b"<!DOCTYPE html>", b"\r\n1. e4 e5"];
    for bytes in others {
        assert!(!Network::is_network(bytes));
        assert!(refusal(bytes).contains("not a network"));
        assert!(refusal(&gzip(bytes)).contains("not a network"));
    }
}

#[test]
fn a_refusal_names_the_cause() {
    fn weights(net: &mut Net) -> &mut Weights {
        net.weights.as_mut().unwrap()
    }
    type Change = fn(&mut Net);
    let cases: [(Change, &str); 15] = [
        (|net| net.format.network_format.network = 6, "attention"),
        (|net| net.format.network_format.policy = 3, "attention"),
        (|net| net.format.network_format.network = 5, "ONNX"),
        (|net| net.format.network_format.policy = 1, "policy head"),
        (|net| net.format.network_format.input = 3, "112 planes"),
        (|net| net.format.network_format.default_activation = 1, "ReLU"),
        (|net| net.format.weights_encoding = 0, "LINEAR16"),
        (|net| weights(net).policy.weights.encoding = Some(2), "LINEAR16"),
        (|net| net.weights = None, "no weights"),
        (|net| weights(net).input.weights.params.clear(), "input layer: 0 numbers"),
        (|net| weights(net).input.bn_stddivs.min_val = -99.0, "input layer: a variance"),
        (|net| weights(net).residual[1].clear(), "residual block 2: 0 numbers, not 144"),
        (|net| weights(net).policy.biases.params.truncate(8), "policy head: 4 numbers, not 80"),
        (|net| weights(net).policy1.weights.max_val = f32::NAN, "not finite"),
        (|net| weights(net).residual.resize(65, Vec::new()), "more than 64 residual blocks"),
    ];
    for (change, cause) in cases {
        let mut net = generate::net(3, 4, 2);
        change(&mut net);
        let message = read(&net).err().unwrap().to_string();
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn expanding_stops_at_the_limit() {
    let mut bytes = RANDOM.to_vec();
    bytes.extend(gzip(&vec![0; 1 << 20]));
    bytes.extend(b"never reached");
    assert!(file::read(&bytes, 1 << 20).unwrap_err().to_string().contains("more than 1 MiB"));

    let mut plain = vec![0; Network::MAX_BYTES + 1];
    plain[..5].copy_from_slice(&generate::net(1, 1, 0).encode_to_vec()[..5]);
    assert!(refusal(&plain).contains("more than 64 MiB"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let plain = generate::net(3, 2, 1).encode_to_vec();
    for bytes in [gzip(&plain), plain] {
        for end in (5..bytes.len()).step_by(197).chain(5..40).chain([bytes.len() - 1]) {
            assert!(refusal(&bytes[..end]).contains("damaged or incomplete"), "at {end}");
        }
    }
}

#[test]
fn a_file_with_wrong_bytes_is_refused_or_gives_probabilities() {
    let (plain, history) = (generate::net(3, 1, 1).encode_to_vec(), game(BUSY, ""));
    let (mut rng, mut refused) = (Rng::with_seed(5), 0);
    for _ in 0..200 {
        let mut bytes = plain.clone();
        for _ in 0..20 {
            bytes[rng.usize(..plain.len())] = rng.u8(..);
        }
        match Network::read(&bytes) {
            Ok(network) => {
                assert!(
                    network.policy(&history).iter().all(|(_, odds)| (0.0..=1.0).contains(odds))
                );
            }
            Err(_) => refused += 1,
        }
    }
    assert!((1..200).contains(&refused), "{refused}");
}
