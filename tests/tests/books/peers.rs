//! Other programs read what Tabiya writes, and Tabiya reads theirs.

use std::{fs::File, process::Command};

use tabiya_shared::{line::Line, notation};
use tabiya_tests::{Sandbox, python};

use crate::samples::{GNUCHESS, GNUCHESS_BOOK, fixture, output, publish, real_book};

#[test]
fn python_chess_and_a_binary_search_in_c_find_every_entry() {
    let sandbox = Sandbox::default();
    publish(&sandbox, &real_book(1500, 1), &[]);
    let rows = output(python().arg(fixture("check_folder.py")).arg(sandbox.path("out")));
    sandbox.write("rows.txt", rows);
    output(
        Command::new("gcc")
            .args([
                "-std=c99",
                "-pedantic",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-I.",
                "-o",
                "search",
                "debut_book.c",
            ])
            .arg(fixture("search.c"))
            .current_dir(sandbox.path("out")),
    );
    let rows = File::open(sandbox.path("rows.txt")).unwrap();
    assert_eq!(output(Command::new(sandbox.path("out/search")).stdin(rows)), "1500 of 1500\n");
}

#[test]
fn gnuchess_book_probes_as_in_python_chess() {
    let games = output(python().arg(fixture("probe_polyglot.py")).args([GNUCHESS_BOOK, "60"]));
    assert!(games.contains("e1g1:") && games.lines().count() > 500);
    for (moves, expected) in games.lines().map(|row| row.split_once('|').unwrap()) {
        let found = GNUCHESS.moves(&moves.parse::<Line>().unwrap().end());
        let mut found: Vec<_> =
            found.iter().map(|&(m, weight)| format!("{}:{weight}", notation::uci(m))).collect();
        found.sort();
        assert_eq!(found.join(" "), expected.trim(), "after {moves}");
    }
}

#[test]
fn gnuchess_book_gets_most_positions_back_and_loses_no_entry() {
    let sandbox = Sandbox::default();
    let shown = sandbox.json(&["book", "show", GNUCHESS_BOOK, "--limit", "1"]);
    let entries = std::fs::metadata(GNUCHESS_BOOK).unwrap().len() / 16;
    assert_eq!(shown["entries"], entries);
    // The book was pruned move by move, which left a tenth of it behind wide gaps.
    assert!(shown["unknown"].as_u64().unwrap() < entries / 9, "{shown}");
    assert_eq!(sandbox.json(&["book", "convert", GNUCHESS_BOOK, "copy.bin"])["entries"], entries);
}
