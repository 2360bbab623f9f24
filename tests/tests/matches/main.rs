//! `tabiya match`, with Fairy-Max and Stockfish.

#![cfg(unix)]

mod boards;
mod cluster;
mod devices;
mod rebuilds;
mod results;

use std::process::Output;

use serde_json::Value;
use tabiya_shared::pgn::Tree;
use tabiya_tests::{Sandbox, project_root};

/// Whatever Black answers to 1. e4, these lines give away a bishop.
fn rash() -> String {
    let replies = "a6 a5 b6 c6 c5 d6 d5 e6 e5 f6 f5 g6 g5 h6 h5 Na6 Nc6 Nf6 Nh6";
    replies.split(' ').map(|reply| format!("1. e4 {reply} 2. Ba6 *\n")).collect()
}

/// Two moves against 1. e4 and one against 1. d4.
const SOUND: &str = "1. e4 (1. d4 d5) c5 2. Nf3 d6 *";

/// A folder with `sound.pgn`, and with `net`, which plays at random and takes no time over it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("sound.pgn", SOUND);
    sandbox.write("net", tabiya_tests::cluster::NETWORK);
    sandbox
}

/// `tabiya match` with `flags`, which are parted by spaces.
fn args(flags: &str) -> Vec<&str> {
    ["match"].into_iter().chain(flags.split_whitespace()).collect()
}

/// Plays with `device.sh`, which has the environment `quirks`.
fn play_quirky(sandbox: &Sandbox, quirks: &[(&str, &str)], flags: &str) -> Output {
    let mut command = sandbox.command(&args(flags));
    command.arg("--json").arg("--device").arg(quirky()).envs(quirks.iter().copied());
    command.output().unwrap()
}

fn quirky() -> String {
    project_root().join("tests/tests/matches/device.sh").display().to_string()
}

/// The report and the progress of a match that must succeed.
#[track_caller]
fn outcome(output: Output) -> (Value, String) {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    (serde_json::from_slice(&output.stdout).unwrap(), stderr)
}

/// Plays with Fairy-Max at depth 1.
#[track_caller]
fn play(sandbox: &Sandbox, flags: &str) -> (Value, String) {
    outcome(play_quirky(sandbox, &[], &format!("{flags} --device-depth 1")))
}

fn tag<'a>(game: &'a Tree, name: &str) -> &'a str {
    &game.tags.iter().find(|(known, _)| known == name).unwrap().1
}
