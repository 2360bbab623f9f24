//! The planes' meanings, as Lc0's encoder and its map of the policy give them.

use shakmaty::{Bitboard, Position, Square, uci::UciMove};

use super::{BUSY, START, game};
use crate::network::encoding::{input, policy_index};

#[test]
fn black_sees_the_game_from_its_own_side() {
    let history = game(START, "e2e4 g8f6 e1e2 h8g8 g1f3");
    let planes = input(&history[5], &history);
    let plane = |index: usize| -> Bitboard {
        Square::ALL
            .into_iter()
            .filter(|square| planes.at(square.to_usize())[index] == 1.0)
            .collect()
    };
    assert_eq!(plane(1), Bitboard::from(Square::B1) | Square::F3, "our knights");
    assert_eq!(plane(11), Square::E7.into(), "their king");
    assert_eq!(plane(13 + 7), Bitboard::from(Square::B8) | Square::G8, "their knights before");
    assert_eq!(plane(5 * 13 + 11), Square::E8.into(), "their king at the start");
    assert!((6 * 13..104).all(|index| plane(index).is_empty()), "before the start");
    for square in 0..64 {
        assert_eq!(planes.at(square)[104..112], [1.0, 0.0, 0.0, 0.0, 1.0, 4.0, 0.0, 1.0]);
    }
}

#[test]
fn a_position_that_was_set_up_fills_the_history_before_it() {
    let history = game("4k3/8/8/8/4pP2/8/8/4K3 b - f3 0 30", "e8d8");
    let planes = input(&history[1], &history);
    let has_our_pawn = |age: usize, square: Square| planes.at(square.to_usize())[age * 13] == 1.0;
    for age in 0..8 {
        let pawns = [Square::F4, Square::F2].map(|square| has_our_pawn(age, square));
        assert_eq!(pawns, [age < 2, age >= 2], "{age} half-moves ago");
    }
}

#[test]
fn moves_have_their_planes() {
    let black = "r3k2r/8/8/8/4pP2/8/1p6/R3K2R b KQkq f3 0 30";
    let cases = [
        (START, "e2e4", Square::E2, 1),
        (START, "g1h3", Square::G1, 56),
        (START, "g1f3", Square::G1, 63),
        (BUSY, "e1g1", Square::E1, 16),
        (BUSY, "e1c1", Square::E1, 45),
        (BUSY, "d5c6", Square::D5, 49),
        (BUSY, "h1h8", Square::H1, 6),
        (BUSY, "b7b8n", Square::B7, 0),
        (BUSY, "b7a8r", Square::B7, 64),
        (BUSY, "b7b8b", Square::B7, 68),
        (BUSY, "g7h8q", Square::G7, 72),
        (black, "e8g8", Square::E1, 16),
        (black, "e4f3", Square::E5, 7),
        (black, "b2a1q", Square::B7, 66),
    ];
    for (fen, uci, square, plane) in cases {
        let position = &game(fen, "")[0];
        let legal = uci.parse::<UciMove>().unwrap().to_move(position).unwrap();
        assert_eq!(policy_index(position.turn(), legal), (square, plane), "{uci}");
    }
}
