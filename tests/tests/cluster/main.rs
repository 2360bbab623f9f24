//! Jobs, workers, runs and access, with real processes.

#![cfg(unix)]

mod access;
mod almanac;
mod deployments;
mod editor;
mod engines;
mod faults;
#[cfg(target_os = "linux")]
mod recovery;
mod redis;
mod runs;
mod tls;
mod workers;

use std::sync::OnceLock;

use tabiya_tests::{Sandbox, synthetic};

/// A small build that parses, counts and searches.
const BUILD: [&str; 9] =
    ["build", "--games", "games.pgn", "--budget", "24", "--nodes", "1000", "--out", "book"];

/// The files that must be the same, byte for byte, however they were built.
fn book(sandbox: &Sandbox) -> [Vec<u8>; 3] {
    ["book/book.bin", "book/debut_book.c", "book/book_session.json"].map(|name| sandbox.read(name))
}

fn sandbox_with_games() -> Sandbox {
    static GAMES: OnceLock<String> = OnceLock::new();
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", GAMES.get_or_init(|| synthetic::pgn(1, 2000)));
    sandbox
}

/// Checks the book against that of a [`BUILD`] by one embedded worker from an empty store.
#[track_caller]
fn assert_undisturbed(sandbox: &Sandbox) {
    static BOOK: OnceLock<[Vec<u8>; 3]> = OnceLock::new();
    let undisturbed = BOOK.get_or_init(|| {
        let sandbox = sandbox_with_games();
        sandbox.ok(&[&BUILD[..], &["--workers", "1"]].concat());
        book(&sandbox)
    });
    assert!(undisturbed[0].len() >= 20 * 16, "the book is too small to show anything");
    assert!(book(sandbox) == *undisturbed, "the book differs from an undisturbed build's");
}

/// The nodes that the last build searched.
fn nodes(sandbox: &Sandbox) -> u64 {
    let report: serde_json::Value =
        serde_json::from_slice(&sandbox.read("book/report.json")).unwrap();
    report["nodes"].as_u64().unwrap()
}
