//! The C probe agrees with Rust, on an emulated STM32. `--nocapture` shows its size and speed.

use tabiya_shared::{
    book::{Book, Document, Entry, Format, Lookup},
    keys::{CastlingMove, EnPassant, FirstSquare, Keys, Player, Scheme, Table},
    line::Line,
    packed_move::PackedMove,
    shakmaty::{CastlingMode, Move, Position, Role, uci::UciMove},
};
use tabiya_tests::Sandbox;

use crate::{
    board::{self, Case, x88},
    samples::{header, publish, real_book},
};

/// The last move of each is an entry.
pub const SPECIAL: [(&str, &str); 17] = [
    ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", "O-O"),
    ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", "O-O-O"),
    ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", "Rb1 O-O"),
    ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", "O-O O-O-O"),
    ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", "Rg1 Rb8 Rh1 Ra8 Kd1"),
    ("8/8/8/3k4/8/8/1K6/4R3 w - -", "Rh1"),
    ("4q3/1k6/8/8/3K4/8/8/8 b - -", "Qa8"),
    ("1n2k3/P7/8/8/8/8/7p/K7 w - -", "a8=Q"),
    ("1n2k3/P7/8/8/8/8/7p/K7 w - -", "axb8=N"),
    ("1n2k3/P7/8/8/8/8/7p/K7 w - -", "Kb2 h1=R"),
    ("4k3/8/8/8/3p4/8/4P3/4K3 w - -", "e4 dxe3"),
    ("4k3/p7/8/1P5P/8/8/8/4K3 b - -", "a5 bxa6"),
    ("4k3/p7/7P/8/7P/8/8/4K3 b - -", "a5 h5"),
    ("8/8/8/8/k2p3R/8/4P3/4K3 w - -", "e4 d3"),
    ("8/6k1/8/8/3p4/8/1B2P3/4K3 w - -", "e4 Kg6"),
    ("3k4/8/8/8/3p1p2/8/4P3/3RK3 w - -", "e4 fxe3"),
    ("8/8/8/2k5/4p3/8/3P4/4K3 w - -", "d4+ exd3"),
];

pub fn special_book(choices: usize) -> Book {
    let mut book = real_book(120, choices);
    for (weight, (fen, moves)) in (1..).zip(SPECIAL) {
        let line = Line::parse(Some(fen), moves).unwrap();
        book.entries.extend(Entry::ending(&line, weight * 3000));
    }
    book.entries.extend(Entry::ending(&"e4 a6".parse().unwrap(), 0));
    book
}

/// Each entry's position, and a position `misses` times one random move away from it.
pub fn cases(book: &Book, misses: usize) -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lines = vec![Line::default()];
    for entry in &book.entries {
        let played = entry.played().unwrap();
        lines.extend([entry.line.clone().unwrap()]);
        lines.extend(
            (0..misses)
                .filter_map(|_| Some(played.then(random.choice(played.end().legal_moves())?))),
        );
    }
    lines.into_iter().map(|line| Case { line, random: random.u32(..) }).collect()
}

pub fn pick(moves: &[(Move, u32)], random: u32, allow: impl Fn(Move) -> bool) -> Option<Move> {
    let moves: Vec<_> = moves.iter().filter(|(m, _)| allow(*m)).collect();
    let mut left = random.checked_rem(moves.iter().map(|(_, weight)| weight).sum())?;
    moves
        .iter()
        .find(|(_, weight)| left.checked_sub(*weight).map(|rest| left = rest).is_none())
        .map(|(m, _)| *m)
}

pub fn as_played(m: Move) -> PackedMove {
    let UciMove::Normal { from, to, promotion } = m.to_uci(CastlingMode::Standard) else {
        unreachable!()
    };
    PackedMove::new(from, to, promotion)
}

/// Runs the firmware in `out`, compares every answer, and gives each case's instruction counts.
fn agree(sandbox: &Sandbox, keys: &Keys, packed: bool, cases: &[Case]) -> Vec<Vec<u32>> {
    let array = Document::parse(Format::Array, &sandbox.read("out/debut_book.c")).unwrap().book;
    let lookup = Lookup::new(&array, keys);
    let (head, mut rows) = board::run(sandbox, packed, cases);
    assert!((200..205).contains(&head[0]), "200 instructions were counted as {}", head[0]);
    assert_eq!((&head[1..], rows.len()), (&[0, 2][..], cases.len()));
    for (case, row) in cases.iter().zip(&mut rows) {
        let position = case.line.end();
        let (key, moves) = (keys.key(&position).0, lookup.moves(&position));
        let first = pick(&moves, case.random, |_| true);
        let second = pick(&moves, case.random, |m| Some(m) != first);
        let queening =
            pick(&moves, case.random, |m| m.promotion().is_none_or(|role| role == Role::Queen));
        let mut expected = vec![key];
        for entry in lookup.entries(&position).into_iter().map(|index| &array.entries[index]) {
            expected.extend([entry.code.0.into(), entry.weight]);
        }
        expected.extend([first, second].map(|m| m.map_or(0, |m| u32::from(as_played(m).0))));
        expected.push(key);
        expected.push(
            queening
                .map(as_played)
                .map_or(0, |m| u32::from(x88(m.origin())) << 8 | u32::from(x88(m.target()))),
        );
        assert_eq!(row.split_off(3), expected, "{} under {}", case.line, keys.scheme);
    }
    rows
}

#[test]
fn a_whole_book_in_both_formats() {
    let (sandbox, book) = (Sandbox::default(), real_book(1500, 1));
    publish(&sandbox, &book, &["--format", "packed"]);
    for (packed, file) in [(false, "debut_book.c"), (true, "debut_book_packed.c")] {
        let counts = agree(&sandbox, &Keys::computed(), packed, &cases(&book, 1));
        let mean = |column: usize| {
            counts.iter().map(|row| row[column] as usize).sum::<usize>() / counts.len()
        };
        let worst = counts.iter().map(|row| row[2]).max().unwrap();
        let (code, data) = (
            board::flash(&sandbox, "tabiya_probe.c", packed),
            board::flash(&sandbox, file, packed),
        );
        println!(
            "{file}: {data} bytes; probe: {code} bytes; instructions: key {}, search {}, look-up {} (worst {worst})",
            mean(0),
            mean(1),
            mean(2)
        );
        assert!(code < 2000 && (!packed || data <= 1500 * 9 / 2));
    }
    for file in ["tabiya_micromax.c", "tabiya_self_test.c", "tabiya_table.c"] {
        println!("{file}: {} bytes", board::flash(&sandbox, file, true));
    }
}

#[test]
fn weights_fit_the_same_flash() {
    let sandbox = Sandbox::default();
    publish(&sandbox, &real_book(1500, 3), &["--format", "packed"]);
    let bytes = board::flash(&sandbox, "debut_book_packed.c", true);
    println!("debut_book_packed.c with weights: {bytes} bytes");
    assert!(bytes <= 1500 * 9 / 2);
    assert_eq!(sandbox.json(&["book", "show", "out/debut_book.c"])["packed_bytes"], bytes);
}

#[test]
fn every_scheme_with_castling_promotion_en_passant_and_weights() {
    let book = special_book(3);
    for (index, &en_passant) in (0..).zip(EnPassant::ALL.iter().cycle().take(8)) {
        let scheme = Scheme {
            first_color: Player::ALL[index / 2 % 2],
            first_square: FirstSquare::ALL[index / 4],
            turn: Player::ALL[index % 3 % 2],
            castling: [[777, 778, 779, 780], [779, 776, 778, 777], [768, 769, 770, 771]][index % 3],
            en_passant,
            en_passant_index: [768, 769, 772][index % 3],
            castling_move: CastlingMove::ALL[index / 3 % 2],
        };
        let (sandbox, flags) =
            (Sandbox::default(), format!("--format packed --zobrist mine.h {scheme}"));
        sandbox.write("mine.h", header(1));
        publish(&sandbox, &book, &flags.split(' ').collect::<Vec<_>>());
        let keys = Keys { table: Table::parse(&header(1)).ok(), scheme, rivals: vec![] };
        agree(&sandbox, &keys, index >= 4, &cases(&book, 3));
        let code = board::flash(&sandbox, "tabiya_probe.c", true);
        println!("packed probe with en passant {en_passant}: {code} bytes");
        assert!(code < 2000);
    }
}

#[test]
fn the_self_test_catches_another_table_and_the_users_polyglot_h_will_do() {
    let (sandbox, book) = (Sandbox::default(), real_book(10, 1));
    sandbox.write(
        "out/polyglot.h",
        "#include <stdint.h>\ntypedef struct { uint32_t hash; uint16_t m, w; } polyglot_entry_t;\n",
    );
    publish(&sandbox, &book, &["--zobrist", "polyglot"]);
    agree(&sandbox, &Keys::default(), false, &cases(&book, 0));
    let one_value_off = sandbox.text("out/tabiya_table.c").replace("0x33776D41", "0x33776D42");
    sandbox.write("out/tabiya_table.c", one_value_off);
    assert_eq!(board::run(&sandbox, false, &[]).0[1], 1);
}
