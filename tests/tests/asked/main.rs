//! What ran is what was asked for, and its figures can be trusted.

#![cfg(target_os = "linux")]

mod changed;
mod flags;
mod judging;
mod limits;

use std::process::Command;

use tabiya_tests::Sandbox;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\n";
const ANALYSE: &str = "analyse start.epd --nodes 2000";
const MATCH: &str = "match book.pgn --opponent net --rounds 2 --pgn out.pgn";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("start.epd", START);
    sandbox.write("book.pgn", "1. e4 (1. d4 d5) c5 *");
    sandbox.write("net", tabiya_tests::cluster::NETWORK);
    sandbox
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// Writes a program, and gives its path. Another process copies it, since a file that this one
/// wrote could be busy in another test's fork.
fn script(sandbox: &Sandbox, name: &str, body: &str) -> String {
    sandbox.write("source", format!("#!/bin/sh\n{body}\n"));
    let [source, path] = ["source", name].map(|name| sandbox.path(name));
    assert!(Command::new("install").args([&source, &path]).status().unwrap().success());
    path.display().to_string()
}

/// Compiles a device: Fairy-Max, which searches to `depth` when it is asked for 3. Every build
/// plays the same at other depths, and so plays the same sample game.
fn compile(sandbox: &Sandbox, name: &str, depth: u32) -> String {
    let filter = format!("sed -u -e /^uci$/d -e 's/^sd 3$/sd {depth}/' | /usr/games/fairymax 16");
    sandbox.write("main.c", format!("#include <stdlib.h>\nint main() {{ system(\"{filter}\"); }}"));
    let (source, path) = (sandbox.path("main.c"), sandbox.path(name));
    assert!(Command::new("gcc").arg(source).arg("-o").arg(&path).status().unwrap().success());
    path.display().to_string()
}
