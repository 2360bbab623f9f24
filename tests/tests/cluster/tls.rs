//! TLS on both of the daemon's addresses.

use std::process::Command;

use tabiya_tests::{
    SECRET,
    cluster::{Coordinator, certificate, worker},
};

use crate::sandbox_with_games;

#[test]
fn workers_clients_and_browsers_speak_tls() {
    let sandbox = sandbox_with_games();
    let ([cert, key], [stranger, _]) =
        (certificate(&sandbox, "own"), certificate(&sandbox, "other"));
    sandbox.fails(&["serve", "--tls-cert", &cert], "both --tls-cert and --tls-key");
    let free = ["serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"];
    sandbox.fails(
        &[&free[..], &["--tls-cert", &stranger, "--tls-key", &key]].concat(),
        "certificate and its key",
    );

    let coordinator =
        Coordinator::start(&sandbox, &["--workers", "0", "--tls-cert", &cert, "--tls-key", &key]);
    let url = &coordinator.grpc;
    let _worker = worker(url, &["--tls-ca", &cert]);
    assert_eq!(
        sandbox.json(&["ingest", "games.pgn", "--coordinator", url, "--tls-ca", &cert])["games"],
        2000
    );
    sandbox.fails(&["status", "--coordinator", url, "--tls-ca", &stranger], "certificate");
    sandbox.fails(&["status", "--coordinator", &url.replace("https", "http")], "https://");
    sandbox.ok(&["status", "--coordinator", &url["https://".len()..], "--tls-ca", &cert]);
    sandbox.ok(&["status"]);

    let page = format!("{}/api/status", coordinator.http);
    let fetched = Command::new("curl")
        .args(["-sSf", "--noproxy", "*", "--cacert", &cert, "--oauth2-bearer", SECRET, &page])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&fetched.stdout).contains("workers"), "{fetched:?}");
}
