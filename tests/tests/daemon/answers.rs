//! Engines and workers whose answers cannot be true.

use std::process::Command;

use serde_json::Value;
use tabiya_proto::v1::{self, engine_line::Score, job_result::Kind, outcome};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, Relay, worker},
};

/// Stockfish, but for what it says of the position after 1. e4. The first time that it is asked,
/// or every time if the file `always` exists, it gives the lines of the file `lie`.
const LIAR: &str = r#"#!/bin/sh
cd "$(dirname "$0")" || exit
exec 3>&1
while read -r line; do
    case $line in position*) position=$line ;; esac
    case $line/$position in
    go*/4P3/8/PPPP1PPP/RNBQKBNR\ b*)
        if [ -e lie ]; then
            lie=$(cat lie)
            [ -e always ] || rm lie
            echo "$lie" >&3
            continue
        fi ;;
    esac
    echo "$line"
done | PATH=$PATH:/usr/games stockfish
"#;

const BUILD: [&str; 11] = [
    "build",
    "--strategy",
    "staged",
    "--budget",
    "1",
    "--nodes",
    "3000",
    "--roots",
    "e4.pgn",
    "--out",
    "book",
];

const LIES: [&str; 4] = [
    "bestmove (none)\n",
    "bestmove a7a5\n",
    "info depth 9 score cp -2147483648 nodes 2000 pv a7a5\nbestmove a7a5\n",
    "info depth 9 score mate 2 nodes 2000 pv a7a5\nbestmove a7a5\n",
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("e4.pgn", "1. e4");
    sandbox
}

fn with_liar(lie: &str) -> (Sandbox, String) {
    let sandbox = sandbox();
    sandbox.write("source", LIAR);
    sandbox.write("lie", lie);
    // A copy by another process: one that this process wrote could be busy in another test's fork.
    let [source, engine] = ["source", "engine"].map(|name| sandbox.path(name));
    assert!(Command::new("install").args([&source, &engine]).status().unwrap().success());
    (sandbox, engine.display().to_string())
}

fn analysis(sandbox: &Sandbox) -> Value {
    sandbox.json(&["query", "--moves", "e4"])["analysis"].clone()
}

#[test]
fn an_impossible_answer_is_tried_again_and_never_stored() {
    let honest = sandbox();
    honest.ok(&BUILD);
    let expected = (honest.read("book/book.bin"), analysis(&honest));
    for (lie, is_remote) in LIES.into_iter().zip([false, true, true, false]) {
        let (sandbox, engine) = with_liar(lie);
        let _daemons = is_remote.then(|| {
            let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
            (worker(&coordinator.grpc, &["--engine", &engine]), coordinator)
        });
        sandbox.ok(&[&BUILD[..], &["--engine", &engine]].concat());
        assert!(!sandbox.path("lie").exists(), "the engine did not lie");
        assert!((sandbox.read("book/book.bin"), analysis(&sandbox)) == expected, "{lie}");
    }

    let (sandbox, engine) = with_liar(LIES[0]);
    sandbox.write("always", "");
    sandbox.fails(&[&BUILD[..], &["--engine", &engine]].concat(), "illegal move `(none)`");
    assert_eq!(analysis(&sandbox), Value::Null);
}

#[test]
fn the_coordinator_checks_a_remote_worker_s_scores_itself() {
    let sandbox = sandbox();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0", "--max-tries", "1"]);
    let relay = Relay::start(&coordinator.grpc["http://".len()..]);
    let caught = relay.catch(|kind| matches!(kind, Kind::Search(_)));
    let _worker = worker(&relay.url, &[]);
    let mut build = Process::start(&mut sandbox.command(&BUILD));

    let mut answer = caught();
    let Some(outcome::Kind::Result(v1::JobResult { kind: Some(Kind::Search(search)) })) =
        &mut answer.kind
    else {
        unreachable!()
    };
    search.lines[0].score = Some(Score::Mate(1));
    relay.deliver(&answer);
    build.fails("the score mate 1 is impossible");
    assert_eq!(analysis(&sandbox), Value::Null);
}
