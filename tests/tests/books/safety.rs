//! No file of the user's is ever lost.

use std::{collections::BTreeMap, fs};

use tabiya_tests::Sandbox;

use crate::samples::{header, small};

const AGAIN: [&str; 4] = ["book", "convert", "small.pgn", "out/"];

fn folder(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(sandbox.path("out")).unwrap().map(Result::unwrap);
    files
        .map(|file| {
            (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap_or_default())
        })
        .collect()
}

fn backups(sandbox: &Sandbox) -> Vec<String> {
    folder(sandbox).into_keys().filter(|name| name.ends_with(".bak")).collect()
}

#[test]
fn only_the_users_work_is_backed_up_and_no_backup_is_replaced() {
    let sandbox = small(&[]);
    sandbox.ok(&AGAIN);
    assert!(backups(&sandbox).is_empty());
    for edit in ["first", "second", "first"] {
        sandbox.write("out/debut_book.c", edit);
        sandbox.ok(&AGAIN);
    }
    assert_eq!(backups(&sandbox), ["debut_book.c.2.bak", "debut_book.c.bak"]);
    assert_eq!(
        [sandbox.text("out/debut_book.c.bak"), sandbox.text("out/debut_book.c.2.bak")],
        ["first", "second"]
    );

    sandbox.ok(&["book", "convert", "small.pgn", "out/book.bin", "--side", "white"]);
    let converted = sandbox.read("out/book.bin");
    sandbox.ok(&AGAIN);
    assert_eq!(sandbox.read("out/book.bin.bak"), converted);
}

#[test]
fn the_ledger_is_pinned() {
    let sandbox = small(&[]);
    sandbox.write("out/book.bin", "");
    let empty = "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262";
    sandbox.write(
        "out/.tabiya-files.json",
        format!(r#"{{"version": 1, "files": {{"book.bin": "{empty}"}}}}"#),
    );
    sandbox.ok(&AGAIN);
    assert_eq!(backups(&sandbox), ["book_session.json.bak", "debut_book.c.bak"]);
}

#[test]
fn the_users_headers_are_left_alone() {
    let sandbox = small(&[]);
    sandbox.write("out/polyglot.h", "mine");
    sandbox.write("out/README.md", "my own");
    sandbox.write("out/zobrist_table.h", header(1));
    sandbox.fails(&AGAIN, "out/zobrist_table.h is not the table");
    sandbox
        .ok(&[&AGAIN[..], &["--zobrist", "out/zobrist_table.h", "--key-scheme", "literal"]]
            .concat());
    assert_eq!(
        [sandbox.text("out/polyglot.h"), sandbox.text("out/zobrist_table.h")],
        ["mine".into(), header(1)]
    );
    assert_eq!(sandbox.text("out/README.md"), "my own");
}

#[test]
fn files_of_an_earlier_book_do_not_linger() {
    let sandbox = small(&["--format", "packed"]);
    sandbox.ok(&[&AGAIN[..], &["--zobrist", "mine.h", "--key-scheme", "literal"]].concat());
    assert!(
        !sandbox.path("out/debut_book_packed.c").exists()
            && !sandbox.path("out/zobrist_table.h").exists()
    );
}

#[test]
fn one_file_that_cannot_be_replaced_stops_them_all() {
    let sandbox = small(&[]);
    fs::remove_file(sandbox.path("out/tabiya_table.c")).unwrap();
    fs::create_dir(sandbox.path("out/tabiya_table.c")).unwrap();
    let before = folder(&sandbox);
    sandbox.fails(&AGAIN, "tabiya_table.c");
    assert_eq!(folder(&sandbox), before);
}

/// A limit on file size fails a write as a full disk does, and needs no privilege. The books fit
/// under it, and the table, which comes last, does not.
#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_space_changes_nothing() {
    let sandbox = small(&["--zobrist", "polyglot"]);
    sandbox.write("out/debut_book.c", "edited");
    fs::remove_file(sandbox.path("out/zobrist_table.h")).unwrap();
    let before = folder(&sandbox);
    let output = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh"])
        .arg(tabiya_tests::binary("tabiya"))
        .args(AGAIN)
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write out/zobrist_table.h"),
        "{output:?}"
    );
    assert_eq!(folder(&sandbox), before);
}
