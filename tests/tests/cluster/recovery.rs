//! A daemon whose disk fills, whose files are damaged or which keeps dying, and runs that stay what
//! was asked for through all that.

use std::fs::{self, File};

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, wait_until, worker},
    synthetic,
};

use crate::{BUILD, assert_undisturbed, sandbox_with_games, workers::analyse};

fn state(coordinator: &Coordinator, run: u64) -> Value {
    coordinator.json(&format!("/api/runs/{run}"), None)["state"].clone()
}

fn readiness(coordinator: &Coordinator) -> u16 {
    coordinator.request("/readyz", &[], None).0
}

/// Submits a build to a daemon that has no workers, so that it cannot end.
fn submit(sandbox: &Sandbox, coordinator: &Coordinator, args: &[&str]) -> Process {
    let client = Process::start(&mut sandbox.command(args));
    wait_until("the run starts", || coordinator.json("/api/runs", None)[0]["state"] == "running");
    client
}

#[test]
fn a_failed_write_fails_its_run_and_work_goes_on_once_there_is_room() {
    // The first limit stops every write, and the second only that of the index.
    for limit in [1, 100_000] {
        let sandbox = sandbox_with_games();
        let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
        let mut client = submit(&sandbox, &coordinator, &BUILD);
        coordinator.process.limit_files(Some(limit));
        let _worker = worker(&coordinator.grpc, &[]);
        client.fails("File too large");
        assert_eq!((state(&coordinator, 1), readiness(&coordinator)), (json!("failed"), 503));

        assert_eq!(sandbox.json(&["query"])["white"], 0);

        coordinator.process.limit_files(None);
        wait_until("the daemon is ready again", || readiness(&coordinator) == 200);
        sandbox.ok(&["runs", "retry", "1"]);
        sandbox.ok(&["runs", "fetch", "1", "--out", "book"]);
        assert_undisturbed(&sandbox);
        sandbox.ok(&["store", "check"]);
    }
}

#[test]
fn a_run_is_cancelled_on_a_full_disk_and_stays_so() {
    let sandbox = Sandbox::default();
    let mut coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    analyse(&coordinator, 100);
    coordinator.process.limit_files(Some(1));
    assert_eq!(sandbox.json(&["runs", "cancel", "1"])["state"], "cancelled");
    sandbox.fails(&["sources", "remove", "1"], "File too large");
    coordinator.process.limit_files(None);
    wait_until("the end is recorded", || !sandbox.path("tabiya-store/runs/1.input.json").exists());
    coordinator.process.kill();
    assert_eq!(state(&Coordinator::start(&sandbox, &["--workers", "0"]), 1), "cancelled");
}

#[test]
fn a_run_that_the_daemon_keeps_dying_in_is_given_up_but_not_for_orderly_stops() {
    let sandbox = Sandbox::default();
    let mut coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    analyse(&coordinator, 100);
    for signal in [[libc::SIGTERM; 6].as_slice(), &[libc::SIGKILL; 5]].concat() {
        assert_eq!(state(&coordinator, 1), "running");
        coordinator.process.signal(signal);
        coordinator.process.wait();
        coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    }
    sandbox.fails(&["runs", "fetch", "1"], "died 5 times");
    sandbox.ok(&["runs", "retry", "1"]);
    let _worker = worker(&coordinator.grpc, &[]);
    sandbox.ok(&["runs", "fetch", "1"]);
}

#[test]
fn a_resumed_build_has_the_games_and_edits_that_it_was_submitted_with() {
    let sandbox = sandbox_with_games();
    sandbox.write("more.pgn", synthetic::pgn(2, 3000));
    sandbox.ok(&["ingest", "games.pgn"]);
    let mut coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    drop(submit(&sandbox, &coordinator, &[&BUILD[..1], &BUILD[3..]].concat()));
    let book = coordinator.json("/api/books", Some(&json!({"name": "new.json"})));
    let pin = json!({"change": {"add": {"lines": [{"moves": "1. e4 h5"}], "side": "black"}}, "accept": true});
    let book = format!("/api/books/{}", book["id"].as_str().unwrap());
    coordinator.json(&format!("{book}/edits"), Some(&pin));
    coordinator.process.kill();
    sandbox.ok(&["ingest", "more.pgn"]);
    sandbox.ok(&["sources", "remove", "games.pgn"]);
    assert_eq!(sandbox.json(&["store", "stats"])["tables"]["preferences"], 1);
    sandbox.ok(&["store", "backup", "backup.tar"]);
    sandbox.ok(&["store", "restore", "backup.tar", "--store", "copy"]);

    let _coordinator = Coordinator::start(&sandbox, &["--store", "copy"]);
    sandbox.ok(&["runs", "fetch", "1", "--out", "book", "--store", "copy"]);
    assert_undisturbed(&sandbox);
    wait_until("the run's index goes", || {
        fs::read_dir(sandbox.path("copy/indexes")).unwrap().count() == 1
    });
}

#[test]
fn a_named_file_may_grow_under_a_run_but_not_change() {
    for appends in [true, false] {
        let sandbox = sandbox_with_games();
        let mut coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
        drop(submit(&sandbox, &coordinator, &BUILD));
        coordinator.process.kill();
        let (old, new) = (sandbox.text("games.pgn"), synthetic::pgn(2, 3000));
        sandbox.write("games.pgn", if appends { old + &new } else { new + &old });
        let _coordinator = Coordinator::start(&sandbox, &[]);
        if appends {
            sandbox.ok(&["runs", "fetch", "1", "--out", "book"]);
            assert_undisturbed(&sandbox);
        } else {
            sandbox.fails(&["runs", "fetch", "1"], "has changed since the run was submitted");
        }
    }
}

#[test]
fn an_index_that_is_cut_under_a_daemon_is_named_and_repaired_there() {
    let sandbox = sandbox_with_games();
    let coordinator = Coordinator::start(&sandbox, &[]);
    sandbox.ok(&["ingest", "games.pgn"]);
    let answer = coordinator.json("/lichess", None);
    let index =
        fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap().next().unwrap().unwrap();
    File::options().write(true).open(index.path()).unwrap().set_len(100_000).unwrap();
    let (status, text) = coordinator.request("/lichess", &[], None);
    assert!(status == 500 && text.contains("tabiya store repair"), "{status} {text}");
    sandbox.fails(&["store", "check"], "damaged");

    let repaired = sandbox.json(&["store", "repair"]);
    assert!((500..1000).contains(&repaired["kept"]["games"].as_u64().unwrap()), "{repaired}");
    sandbox.ok(&["ingest", repaired["ingest_again"][0].as_str().unwrap()]);
    assert_eq!(coordinator.json("/lichess", None), answer);
    sandbox.ok(&["store", "check"]);
}
