//! `tabiya book merge` and `book trim`.

use serde_json::{Value, json};
use tabiya_tests::Sandbox;

use crate::samples::{header, publish, real_book};

fn moves(sandbox: &Sandbox, book: &str, line: &str) -> Vec<(String, u64)> {
    let found = sandbox.json(&["book", "probe", book, "--moves", line]);
    let one = |one: &Value| (one["san"].as_str().unwrap().into(), one["weight"].as_u64().unwrap());
    found["moves"].as_array().unwrap().iter().map(one).collect()
}

/// Two books for Black, in different formats and with different keys, that differ after 1. e4.
fn two_books() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", "1. e4 (1. d4 d5) e5 2. Nf3 Nc6 *");
    sandbox.write("b.pgn", "1. e4 (1. d4 d5 2. c4 e6) c5 2. Nf3 d6 *");
    sandbox.write("mine.h", header(1));
    sandbox.ok(&["book", "convert", "a.pgn", "a.bin", "--side", "black"]);
    sandbox.ok(&[
        "book",
        "convert",
        "b.pgn",
        "b/",
        "--side",
        "black",
        "--zobrist",
        "mine.h",
        "--key-scheme",
        "literal",
    ]);
    sandbox
}

#[test]
fn the_first_book_wins_a_conflict_and_the_losers_line_goes() {
    let sandbox = two_books();
    for out in ["m.bin", "m.epd", "m/"] {
        let merged = sandbox.json(&["book", "merge", "a.bin", "b/debut_book.c", "--out", out]);
        assert_eq!((&merged["entries"], &merged["cut_off"]), (&json!(4), &json!(1)));
        let [conflict] = &merged["conflicts"].as_array().unwrap()[..] else { panic!("{merged}") };
        assert_eq!((&conflict["line"], &conflict["kept"]), (&json!("1. e4"), &json!(["e5"])));
        assert_eq!(conflict["books"][1], json!({"book": "b/debut_book.c", "moves": ["c5"]}));
    }
    sandbox.ok(&["book", "verify", "m/debut_book.c"]);
    assert_eq!(sandbox.read("m/tabiya_table.c"), sandbox.read("b/tabiya_table.c"));
    assert_eq!(moves(&sandbox, "m/debut_book.c", "d4 d5 c4"), [("e6".into(), 1)]);
    sandbox.fails(&["book", "merge", "a.bin", "absent.bin", "--out", "n.bin"], "absent.bin");
    assert!(!sandbox.path("n.bin").exists());
}

#[test]
fn all_moves_follows_each_book_equally_often() {
    let sandbox = two_books();
    sandbox.write("c.pgn", "1. e4 e5 (1... c5) *");
    let args = ["book", "merge", "b/book.bin", "c.pgn", "--all-moves", "--out", "m.bin"];
    sandbox.ok(&args);
    assert_eq!(moves(&sandbox, "m.bin", "e4"), [("c5".into(), 1500), ("e5".into(), 500)]);
    sandbox.ok(&["book", "merge", "a.bin", "a.bin", "--all-moves", "--out", "same.bin"]);
    assert_eq!(sandbox.read("same.bin"), sandbox.read("a.bin"));
}

#[test]
fn a_trim_keeps_the_likeliest_entries_connected() {
    let sandbox = Sandbox::default();
    publish(&sandbox, &real_book(600, 3), &["--side", "black"]);
    for (budget, out) in [("1", "t.bin"), ("50", "t.c"), ("50", "t.json"), ("77", "t.epd")] {
        let trimmed =
            sandbox.json(&["book", "trim", "out/book.bin", "--budget", budget, "--out", out]);
        assert_eq!(trimmed["entries"].to_string(), budget);
        sandbox.ok(&["book", "verify", out]);
        assert!(!moves(&sandbox, out, "e4").is_empty());
    }
    let args = ["book", "trim", "out/debut_book.c", "--flash", "300", "--out", "t_packed.c"];
    sandbox.ok(&args);
    let bytes = sandbox.json(&["book", "show", "t_packed.c"])["packed_bytes"].as_u64().unwrap();
    assert!((280..=300).contains(&bytes), "{bytes}");
    sandbox.ok(&["book", "trim", "out/book.bin", "--budget", "9999", "--out", "all.bin"]);
    assert_eq!(sandbox.read("all.bin"), sandbox.read("out/book.bin"));
    sandbox.fails(&["book", "trim", "out/book.bin", "--flash", "7", "--out", "t.c"], "no room");
}
