//! What an engine's author does: suites of openings, many positions at once, and analyses in and out.

mod analyses;
mod batches;
mod readers;
mod suite;

use serde_json::Value;
use tabiya_tests::{Sandbox, synthetic};

const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";

/// A store of `games` synthetic games.
fn stored(games: u64) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, games));
    sandbox.ok(&["ingest", "games.pgn"]);
    sandbox
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
