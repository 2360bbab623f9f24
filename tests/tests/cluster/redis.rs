//! The queue in a real Redis server.

use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Redis, certificate, wait_until, worker},
};

use crate::{sandbox_with_games, workers::analyse};

const FREE: [&str; 5] = ["serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"];

#[test]
fn jobs_live_in_a_stream_and_come_back_when_it_loses_them() {
    let sandbox = Sandbox::default();
    let redis = Redis::start(&sandbox.path("redis"), &[]);
    let url = format!("redis://{}", redis.address);
    let args = ["--workers", "0", "--redis", &url, "--redis-prefix", "t", "--engine"];
    let stockfish = which::which("stockfish").unwrap_or("/usr/games/stockfish".into());
    let coordinator =
        Coordinator::start(&sandbox, &[&args[..], &[stockfish.to_str().unwrap()]].concat());
    let length = || redis.ask(&["XLEN", "t:searches"]);
    analyse(&coordinator, 500);
    wait_until("the job is in the stream", || length() == "1");

    redis.ask(&["FLUSHALL"]);
    wait_until("the job is queued again", || length() == "1");
    redis.ask(&["XTRIM", "t:searches", "MAXLEN", "0"]);
    let _worker = worker(&coordinator.grpc, &[]);
    sandbox.ok(&["runs", "fetch", "1"]);
    wait_until("the stream is empty", || length() == "0");

    drop(redis);
    wait_until("the daemon is not ready", || coordinator.request("/readyz", &[], None).0 == 503);
    assert!(sandbox.ok(&["status"]).contains("DOWN: cannot use Redis"));
    assert_eq!(coordinator.request("/lichess", &[], None).0, 200);
}

#[test]
fn a_password_and_tls_work_and_the_password_is_never_shown() {
    let sandbox = sandbox_with_games();
    let [cert, key] = certificate(&sandbox, "redis");
    let args = ["--requirepass", "hush/right", "--tls-cert-file", &cert, "--tls-key-file", &key];
    let redis = Redis::start_tls(&sandbox.path("redis"), &args);
    let url = |password| format!("rediss://:{password}@{}", redis.address);

    for (url, cause) in
        [(url("hush-wrong"), "cannot use Redis"), (url("hush/right"), "--redis must be")]
    {
        let refused = sandbox.run(&[&FREE[..], &["--redis", &url, "--redis-ca", &cert]].concat());
        let message = String::from_utf8(refused.stderr).unwrap();
        assert!(message.contains(cause) && !message.contains("hush"), "{message}");
    }

    let url = url("hush%2Fright");
    let coordinator = Coordinator::start(
        &sandbox,
        &["--redis", &url, "--redis-ca", &cert, "--log-level", "trace"],
    );
    assert_eq!(sandbox.json(&["ingest", "games.pgn"])["games"], 2000);
    drop(redis);
    wait_until("Redis is missed", || coordinator.status()["queue"]["error"].is_string());
    assert!(!(coordinator.process.log() + &sandbox.ok(&["status"])).contains("hush"));
}
