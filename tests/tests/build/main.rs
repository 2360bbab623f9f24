//! `tabiya build`, `evaluate` and `fit-model`, with real Stockfish.

mod choices;
mod evaluate;
mod openings;
mod people;
mod quality;
mod recipes;
mod refusals;
mod repeatable;
mod settings;
#[cfg(unix)]
mod tailoring;

use serde_json::Value;
use tabiya_tests::{Sandbox, project_root};

/// Builds into `out` with very short searches, and gives the report. The book must verify.
#[track_caller]
fn build(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Value {
    let report = sandbox.json(&[&["build", "--out", out, "--nodes", "1000"], flags].concat());
    sandbox.ok(&["book", "verify", &format!("{out}/debut_book.c")]);
    report
}

/// Each entry's line, with its move.
fn lines(report: &Value) -> Vec<&str> {
    report["moves"].as_array().unwrap().iter().map(|one| one["line"].as_str().unwrap()).collect()
}

/// The PGN of so many games of each kind.
fn games(kinds: &[(usize, &str)]) -> String {
    let games = kinds.iter().flat_map(|&(times, moves)| std::iter::repeat_n(moves, times));
    games.enumerate().map(|(round, moves)| format!("[Round \"{round}\"]\n\n{moves}\n\n")).collect()
}

fn fixture(name: &str) -> String {
    project_root().join("tests/fixtures/build").join(name).display().to_string()
}
