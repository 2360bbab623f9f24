//! What each command prints with `--json`.

use serde_json::Value;
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{golden::Golden, sandbox};

/// What `command` prints, also when it fails. An underscore joins the moves of a line.
fn printed(sandbox: &Sandbox, command: &str) -> Value {
    let is_line = |word: &str| !word.contains(['.', '/']);
    let word = |word: &str| if is_line(word) { word.replace('_', " ") } else { word.into() };
    let words: Vec<String> = command.split(' ').chain(["--json"]).map(word).collect();
    let output = sandbox.run(&Vec::from_iter(words.iter().map(String::as_str)));
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{command}: {}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
fn books() {
    let (sandbox, mut golden) = (sandbox(), Golden::default());
    sandbox.write("faulty.c", "const BookEntry debut_book[] = {{0x2, 796, 1}, {0x1, 796, 1}};");
    for command in [
        "book convert a.pgn a.bin --side black",
        "book convert b.pgn b.json --side black",
        "book show a.bin",
        "book show b.json",
        "book verify a.bin",
        "book verify faulty.c",
        "book probe a.bin --moves e4",
        "book key --moves e4_c5",
        "book diff a.bin b.json",
        "book merge a.bin b.json --out merged.bin",
        "book trim merged.bin --budget 2 --out trimmed.bin",
    ] {
        golden.values(command, &printed(&sandbox, command));
    }
    golden.compare_with("books.txt");
}

#[test]
fn games_and_the_store() {
    let (sandbox, mut golden) = (sandbox(), Golden::default());
    for command in [
        "ingest games.pgn own.pgn openings.tsv",
        "sources list",
        "analyse positions.epd --nodes 2000 --multipv 2",
        "query --moves e4",
        "query --batch positions.epd",
        "analyses export analyses.jsonl",
        "analyses import analyses.jsonl",
        "suite --count 2 --plies 2 --nodes 500 --max-cp 500 --out suite.epd",
        "fit-model --out people.model",
        "almanac --side black --moves e4 --min-games 5 --toward even",
        "almanac --side black --budget 3 --min-games 5 --vet --nodes 500 --focus own.pgn",
        "review a.pgn --games own.pgn --player Ann --nodes 500",
        "sources remove own.pgn",
        "store stats",
        "store check",
        "store repair",
        "store backup backup.tar",
        "store restore backup.tar --store other",
    ] {
        golden.fields(command, &printed(&sandbox, command));
    }
    golden.compare_with("games.txt");
}

#[test]
fn builds_matches_and_releases() {
    let (sandbox, mut golden) = (sandbox(), Golden::default());
    sandbox.ok(&["ingest", "games.pgn", "openings.tsv"]);
    for command in [
        "build --out book --budget 6 --nodes 300 --name main --focus own.pgn",
        "build --out level --budget 4 --nodes 300 --level 1200",
        "build --out staged --strategy staged --stages 2,2 --nodes 300",
        "build --out almanac --strategy almanac --budget 4",
        "build --out device --budget 3 --nodes 300 --device fairymax --device-depth 1 --learn 4",
        "evaluate book/book.bin --nodes 500",
        "match book/book.bin level/book.bin --device fairymax --device-depth 1 --rounds 2 --sprt 0,20",
        "match book/book.bin --device fairymax --device-depth 1 --rounds 2 --quick --quick-nodes 300",
        "releases rebuild small --config recipes.toml",
        "releases list",
        "releases show small",
        "releases fetch small --out fetched",
        "releases promote small 1",
    ] {
        golden.fields(command, &printed(&sandbox, command));
    }
    golden.compare_with("builds.txt");
}

#[test]
fn a_daemon_and_its_runs() {
    let (sandbox, mut golden) = (sandbox(), Golden::default());
    let daemon = Coordinator::start(&sandbox, &["--workers", "1"]);
    golden.fields("serve", &serde_json::from_str(&daemon.process.output()).unwrap());
    sandbox.ok(&["ingest", "games.pgn"]);
    sandbox.fails(&["build", "--out", "book", "--ratings", "2500", "--since", "2099-01"], "filter");
    for command in ["runs list", "runs show 2", "runs fetch 1", "status", "edit a.pgn --no-browser"]
    {
        golden.fields(command, &printed(&sandbox, command));
    }
    golden.compare_with("daemon.txt");
}
