//! Keys are never guessed, and never change unasked.

use serde_json::Value;
use tabiya_tests::Sandbox;

use crate::{QUICK, refused, run, sandbox};

const MINE: &str = "--zobrist mine.h --key-scheme polyglot";

fn keys(sandbox: &Sandbox, folder: &str) -> Value {
    sandbox.text(&format!("{folder}/book_keys.json")).parse::<Value>().unwrap()["keys"].take()
}

#[test]
fn whatever_is_written_into_a_folder_keeps_its_keys() {
    let sandbox = sandbox();
    run(&sandbox, &format!("book convert a.pgn out/ {MINE}"));
    run(&sandbox, "book convert b.pgn plain/");
    let mut mine = keys(&sandbox, "out");
    for command in [
        "book convert b.pgn out/",
        "book convert plain/debut_book.c out/",
        "book merge plain/book_session.json a.pgn --out out/",
        "book trim plain/debut_book.c --budget 1 --out out/",
        "book convert a.pgn out/ --zobrist out/tabiya_table.c",
    ] {
        run(&sandbox, command);
        assert_eq!(keys(&sandbox, "out"), mine, "{command}");
        run(&sandbox, "book verify out/debut_book.c");
    }
    run(&sandbox, "book convert a.pgn out/ --key-turn black");
    mine["scheme"]["turn"] = "black".into();
    assert_eq!(keys(&sandbox, "out"), mine);
    run(&sandbox, "book convert a.pgn out/ --zobrist polyglot");
    mine["table"] = Value::Null;
    assert_eq!(keys(&sandbox, "out"), mine);
}

#[test]
fn a_build_keeps_its_folders_keys() {
    let sandbox = sandbox();
    run(&sandbox, &format!("build --out out {QUICK} {MINE}"));
    let before = sandbox.read("out/debut_book.c");
    run(&sandbox, &format!("build --out out {QUICK}"));
    assert!(sandbox.read("out/debut_book.c") == before);
}

#[test]
fn a_folder_whose_table_is_missing_is_not_keyed_anew() {
    let sandbox = sandbox();
    run(&sandbox, &format!("book convert a.pgn out/ {MINE}"));
    for name in ["debut_book.c", "book_session.json"] {
        sandbox.write(&format!("old/{name}"), sandbox.read(&format!("out/{name}")));
        refused(&sandbox, "book convert b.pgn old/", "are unknown");
    }
    run(&sandbox, "book convert b.pgn old/ --zobrist mine.h --key-en-passant adjacent");
    assert_eq!(keys(&sandbox, "old")["scheme"]["turn"], "white");
}

#[test]
fn a_table_in_the_working_folder_is_used_or_refused() {
    let sandbox = sandbox();
    run(&sandbox, "book convert a.pgn plain/");
    run(&sandbox, &format!("book convert a.pgn mine/ {MINE}"));
    sandbox.write("zobrist_table.h", sandbox.read("mine.h"));
    refused(&sandbox, &format!("build --out out {QUICK}"), "--known-key");
    refused(&sandbox, "book convert a.pgn plain/", "zobrist_table.h is not the table");
    run(&sandbox, "book convert a.pgn a.bin");
    sandbox.write("book_session.json", sandbox.read("mine/book_session.json"));
    run(&sandbox, "book convert a.pgn out/");
    assert_eq!(sandbox.text("out/debut_book.c"), sandbox.text("mine/debut_book.c"));
}

#[test]
fn a_session_with_a_wrong_row_gives_no_scheme_but_is_verified() {
    let sandbox = sandbox();
    run(&sandbox, &format!("book convert a.pgn out/ {MINE}"));
    let mut session: Value = sandbox.text("out/book_session.json").parse().unwrap();
    session["lines"][0][1] = serde_json::json!(["b2b3"]);
    sandbox.write("old/book_session.json", session.to_string());
    sandbox.write("old/zobrist_table.h", sandbox.read("mine.h"));
    refused(&sandbox, "book convert b.pgn old/", "gets 2 of 3");
    let verified = sandbox.run(&["book", "verify", "old/book_session.json", "--json"]);
    assert!(String::from_utf8_lossy(&verified.stdout).contains("wrong_key"), "{verified:?}");
}

#[test]
fn one_key_of_the_firmware_gives_its_scheme() {
    let sandbox = sandbox();
    for scheme in ["literal", "polyglot"] {
        let flags = format!("--zobrist mine.h --key-scheme {scheme}");
        let known = |moves: &str| {
            let key = run(&sandbox, &format!("book key --moves {moves} {flags}"))["key"].take();
            format!("--zobrist mine.h --known-key {moves}={}", key.as_str().unwrap())
        };
        run(&sandbox, &format!("book convert a.pgn named.c {flags}"));
        let convert = "book convert a.pgn found.c";
        refused(&sandbox, &format!("{convert} {}", known("Nf3")), "1. e4 e6 2. Ke2 d5=KEY");
        run(&sandbox, &format!("{convert} {}", known("e4 _ e6 _ Ke2 _ d5")));
        assert_eq!(sandbox.text("found.c"), sandbox.text("named.c"));
    }
    refused(&sandbox, "book key --zobrist mine.h --known-key e4=7", "no key scheme gives");
    refused(&sandbox, "book key --known-key e4", "an equals sign");
}
