//! Clients that hold connections and do nothing with them.

use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    process::Command,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, certificate, wait_until, worker},
    synthetic,
};

use crate::{SERVE, limited};

/// HTTP/2's preface and an empty frame of settings.
const HTTP2: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const GET: &[u8] = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
const POST: &[u8] = b"POST /api/position HTTP/1.1\r\nHost: localhost\r\n\
      Authorization: Bearer the-secret-of-the-tests\r\nContent-Length: 9000\r\n\r\n";

fn connect(url: &str, first: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(url.split_once("://").unwrap().1).unwrap();
    stream.write_all(first).unwrap();
    stream
}

/// The daemon's gRPC, HTTP and loopback addresses.
fn addresses(sandbox: &Sandbox, coordinator: &Coordinator) -> [String; 3] {
    let local: Value = serde_json::from_slice(&sandbox.read("tabiya-store/daemon.json")).unwrap();
    [&coordinator.grpc[..], &coordinator.http, local["address"].as_str().unwrap()].map(Into::into)
}

/// Sends `drip` now and then until the daemon ends the connection.
fn wait_for_its_end(mut stream: TcpStream, drip: &[u8]) {
    stream.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    wait_until("the connection is dropped", || match stream.read(&mut [0; 4096]) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => stream.write_all(drip).is_err(),
        read => !matches!(read, Ok(1..)),
    });
}

/// Starts a run that waits for a worker with an engine, and a command that follows it.
fn follower(sandbox: &Sandbox, coordinator: &Coordinator) -> Process {
    let position = "4k3/8/8/8/8/8/8/R3K3 w - -";
    let search = json!({"position": position, "effort": {"nodes": 100}, "lines": 1, "only": []});
    coordinator.json("/api/operations/analyse", Some(&json!({"searches": [search]})));
    let follower = Process::start(&mut sandbox.command(&["runs", "fetch", "1"]));
    wait_until("it follows", || follower.log().contains("waiting for a worker"));
    follower
}

#[test]
fn idle_and_slow_connections_are_dropped_and_quiet_sessions_are_not() {
    let (sandbox, secure_sandbox) = (Sandbox::default(), Sandbox::default());
    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let [cert, key] = certificate(&sandbox, "own");
    let flags = ["--workers", "0", "--tls-cert", &cert, "--tls-key", &key];
    let secure = Coordinator::start(&secure_sandbox, &flags);

    let mut follower = follower(&sandbox, &coordinator);
    let idle_worker = worker(&secure.grpc, &["--tls-ca", &cert]);
    wait_until("the worker joins", || idle_worker.log().contains("joined"));
    let mut upload = sandbox.command(&["ingest", "-"]);
    let mut upload = upload.stdin(std::process::Stdio::piped()).spawn().unwrap();

    let [grpc, http, local] = addresses(&sandbox, &coordinator);
    let ping = b"\0\0\x08\x06\0\0\0\0\0pingpong";
    let clients: [(&str, &[u8], &[u8]); 12] = [
        (&grpc, b"", b""),
        (&local, b"", b""),
        (&http, b"", b""),
        (&grpc, HTTP2, ping),
        (&local, HTTP2, ping),
        (&http, HTTP2, ping),
        (&http, GET, b""),
        (&http, b"GET / HTTP/1.1\r\nSlow: ", b"a"),
        (&http, POST, b" "),
        (&secure.grpc, b"", b""),
        (&secure.http, b"", b""),
        (&secure.http, b"\x16\x03\x01\x10\x00", b"\x01"),
    ];
    thread::scope(|scope| {
        for (url, first, drip) in clients {
            scope.spawn(move || wait_for_its_end(connect(url, first), drip));
        }
        // With -quiet, this stays until the other end leaves.
        let mut shaken = Command::new("openssl");
        shaken.args(["s_client", "-quiet", "-connect", &secure.http["https://".len()..]]);
        let mut shaken = Process::start(&mut shaken);
        shaken.wait();
        assert!(shaken.log().contains("verify return"), "{}", shaken.log());
    });

    upload.stdin.take().unwrap().write_all(synthetic::pgn(1, 5).as_bytes()).unwrap();
    let _worker = worker(&grpc, &[]);
    follower.succeeds();
    assert!(upload.wait().unwrap().success());
    assert!(!follower.log().contains("lost the coordinator"), "{}", follower.log());
    assert_eq!(idle_worker.log().matches("joined").count(), 1, "{}", idle_worker.log());
}

#[test]
fn more_connections_than_descriptors_leave_the_daemon_and_its_store_working() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 50));
    let args = [&SERVE[..], &["--workers", "0"]].concat();
    let coordinator = Coordinator::of(&mut limited(&sandbox, "-n 160", &args));
    let mut follower = follower(&sandbox, &coordinator);

    let [grpc, http, local] = addresses(&sandbox, &coordinator);
    let kinds = [(&grpc, &b""[..]), (&http, b""), (&local, HTTP2), (&http, POST)];
    let flood = || -> Vec<_> {
        kinds.iter().cycle().take(240).map(|(url, first)| connect(url, first)).collect()
    };
    let mut held = flood();
    assert_eq!(coordinator.request("/healthz", &[], None).0, 200);
    let worker = worker(&grpc, &[]);
    follower.succeeds();
    held.extend(flood());
    assert_eq!(sandbox.json(&["ingest", "games.pgn"])["added"], 50);
    sandbox.ok(&["query"]);

    assert!(!follower.log().contains("lost the coordinator"), "{}", follower.log());
    assert_eq!(worker.log().matches("joined").count(), 1, "{}", worker.log());
}
