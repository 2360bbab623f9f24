//! A Redis that is not there yet, and one that will never do.

use std::net::TcpListener;

use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, Redis, wait_until},
    synthetic,
};

use crate::SERVE;

fn readiness(coordinator: &Coordinator) -> (u16, String) {
    coordinator.request("/readyz", &[], None)
}

#[test]
fn a_daemon_starts_without_redis_and_its_runs_wait_for_it() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 20));
    let socket = sandbox.path("redis.sock").display().to_string();
    let coordinator = Coordinator::start(&sandbox, &["--redis", &format!("unix://{socket}")]);
    let (status, text) = readiness(&coordinator);
    assert!(status == 503 && text.contains("Redis"), "{status} {text}");
    assert_eq!(coordinator.request("/healthz", &[], None).0, 200);
    sandbox.ok(&["query"]);

    let mut ingest = Process::start(&mut sandbox.command(&["ingest", "games.pgn"]));
    wait_until("its job waits", || coordinator.status()["queue"]["waiting"] == 1);
    let _redis = Redis::start(&sandbox.path("redis"), &["--unixsocket", &socket]);
    ingest.succeeds();
    wait_until("the daemon is ready", || readiness(&coordinator).0 == 200);
}

#[test]
fn a_redis_that_never_answers_leaves_the_daemon_answering() {
    let (sandbox, silent) = (Sandbox::default(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("redis://{}", silent.local_addr().unwrap());
    let coordinator = Coordinator::start(&sandbox, &["--redis", &url]);
    assert_eq!(readiness(&coordinator).0, 503);
    assert!(sandbox.ok(&["status"]).contains("DOWN: cannot use Redis"));
}

#[test]
fn redis_cluster_is_refused_by_name_at_the_start_or_when_it_appears() {
    let sandbox = Sandbox::default();
    let socket = sandbox.path("redis.sock").display().to_string();
    let coordinator = Coordinator::start(&sandbox, &["--redis", &format!("unix://{socket}")]);
    // A node's second port is by default 10,000 above its first, which may be no port at all.
    let bus = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let args = ["--cluster-enabled", "yes", "--cluster-port", &bus, "--unixsocket", &socket];
    let redis = Redis::start(&sandbox.path("redis"), &args);
    // With every slot, the node would serve any prefix.
    assert_eq!(redis.ask(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]), "OK");
    wait_until("the status names it", || {
        coordinator.status()["queue"]["error"].to_string().contains("Redis Cluster")
    });
    drop(coordinator);

    for database in ["", "/1"] {
        let url = format!("redis://{}{database}", redis.address);
        let mut serve = sandbox.command(&[&SERVE[..], &["--redis", &url]].concat());
        Process::start(&mut serve).fails("Redis Cluster, which is not supported");
    }
}
