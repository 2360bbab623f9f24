//! Tests on generated networks. `tests/bench/network.py` compares trained ones with a peer.

mod encoding;
mod generate;
mod policy;
mod reading;
mod reference;

use prost::Message;
use shakmaty::{CastlingMode, Chess, Position, fen::Fen, uci::UciMove};

use super::{Network, file::Net};

/// A small network with random weights, which the end-to-end tests use too.
const RANDOM: &[u8] = include_bytes!("random.pb.gz");
const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
/// White may castle either way, promote with or without a capture, and take en passant.
const BUSY: &str = "r3k2r/1P4P1/8/2pP4/4pP2/8/p7/R3K2R w KQkq c6 0 30";

/// The position and those that the moves lead to.
fn game(fen: &str, moves: &str) -> Vec<Chess> {
    let fen: Fen = fen.parse().unwrap();
    let mut position: Chess = fen.into_position(CastlingMode::Standard).unwrap();
    let mut history = vec![position.clone()];
    for uci in moves.split_whitespace() {
        position.play_unchecked(uci.parse::<UciMove>().unwrap().to_move(&position).unwrap());
        history.push(position.clone());
    }
    history
}

fn read(net: &Net) -> Result<Network, crate::message::Message> {
    Network::read(&net.encode_to_vec())
}
