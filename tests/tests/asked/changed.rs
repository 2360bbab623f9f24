//! Devices and engines that change between two commands.

use serde_json::Value;
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, worker},
};

use crate::{ANALYSE, MATCH, compile, sandbox, script, words};

/// No daemon, one with a worker of its own, or one with a worker in another process.
fn daemons(sandbox: &Sandbox, place: &str, flags: &[&str]) -> Option<(Coordinator, Vec<Process>)> {
    match place {
        "here" => None,
        "own" => {
            Some((Coordinator::start(sandbox, &[&["--workers", "1"], flags].concat()), vec![]))
        }
        _ => {
            let coordinator = Coordinator::start(sandbox, &["--workers", "0"]);
            let worker = worker(&coordinator.grpc, flags);
            coordinator.wait_for_workers(1);
            Some((coordinator, vec![worker]))
        }
    }
}

#[test]
fn a_recompiled_device_plays_its_own_games() {
    let games = |sandbox: &Sandbox, device: &str| {
        sandbox.ok(&words(&format!("{MATCH} --device {device}")));
        sandbox.text("out.pgn")
    };
    let fresh = sandbox();
    let expected = games(&fresh, &compile(&fresh, "micro", 2));
    for (place, is_hidden) in [("here", true), ("own", false), ("own", true), ("remote", false)] {
        let sandbox = sandbox();
        let mut path = compile(&sandbox, "micro", 1);
        if is_hidden {
            path = script(&sandbox, "start.sh", &format!("exec {path}"));
        }
        let offer = format!("small={path}");
        let daemons = daemons(&sandbox, place, &["--device", &offer]);
        let device = if daemons.is_some() { "small" } else { &offer };
        assert_ne!(games(&sandbox, device), expected, "{place}");
        compile(&sandbox, "micro", 2);
        assert_eq!(games(&sandbox, device), expected, "{place}");
    }
}

#[test]
fn an_engine_that_is_replaced_behind_its_script_gives_its_own_analyses() {
    for place in ["here", "own", "remote"] {
        let sandbox = sandbox();
        let inner = script(&sandbox, "inner", "exec /usr/games/stockfish");
        let outer = script(&sandbox, "outer", &format!("exec {inner}"));
        let _daemons = daemons(&sandbox, place, &["--engine", &outer]);
        let flags = if place == "here" { "--engine outer" } else { "" };
        let analysis = || -> Value {
            serde_json::from_str(&sandbox.ok(&words(&format!("{ANALYSE} {flags}")))).unwrap()
        };
        let before = analysis();
        let classical = "(echo setoption name Use NNUE value false; cat) | /usr/games/stockfish";
        script(&sandbox, "inner", classical);
        let after = analysis();
        assert_eq!(after["engine"], before["engine"]);
        assert_ne!(after["lines"], before["lines"], "{place}");
    }
}
