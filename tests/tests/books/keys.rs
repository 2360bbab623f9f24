//! A user with their own table and scheme.

use tabiya_tests::Sandbox;

use crate::{
    commands::faults,
    samples::{header, small},
};

const ODD: [&str; 12] = [
    "--zobrist",
    "mine.h",
    "--key-first-square",
    "a8",
    "--key-turn",
    "white",
    "--key-castling",
    "779,778,777,776",
    "--key-en-passant",
    "never",
    "--castling-move",
    "e8g8",
];

fn stderr(sandbox: &Sandbox, args: &[&str]) -> String {
    let output = sandbox.run(args);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_built_folder_is_read_with_no_flags() {
    let sandbox = small(&ODD);
    assert!(!sandbox.path("out/zobrist_table.h").exists());
    sandbox.ok(&["book", "verify", "out/debut_book.c"]);
    sandbox.ok(&["book", "verify", "out/debut_book.c", "--zobrist", "mine.h"]);
    sandbox.write("other.h", header(2));
    assert_eq!(faults(&sandbox, &["out/debut_book.c", "--zobrist", "other.h"]), ["unreachable"]);
    assert_eq!(faults(&sandbox, &["out/book_session.json", "--key-turn", "black"]), ["wrong_key"]);
}

#[test]
fn a_folder_of_the_python_tools_is_read_with_no_flags() {
    let sandbox = small(&ODD);
    for name in ["debut_book.c", "book_session.json"] {
        sandbox.write(&format!("old/{name}"), sandbox.read(&format!("out/{name}")));
    }
    sandbox.fails(&["book", "verify", "old/debut_book.c"], "give --zobrist");
    sandbox.fails(&["book", "convert", "old/book_session.json", "new/"], "would not find the keys");
    sandbox.ok(&["book", "convert", "old/book_session.json", "export.c"]);
    assert_eq!(sandbox.text("export.c"), sandbox.text("old/debut_book.c"));
    sandbox.write("old/zobrist_table.h", header(1));
    sandbox.ok(&["book", "verify", "old/debut_book.c"]);
}

#[test]
fn keys_like_reproduces_a_book_and_refuses_what_it_leaves_open() {
    let sandbox = small(&ODD);
    sandbox.write("old.json", sandbox.read("out/book_session.json"));
    let like = ["--zobrist", "mine.h", "--keys-like", "old.json"];
    sandbox
        .ok(&[&["book", "convert", "small.pgn", "again.c", "--side", "black"][..], &like].concat());
    assert_eq!(sandbox.text("again.c"), sandbox.text("out/debut_book.c"));

    sandbox.write("new.pgn", "1. e4 Nf6 2. e5 d5 3. exd6 *");
    let convert = [&["book", "convert", "new.pgn", "new.c"][..], &like].concat();
    sandbox.fails(&convert, "--known-key \"rnbqkb1r/ppp1pppp/5n2/3pP3/");
    sandbox.ok(&[&convert[..], &["--key-en-passant", "never"]].concat());

    sandbox.write("other.h", header(2));
    sandbox.fails(
        &["book", "key", "--zobrist", "other.h", "--keys-like", "old.json"],
        "no key scheme reproduces",
    );
}

#[test]
fn a_table_with_no_scheme_and_a_bad_one_are_refused() {
    let sandbox = small(&["--zobrist", "polyglot"]);
    for way in ["--keys-like", "--key-scheme", "--known-key"] {
        sandbox.fails(&["book", "key", "--zobrist", "mine.h"], way);
    }
    assert_eq!(
        stderr(&sandbox, &["book", "key", "--zobrist", "mine.h", "--key-scheme", "literal"]),
        ""
    );
    assert_eq!(stderr(&sandbox, &["book", "key", "--zobrist", "out/zobrist_table.h"]), "");
    sandbox.write("short.h", "const int z[] = {1, 2, 3};");
    sandbox.fails(
        &["book", "key", "--zobrist", "short.h"],
        "short.h: a Zobrist table has 781 values, and this has 3",
    );
    sandbox.fails(&["book", "key", "--key-castling", "1,2,3,4"], "768 to 780");
}

#[test]
fn rekeying_gives_the_book_that_those_keys_would_have() {
    let (plain, odd) = (small(&[]), small(&ODD));
    plain.ok(&[&["book", "convert", "out/debut_book.c", "mine.c", "--rekey"][..], &ODD].concat());
    assert_eq!(plain.text("mine.c"), odd.text("out/debut_book.c"));
}

#[test]
fn a_new_book_has_computed_keys_which_any_of_its_files_shows() {
    let sandbox = small(&["--format", "packed"]);
    assert!(!sandbox.path("out/zobrist_table.h").exists());
    let old = small(&["--format", "packed", "--zobrist", "polyglot"]);
    for (sandbox, is_computed) in [(&sandbox, true), (&old, false)] {
        for name in ["debut_book.c", "debut_book_packed.c", "book_session.json"] {
            let alone = format!("{}/{name}", name.len());
            sandbox.write(&alone, sandbox.read(&format!("out/{name}")));
            sandbox.ok(&["book", "verify", &alone]);
            sandbox.ok(&["book", "convert", &alone, &format!("new{}/", name.len())]);
            assert_eq!(
                sandbox.path(&format!("new{}/zobrist_table.h", name.len())).exists(),
                !is_computed
            );
        }
    }
    let convert = |flags: &[&str]| {
        old.ok(&[&["book", "convert", "small.pgn", "out/", "--side", "black"], flags].concat());
        old.text("out/debut_book.c")
    };
    let with_table = old.text("out/debut_book.c");
    assert_eq!(convert(&["--zobrist", "computed"]), sandbox.text("out/debut_book.c"));
    assert_eq!(convert(&[]), sandbox.text("out/debut_book.c"));
    let key = ["book", "key", "--zobrist", "computed", "--known-key"];
    let e4: tabiya_shared::line::Line = "1. e4".parse().unwrap();
    let right = tabiya_shared::keys::Keys::computed().key(&e4.end());
    old.ok(&[&key[..], &[&format!("1. e4={right}")]].concat());
    old.fails(&[&key[..], &["1. e4=0x12345678"]].concat(), "--known-key");
    assert_eq!(convert(&["--key-scheme", "literal"]), with_table);
}

#[test]
fn the_note_of_keys_is_pinned() {
    let sandbox = small(&["--zobrist", "polyglot"]);
    let note = r#"{"version":1,"keys":{"table":null,"scheme":{"first_color":"white","first_square":"a1","turn":"black","castling":[777,778,779,780],"en_passant":"never","en_passant_index":768,"castling_move":"e8h8"}},"roots":[]"#;
    let platform = r#""platform":{"kit":"c","target":null,"adapter":false}"#;
    assert_eq!(sandbox.text("out/book_keys.json").trim_end(), format!("{note},{platform}}}"));
    // A folder from before there were kits keeps its keys.
    let book = sandbox.text("out/debut_book.c");
    sandbox.write("out/book_keys.json", format!("{note}}}"));
    sandbox.ok(&["book", "convert", "small.pgn", "out/", "--side", "black"]);
    assert_eq!(sandbox.text("out/debut_book.c"), book);
    sandbox.write("out/book_keys.json", r#"{"version":2}"#);
    sandbox.fails(&["book", "verify", "out/debut_book.c"], "version 2");
}
