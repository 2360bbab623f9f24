//! `tabiya book`, format by format.

use serde_json::{Value, json};
use tabiya_shared::line::Line;
use tabiya_tests::Sandbox;

use crate::samples::{publish, real_book, small};

/// The kinds of fault that `verify` finds, having failed with status 1.
#[track_caller]
pub fn faults(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let output = sandbox.run(&[&["book", "verify", "--json"], args].concat());
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut kinds: Vec<String> = verdict["faults"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| f["kind"].as_str().unwrap().into())
        .collect();
    kinds.dedup();
    kinds
}

#[test]
fn a_weighted_book_comes_back_the_same_through_every_format() {
    let sandbox = Sandbox::default();
    publish(&sandbox, &real_book(300, 2), &[]);
    let chain = ["out/debut_book.c", "a.json", "b.pgn", "c.EPD", "d.bin", "e_packed.c", "f.c"];
    for pair in chain.windows(2) {
        assert_eq!(sandbox.json(&["book", "convert", pair[0], pair[1]])["lost"], 0);
        assert_eq!(sandbox.json(&["book", "verify", pair[1]])["reachable"], 300, "{}", pair[1]);
        let diff = sandbox.ok(&["book", "diff", "in.pgn", pair[1]]);
        assert!(diff.starts_with("positions added: 0, removed: 0, changed: 0"), "{diff}");
    }
    assert_eq!(sandbox.json(&["book", "show", "e_packed.c"])["format"], "packed");
    assert!(!sandbox.path("tabiya-store").exists());
}

#[test]
fn show_probe_key_and_diff_agree() {
    let sandbox = small(&[]);
    let key = sandbox.json(&["book", "key", "--moves", "1. c4 d5 2. d4"])["key"].clone();
    let shown = sandbox.json(&["book", "show", "out/debut_book.c"]);
    assert!(
        shown["moves"]
            .as_array()
            .unwrap()
            .iter()
            .any(|row| row["key"] == key && row["san"] == "e6")
    );
    for book in ["out/debut_book.c", "out/book_session.json", "out/book.bin"] {
        let probe =
            |moves| sandbox.json(&["book", "probe", book, "--moves", moves])["moves"].clone();
        assert_eq!(
            probe("e4 e5 Nf3 Nf6 Bc4 Bc5 O-O"),
            json!([{"uci": "e8g8", "san": "O-O", "weight": 1, "share": 1.0}])
        );
        assert_eq!(probe("a3"), json!([]));
    }
    sandbox.write("other.pgn", "1. e4 c5 {[%book 1]} *\n\n1. b3 e5 {[%book 1]} *");
    let diff = sandbox.json(&["book", "diff", "out/book.bin", "other.pgn"]);
    assert_eq!(
        (&diff["added"][0]["line"], &diff["changed"][0]["after"][0]["san"]),
        (&json!("1. b3"), &json!("c5"))
    );
}

#[test]
fn verify_finds_each_fault_of_an_array() {
    let sandbox = small(&[]);
    let text = sandbox.text("out/debut_book.c");
    let row = |moves| {
        let key =
            sandbox.json(&["book", "key", "--moves", moves])["key"].as_str().unwrap().to_owned();
        format!("{}\n", text.lines().find(|row| row.contains(&key)).unwrap())
    };
    let (stem, leaf) = (row("d4"), row("Nf3 Nf6 Rg1 Rg8 Nc3 Nc6 Rb1 Rb8 e3"));
    let rows: Vec<&str> = text.lines().collect();
    let edits: [(String, &[&str]); 4] = [
        (
            text.replace(
                &format!("{}\n{}", rows[3], rows[4]),
                &format!("{}\n{}", rows[4], rows[3]),
            ),
            &["unsorted"],
        ),
        (text.replace(&stem, &stem.repeat(2)), &["wrong_size", "duplicate"]),
        (text.replace(&leaf, &leaf.replace("0x0D2CU", "0x0D1CU")), &["illegal_move"]),
        (text.replace(&row("e4"), ""), &["wrong_size", "unreachable"]),
    ];
    for (edited, expected) in edits {
        sandbox.write("bad.c", edited);
        assert_eq!(faults(&sandbox, &["bad.c"]), expected);
    }
}

#[test]
fn verify_finds_each_fault_of_a_session_and_saving_keeps_every_row() {
    let sandbox = small(&[]);
    let mut session: Value = sandbox.text("out/book_session.json").parse().unwrap();
    let taken = session["book"][0].clone();
    let lines = [
        json!(["Дебют", ["a2a3"], 5]),
        json!(["", ["e2e5"], 6]),
        json!(["", ["h2h3"], 7]),
        json!(["", ["b2b3"], taken[0]]),
    ];
    session["lines"].as_array_mut().unwrap().extend(lines);
    session["book"]
        .as_array_mut()
        .unwrap()
        .extend([json!([7, "e7e6", "e5", 3364]), json!([8, "e7e5", "e5", 3364])]);
    sandbox.write("bad.json", format!("\u{FEFF}{session:#}").replace('\n', "\r\n"));
    assert_eq!(
        faults(&sandbox, &["bad.json"]),
        ["wrong_key", "wrong_spelling", "unreachable", "orphan_line", "illegal_line"]
    );
    sandbox.ok(&["book", "convert", "bad.json", "saved.json"]);
    assert_eq!(sandbox.text("saved.json").parse::<Value>().unwrap(), session);
}

#[test]
fn entries_of_unknown_position_survive_where_they_can_and_are_counted_where_not() {
    let sandbox = small(&[]);
    sandbox.write(
        "a.c",
        sandbox
            .text("out/debut_book.c")
            .replace("= {\n", "= {\n\t{0x00000001U, 0x0CEBU, 7},\n")
            .replace("= 13", "= 14"),
    );
    for pair in ["a.c", "b.json", "c_packed.c", "d.c"].windows(2) {
        assert_eq!(sandbox.json(&["book", "convert", pair[0], pair[1]])["lost"], 0);
    }
    assert_eq!(sandbox.text("d.c"), sandbox.text("a.c"));
    for output in ["e.bin", "e.pgn", "e.epd"] {
        sandbox.fails(
            &["book", "convert", "a.c", output],
            "lost entries: 1 whose position is unknown",
        );
    }

    let stray = 0x0000_0000_0000_0009_0CEB_0002_0000_0000_u128.to_be_bytes();
    sandbox.write("f.bin", [&stray[..], &sandbox.read("out/book.bin")].concat());
    sandbox.ok(&["book", "convert", "f.bin", "g.bin"]);
    assert_eq!(sandbox.read("g.bin"), sandbox.read("f.bin"));
    assert_eq!(sandbox.json(&["book", "convert", "f.bin", "h.c", "--allow-loss"])["lost"], 1);
    assert_eq!(
        sandbox.json(&["book", "convert", "f.bin", "i.c", "--key-scheme", "polyglot"])["lost"],
        0
    );
}

#[test]
fn books_for_both_sides_and_from_other_roots_verify() {
    let sandbox = Sandbox::default();
    let (ending, opening) = ("4k3/8/8/8/8/8/4P3/4K3 w - -", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6");
    let mut book = real_book(20, 1);
    book.roots.starts = vec![Line::parse(Some(ending), "").unwrap(), opening.parse().unwrap()];
    let lines = [
        (Some(ending), "Kd2"),
        (Some(ending), "Kd2 Kd7 Kd3"),
        (Some(ending), "e4 Ke7"),
        (None, "d4"),
        (None, &format!("{opening} Bxc6")),
    ];
    book.entries.extend(lines.map(|(fen, moves)| {
        tabiya_shared::book::Entry::ending(&Line::parse(fen, moves).unwrap(), 1).unwrap()
    }));
    publish(&sandbox, &book, &["--format", "packed"]);
    for name in ["debut_book.c", "debut_book_packed.c", "book_session.json", "book.bin"] {
        assert_eq!(sandbox.json(&["book", "verify", &format!("out/{name}")])["reachable"], 25);
    }
    sandbox.write("moved.bin", sandbox.read("out/book.bin"));
    assert_eq!(faults(&sandbox, &["moved.bin"]), ["unreachable"]);
    sandbox.write("roots.pgn", format!("{opening} *\n\n[FEN \"{ending} 0 1\"]\n\n*"));
    sandbox.ok(&["book", "verify", "moved.bin", "--roots", "roots.pgn"]);
}

#[test]
fn malformed_books_are_named() {
    let sandbox = small(&[]);
    let array = sandbox.text("out/debut_book.c");
    let cases = [
        ("cut.c", &array[..200], "cut short"),
        ("cut.bin", "0123456789", "not whole Polyglot entries"),
        (
            "row.json",
            "{\"book\": [[1, \"e2e4\"]]}",
            "a row of key, UCI move, SAN and Polyglot move at line 1",
        ),
        ("report.json", "{\"entries\": 3}", "not a book session"),
        ("move.pgn", "1. e4 e4 *", "e4"),
        ("fen.epd", "8/8/8/8/8/8/8/8 w - - bm e4;", "line 1"),
        ("if.c", "row b[] = {{1, 2, 3},\n#if 0\n{4, 5, 6},\n#endif\n};", "line 2: #if"),
        ("empty.pgn", "\n", "the file is empty"),
        ("book.txt", "", "extension"),
    ];
    for (name, content, cause) in cases {
        sandbox.write(name, content);
        sandbox.fails(&["book", "convert", name, "out/debut_book.c"], cause);
    }
    sandbox.fails(&["book", "show", "absent.c"], "cannot read absent.c");
    assert_eq!(sandbox.text("out/debut_book.c"), array);
}
