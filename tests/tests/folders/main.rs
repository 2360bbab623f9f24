//! A folder is one book, which keeps its keys and its edits.

mod editor;
mod keys;
mod writing;

use tabiya_tests::Sandbox;

const QUICK: &str = "--strategy staged --budget 4 --depth 2 --workers 1";

/// The words of `line`. An underscore that stands alone between two words joins them with a space.
fn words(line: &str) -> Vec<String> {
    line.replace(" _ ", "\0").split_whitespace().map(|word| word.replace('\0', " ")).collect()
}

#[track_caller]
fn run(sandbox: &Sandbox, line: &str) -> serde_json::Value {
    sandbox.json(&words(line).iter().map(String::as_str).collect::<Vec<_>>())
}

#[track_caller]
fn refused(sandbox: &Sandbox, line: &str, cause: &str) {
    sandbox.fails(&words(line).iter().map(String::as_str).collect::<Vec<_>>(), cause);
}

/// A sandbox with two books for Black as PGN, and a firmware's table in `mine.h`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", "1. e4 (1. d4 d5 {[%book 1]}) e5 {[%book 1]} 2. Nf3 Nc6 {[%book 1]} *");
    sandbox.write("b.pgn", "1. e4 c5 {[%book 1]} *");
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..781).map(|_| format!("{:#x}U", random.u32(..))).collect();
    sandbox.write("mine.h", format!("const uint32_t z[781] = {{{}}};", values.join(",")));
    sandbox
}

/// The book's move after `moves`, or nothing.
#[track_caller]
fn reply(sandbox: &Sandbox, book: &str, moves: &str) -> String {
    let found = sandbox.json(&["book", "probe", book, "--moves", moves]);
    found["moves"][0]["san"].as_str().unwrap_or_default().into()
}
