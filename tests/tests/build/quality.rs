//! A small real book is held to a floor on its quality, and to its bytes.

use std::{env, fs};

use shakmaty::Color;
use tabiya_shared::{
    book::{Document, Format, Lookup},
    keys::Keys,
};
use tabiya_tests::{Sandbox, quality::Judge};

use crate::{fixture, lines};

/// In centipawns. With Stockfish 15.1 the book measures 32, within 4.
const FLOOR: f64 = 25.0;

#[test]
fn a_small_book_keeps_its_quality_and_its_moves() {
    let sandbox = Sandbox::default();
    let report = sandbox.json(&["build", "--out", "book", "--budget", "60", "--nodes", "3000"]);
    let book = Document::parse(Format::Polyglot, &sandbox.read("book/book.bin")).unwrap().book;
    let quality =
        Judge::new(None, 4000).quality(&Lookup::new(&book, &Keys::default()), Color::Black, 500);
    println!("{quality:?}");
    assert!(quality.cp > FLOOR, "{quality:?}");

    // Each release of the engine gives a book of its own.
    let engine = report["engine"].as_str().unwrap().to_lowercase().replace(' ', "-");
    let path = fixture(&format!("small-book-{engine}.txt"));
    let bytes: String =
        sandbox.read("book/book.bin").iter().map(|byte| format!("{byte:02x}")).collect();
    let found = format!("{}\n{bytes}\n", lines(&report).join("\n"));
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(&path, &found).unwrap();
    }
    let pinned = fs::read_to_string(&path).unwrap_or_default();
    assert!(
        found == pinned,
        "if this book is meant, set UPDATE_GOLDEN=1 to write it to {path}:\n{found}"
    );
}
