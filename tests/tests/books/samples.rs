//! Books and tables to test with.

use std::{collections::BinaryHeap, path::PathBuf, process::Command, sync::LazyLock};

use rustc_hash::FxHashSet;
use tabiya_shared::{
    book::{Book, Document, Entry, Format, Lookup},
    keys::Keys,
    line::Line,
};
use tabiya_tests::{Sandbox, project_root};

/// From Debian's `gnuchess-book`.
pub const GNUCHESS_BOOK: &str = "/usr/share/games/gnuchess/book.bin";

pub static GNUCHESS: LazyLock<Lookup> = LazyLock::new(|| {
    let bytes = std::fs::read(GNUCHESS_BOOK).expect("gnuchess-book is installed");
    Lookup::new(&Document::parse(Format::Polyglot, &bytes).unwrap().book, &Keys::default())
});

/// A small book for Black with castling, and with rights lost one at a time.
pub const SMALL: &str = "1. e4 (1. d4 d5 2. c4 e6) (1. c4 d5) (1. Nf3 Nf6 2. Rg1 Rg8 3. Nc3 Nc6 4. Rb1 Rb8 5. e3 e6) \
                         1... e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O O-O 5. d3 d6 *";

pub fn fixture(name: &str) -> PathBuf {
    project_root().join("tests/fixtures/books").join(name)
}

/// Runs another program, which must succeed, for its standard output.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Black's likeliest entries in GNU Chess's book, with up to `choices` moves a position.
pub fn real_book(entries: usize, choices: usize) -> Book {
    let mut book = Book::default();
    let mut lines = vec![Line::default()];
    let mut likeliest = BinaryHeap::from([(1u64 << 60, 0)]);
    let mut keys = FxHashSet::default();
    while book.entries.len() < entries {
        let (reach, index) = likeliest.pop().unwrap();
        let line = lines[index].clone();
        let mut moves = GNUCHESS.moves(&line.end());
        let is_ours = line.moves.len() % 2 == 1;
        if !keys.insert(Keys::default().key(&line.end())) {
            continue;
        }
        moves.truncate(if is_ours {
            choices.min(entries - book.entries.len())
        } else {
            usize::MAX
        });
        let total: u64 = moves.iter().map(|&(_, weight)| u64::from(weight)).sum();
        for &(m, weight) in &moves {
            let percent = (100 * u64::from(weight)).div_ceil(total) as u32;
            book.entries.extend(
                is_ours.then(|| {
                    Entry::new(line.clone(), m, if moves.len() > 1 { percent } else { 1 })
                }),
            );
            likeliest.push((reach / total * u64::from(weight), lines.len()));
            lines.push(line.then(m));
        }
    }
    book
}

/// Writes `book` into the folder `out`, as a build would.
pub fn publish(sandbox: &Sandbox, book: &Book, flags: &[&str]) {
    sandbox.write("in.pgn", book.write(Format::Pgn, &Keys::default()).unwrap().bytes);
    sandbox.ok(&[&["book", "convert", "in.pgn", "out/"], flags].concat());
}

/// A sandbox with [`SMALL`] in `small.pgn`, and written into the folder `out`.
pub fn small(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("small.pgn", SMALL);
    sandbox.write("mine.h", header(1));
    sandbox.ok(&[&["book", "convert", "small.pgn", "out/", "--side", "black"], flags].concat());
    sandbox
}

/// A user's own `zobrist_table.h`.
pub fn header(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let values: Vec<String> = (0..781).map(|_| format!("{:#018x}ULL", random.u64(..))).collect();
    format!(
        "// mine\r\nconst uint64_t zobrist_table[781] = {{\r\n{}\r\n}};\r\n",
        values.join(",\r\n")
    )
}
