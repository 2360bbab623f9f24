//! `tabiya almanac`, from PGN to its output.

mod model;
mod output;
mod preparing;
mod vetting;

use serde_json::Value;
use tabiya_shared::line::Line;
use tabiya_tests::Sandbox;

/// Moves, and how many games with them White won, drew and lost.
type Games<'a> = (&'a str, [usize; 3]);

/// The flags of the model with no smoothing and no move left out.
const BARE: [&str; 4] = ["--smoothing", "0", "--min-games", "1"];

/// PGN of `games` between players of the given ratings. No two games have the same tags.
fn pgn(games: &[Games], [white, black]: [u32; 2]) -> String {
    let mut text = String::new();
    for (moves, counts) in games {
        let line: Line = moves.parse().unwrap();
        for (result, &count) in ["1-0", "1/2-1/2", "0-1"].iter().zip(counts) {
            for round in 0..count {
                text += &format!(
                    "[Event \"Test\"]\n[Round \"{round}\"]\n[White \"W{round}\"]\n[Black \"B\"]\n\
                     [WhiteElo \"{white}\"]\n[BlackElo \"{black}\"]\n[Result \"{result}\"]\n\n\
                     {line} {result}\n\n"
                );
            }
        }
    }
    text
}

fn stored(pgn: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", pgn);
    sandbox.ok(&["ingest", "games.pgn", "--min-games", "1"]);
    sandbox
}

fn with_games(games: &[Games]) -> Sandbox {
    stored(&pgn(games, [1500, 1500]))
}

fn bare(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.json(&[&["almanac"], args, &BARE].concat())
}

fn sans(report: &Value) -> Vec<&str> {
    let instructions = report["instructions"].as_array().unwrap();
    instructions.iter().map(|one| one["san"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-9, "{value} is not {expected}");
}
