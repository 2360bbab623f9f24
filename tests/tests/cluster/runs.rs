//! Runs, and commands that go through a daemon.

use std::fs::{self, File};

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, wait_until, worker},
    synthetic,
};

use crate::{BUILD, assert_undisturbed, sandbox_with_games, workers::analyse};

#[test]
fn a_run_outlives_its_client_and_its_coordinator_and_is_fetched_later() {
    let (sandbox, machine) = (sandbox_with_games(), Sandbox::default());
    let mut coordinator = Coordinator::start(&machine, &["--workers", "0"]);
    let args = [&BUILD[..], &["--coordinator", &coordinator.grpc]].concat();
    let client = Process::start(&mut sandbox.command(&args));
    wait_until("the run starts", || coordinator.json("/api/runs", None)[0]["state"] == "running");
    drop(client);
    fs::remove_file(sandbox.path("games.pgn")).unwrap();
    coordinator.process.signal(libc::SIGTERM);
    coordinator.process.succeeds();

    let coordinator = Coordinator::start(&machine, &["--workers", "2"]);
    sandbox.ok(&["runs", "fetch", "1", "--out", "book", "--coordinator", &coordinator.grpc]);
    assert_undisturbed(&sandbox);
    assert!(!sandbox.path("tabiya-store").exists());
    assert_eq!(fs::read_dir(machine.path("tabiya-store/uploads")).unwrap().count(), 0);
    let run = &machine.json(&["runs", "list"])[0];
    assert_eq!((&run["operation"], &run["state"]), (&json!("build"), &json!("done")));
}

#[test]
fn while_serve_runs_other_commands_go_through_it() {
    let sandbox = sandbox_with_games();
    sandbox.fails(&["status"], "no `tabiya serve`");
    let mut coordinator = Coordinator::start(&sandbox, &[]);
    assert_eq!(sandbox.json(&["ingest", "games.pgn"])["games"], 2000);
    assert!(!sandbox.path("tabiya-store/uploads").exists(), "a local file needs no upload");
    sandbox.write("more.pgn", synthetic::pgn(2, 50));
    let piped = sandbox
        .command(&["ingest", "-"])
        .stdin(File::open(sandbox.path("more.pgn")).unwrap())
        .output();
    assert!(piped.unwrap().status.success());

    let total = |answer: Value| {
        ["white", "draws", "black"].map(|side| answer[side].as_u64().unwrap()).iter().sum::<u64>()
    };
    assert_eq!(total(sandbox.json(&["query"])), 2050);
    assert_eq!(total(coordinator.json("/lichess", None)), 2050);
    sandbox.ok(&["store", "backup", "backup.tar"]);
    assert_eq!(sandbox.json(&["runs", "list"]).as_array().unwrap().len(), 2, "a query is no run");
    sandbox.fails(
        &["serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"],
        "is in use by process",
    );

    coordinator.process.kill();
    assert_eq!(total(sandbox.json(&["query"])), 2050);
}

#[test]
fn cancelling_withdraws_the_jobs_and_lasts_through_a_restart() {
    let sandbox = Sandbox::default();
    let mut coordinator = Coordinator::start(&sandbox, &["--workers", "1"]);
    analyse(&coordinator, 50_000_000_000);
    wait_until("the search is leased", || coordinator.status()["queue"]["leased"] == 1);
    let mut follower = Process::start(&mut sandbox.command(&["runs", "fetch", "1"]));
    sandbox.ok(&["runs", "cancel", "1"]);
    assert_eq!(follower.wait().code(), Some(130));
    analyse(&coordinator, 100);
    sandbox.ok(&["runs", "fetch", "2"]);

    coordinator.process.kill();
    let _coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    assert_eq!(sandbox.json(&["runs", "show", "1"])["state"], "cancelled");
    sandbox.fails(&["runs", "cancel", "2"], "has already ended");
    sandbox.fails(&["runs", "retry", "2"], "only a failed run");
    sandbox.fails(&["runs", "show", "3"], "there is no run 3");
}

#[test]
fn requests_past_a_limit_are_refused() {
    let sandbox = sandbox_with_games();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0", "--max-upload", "10KiB"]);
    sandbox.fails(&["ingest", "games.pgn", "--coordinator", &coordinator.grpc], "--max-upload");
    let post = |name: &str, body: &str| {
        coordinator.request(&format!("/api/operations/{name}"), &[], Some(body))
    };
    assert!(post("ingest", r#"{"max_ply": 100000}"#).1.contains("--max-ply must be"));
    assert_eq!(post("ingest", &"[".repeat(100_000)).0, 400);
    assert_eq!(post("shell", "{}").0, 404);

    (0..100).for_each(|_| drop(analyse(&coordinator, 100)));
    assert!(post("analyse", r#"{"searches": []}"#).1.contains("100 runs are unfinished"));
    assert_eq!(sandbox.json(&["runs", "show", "9"])["state"], "queued");
    sandbox.ok(&["runs", "cancel", "9"]);
    let _worker = worker(&coordinator.grpc, &[]);
    sandbox.ok(&["runs", "fetch", "100"]);
}

#[test]
fn health_metrics_and_logs_tell_of_runs_and_jobs() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::start(
        &sandbox,
        &["--workers", "1", "--log-format", "json", "--log-level", "debug"],
    );
    analyse(&coordinator, 100);
    sandbox.ok(&["runs", "fetch", "1"]);
    for path in ["/healthz", "/readyz"] {
        assert_eq!(coordinator.request(path, &[], None), (200, "ok".into()));
    }
    wait_until("the job is counted", || coordinator.status()["totals"]["done"] == 1);
    let metrics = coordinator.request("/metrics", &[], None).1;
    for line in ["tabiya_jobs_done_total 1.0", "tabiya_slots 1", "tabiya_runs{state=\"done\"} 1"] {
        assert!(metrics.lines().any(|other| other == line), "{line}: {metrics}");
    }
    let log = coordinator.process.log();
    let mut lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let done = lines.find(|line| line["message"] == "job done").unwrap();
    assert_eq!((&done["run"], done["job"].as_str().unwrap().len()), (&json!(1), 32));
}
