//! Matches on a daemon, whose workers offer devices by name.

use serde_json::json;
use tabiya_tests::cluster::{Coordinator, Process, Redis, wait_until, worker};

use crate::{args, play, quirky, sandbox};

#[test]
fn only_workers_with_the_device_play_and_losing_one_changes_nothing() {
    let (sandbox, flags) = (sandbox(), "sound.pgn --opponent net --rounds 24 --pgn out.pgn");
    let (expected, pgn) = (play(&sandbox, flags).0, sandbox.text("out.pgn"));

    let redis = Redis::start(&sandbox.path(""), &[]);
    let url = format!("redis://{}", redis.address);
    let serve = ["--store", "cluster", "--workers", "0", "--redis", &url];
    let coordinator = Coordinator::start(&sandbox, &serve);
    let join =
        |name: &str, device: &str| worker(&coordinator.grpc, &["--name", name, "--device", device]);
    let micro = format!("micro={}", quirky());
    let first = join("first", &micro);
    coordinator.wait_for_workers(1);
    let _others =
        [join("other build", "micro=stockfish"), worker(&coordinator.grpc, &["--name", "plain"])];
    coordinator.wait_for_workers(3);

    let flags = format!(
        "{flags} --device micro --device-depth 1 --json --coordinator {}",
        coordinator.grpc
    );
    std::fs::remove_file(sandbox.path("out.pgn")).unwrap();
    let mut client = Process::start(&mut sandbox.command(&args(&flags)));
    wait_until("a job is done", || coordinator.status()["totals"]["done"] != 0);
    drop(first);
    let _second = join("second", &micro);
    wait_until("the match ends", || !client.is_running());
    assert_eq!(serde_json::from_str::<serde_json::Value>(&client.output()).unwrap(), expected);
    assert_eq!(sandbox.text("out.pgn"), pgn);

    let status = coordinator.status();
    assert_eq!(status["totals"]["failed"], 0);
    for worker in status["workers"].as_array().unwrap() {
        assert!(worker["name"] == "second" || worker["done"] == 0, "{worker}");
    }
    let stage = &coordinator.json("/api/runs/1", None)["stage"]["name"];
    assert!(stage.as_str().unwrap().contains(" ± "), "{stage}");
}

#[test]
fn a_match_whose_device_is_replaced_fails_with_the_cause() {
    let sandbox = sandbox();
    let coordinator = Coordinator::start(&sandbox, &["--store", "cluster", "--workers", "0"]);
    let first = worker(&coordinator.grpc, &["--device", "micro=fairymax"]);
    coordinator.wait_for_workers(1);
    let flags = format!(
        "sound.pgn --opponent net --rounds 100000 --device micro --device-depth 1 --coordinator {}",
        coordinator.grpc
    );
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.fails(&args(&flags), "the workers now have only Stockfish"));
        wait_until("a job is done", || coordinator.status()["totals"]["done"] != 0);
        drop(first);
        worker(&coordinator.grpc, &["--device", "micro=stockfish"])
    });
}

#[test]
fn a_daemon_plays_with_its_own_device_and_no_request_names_a_program() {
    let sandbox = sandbox();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "1", "--device", &quirky()]);
    assert_eq!(play(&sandbox, "sound.pgn --opponent net --rounds 1").0["books"][0]["games"], 1);

    let conditions = json!({"device": {"name": quirky()}});
    let request = json!({"books": [{"name": "a", "book": {}}], "conditions": conditions});
    let (status, text) =
        coordinator.request("/api/operations/match", &[], Some(&request.to_string()));
    assert!(status == 400 && text.contains("no request may name a program"), "{status} {text}");
}
