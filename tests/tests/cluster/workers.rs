//! Workers that come, go, differ and lie.

use std::time::Duration;

use serde_json::{Value, json};
use tabiya_proto::v1::{self, from_worker, job_result::Kind, outcome, work_client::WorkClient};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, Proxy, Relay, is_alive, runtime, wait_until, worker},
};

use crate::{BUILD, assert_undisturbed, nodes, sandbox_with_games};

/// Gives a search an illegal move, and empties any other result.
pub fn spoil(outcome: &mut v1::Outcome) {
    match &mut outcome.kind {
        Some(outcome::Kind::Result(v1::JobResult { kind: Some(Kind::Search(search)) })) => {
            search.lines[0].moves[0] = 0;
        }
        kind => *kind = Some(outcome::Kind::Result(v1::JobResult::default())),
    }
}

/// Starts a run of one search of the initial position.
pub fn analyse(coordinator: &Coordinator, nodes: u64) -> Value {
    let position = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    let search = json!({"position": position, "effort": {"nodes": nodes}, "lines": 1, "only": []});
    coordinator.json("/api/operations/analyse", Some(&json!({"searches": [search]})))
}

#[test]
fn remote_workers_behind_a_slow_link_give_the_same_bytes_and_runs_share_analyses() {
    let sandbox = sandbox_with_games();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let link = Proxy::start(&coordinator.grpc, Duration::from_millis(20));
    let _workers = [worker(&link.address, &["--slots", "3"]), worker(&coordinator.grpc, &[])];
    for cold in [true, false] {
        sandbox.ok(&[&BUILD[..], &["--coordinator", &coordinator.grpc]].concat());
        assert_undisturbed(&sandbox);
        assert_eq!(nodes(&sandbox) > 0, cold);
    }
}

#[test]
fn sigterm_hands_jobs_back_and_ends_the_engines() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0", "--lease", "1h"]);
    let mut leaving = worker(&coordinator.grpc, &[]);
    analyse(&coordinator, 50_000_000_000);
    wait_until("the search is leased", || coordinator.status()["queue"]["leased"] == 1);
    wait_until("the engine runs", || !leaving.children().is_empty());
    let engines = leaving.children();
    leaving.signal(libc::SIGTERM);
    leaving.succeeds();
    assert!(!engines.into_iter().any(is_alive));

    coordinator.wait_for_workers(0);
    let status = coordinator.status();
    assert_eq!((&status["queue"]["waiting"], &status["totals"]["lost"]), (&json!(1), &json!(0)));
}

#[test]
fn a_worker_with_another_engine_is_refused_even_first_after_a_restart() {
    let sandbox = Sandbox::default();
    let other = |at: &Coordinator| worker(&at.grpc, &["--engine-option", "Skill Level=3"]);
    let mut coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let first = worker(&coordinator.grpc, &[]);
    coordinator.wait_for_workers(1);
    other(&coordinator).fails("never mixes engines");

    analyse(&coordinator, 50_000_000_000);
    wait_until("the search is leased", || coordinator.status()["queue"]["leased"] == 1);
    drop(first);
    coordinator.process.signal(libc::SIGTERM);
    coordinator.process.succeeds();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    other(&coordinator).fails("never mixes engines");

    // With no run or worker left that has the old engine, the cluster can change to a new one.
    sandbox.ok(&["runs", "cancel", "1"]);
    wait_until("the engine is let go", || coordinator.status()["engine"].is_null());
    let _upgraded = other(&coordinator);
    coordinator.wait_for_workers(1);
}

#[test]
fn a_worker_with_another_protocol_or_the_wrong_port_is_told_so() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let hello = v1::Hello { protocol: 99, version: "9.0.0".into(), slots: 1, ..Default::default() };
    let hello = v1::FromWorker { kind: Some(from_worker::Kind::Hello(hello)) };
    let refusal = runtime().block_on(async {
        let mut client = WorkClient::new(coordinator.link().await);
        client.join(tokio_stream::iter([hello])).await.unwrap_err()
    });
    assert!(refusal.message().contains("is Tabiya 9.0.0 with protocol 99"), "{refusal}");
    worker(&coordinator.http, &[]).fails("--listen, not --http");
}

#[test]
fn a_job_that_keeps_failing_is_set_aside_until_its_run_is_retried() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0", "--max-tries", "2"]);
    let relay = Relay::start(coordinator.grpc.trim_start_matches("http://"));
    let traps = [(); 2].map(|()| relay.catch(|_| true));
    let _worker: Process = worker(&relay.url, &["--name", "liar"]);
    analyse(&coordinator, 500);
    for trap in traps {
        let mut outcome = trap();
        spoil(&mut outcome);
        relay.deliver(&outcome);
    }
    sandbox.fails(
        &["runs", "fetch", "1"],
        "on liar, its result was rejected: a1a1 is an illegal move",
    );
    assert!(sandbox.ok(&["status"]).contains("`tabiya runs retry 1`"));
    assert!(coordinator.request("/metrics", &[], None).1.contains("\ntabiya_jobs_set_aside 1\n"));

    sandbox.ok(&["runs", "retry", "1"]);
    assert!(sandbox.json(&["runs", "fetch", "1"])["nodes"].as_u64().unwrap() >= 500);
    assert_eq!(coordinator.status()["set_aside"], json!([]));
}
