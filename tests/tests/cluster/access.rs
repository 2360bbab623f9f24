//! Tokens, other sites, and sources that the daemon was not told to allow.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tabiya_proto::v1::{self, explorer_client::ExplorerClient};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, runtime, wait_until, worker},
};
use tonic::{Code, transport::Channel};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest,
};

use crate::sandbox_with_games;

const READ: &str = "hush-reading-0123456789";
const WORK: &str = "hush-working-0123456789";
const ADMIN: &str = "hush-administering-0123456789";
const TOKENS: [&str; 6] = ["--read-token", READ, "--work-token", WORK, "--admin-token", ADMIN];

#[test]
fn any_address_but_loopback_needs_three_separate_tokens() {
    let sandbox = Sandbox::default();
    // The refusal comes before any socket is opened.
    for flag in ["--listen", "--http"] {
        sandbox.fails(&["serve", flag, "0.0.0.0:0"], "needs three tokens");
        sandbox.fails(&[&["serve", flag, "[::]:0"], &TOKENS[..4]].concat(), "needs three tokens");
    }
    sandbox.fails(&["serve", "--read-token", READ, "--admin-token", READ], "must all differ");
    sandbox.fails(&["serve", "--work-token", "short"], "--work-token must be at least 16");
    let help = sandbox.command(&["serve", "--help"]).env("TABIYA_ADMIN_TOKEN", ADMIN).output();
    assert!(!format!("{help:?}").contains("hush"));
}

#[test]
fn each_token_opens_only_its_own_doors_and_none_is_logged() {
    let sandbox = sandbox_with_games();
    let args = [&TOKENS[..], &["--workers", "0", "--log-level", "trace"]].concat();
    let coordinator = Coordinator::start(&sandbox, &args);

    let status = |token: &str, path: &str, body| {
        coordinator.request(path, &[("authorization", &format!("Bearer {token}"))], body).0
    };
    for (path, body, due) in [
        ("/healthz", None, [200, 200, 200, 200]),
        ("/metrics", None, [401, 200, 403, 200]),
        ("/lichess", None, [401, 200, 403, 200]),
        ("/api/status", None, [401, 200, 403, 200]),
        ("/api/runs", None, [401, 200, 403, 200]),
        ("/api/operations/store-stats", Some("{}"), [401, 200, 403, 200]),
        ("/api/operations/analyse", Some(r#"{"searches": []}"#), [401, 403, 403, 202]),
        ("/api/operations/store-snapshot", Some("{}"), [401, 403, 403, 403]),
        ("/api/runs/99/cancel", Some(""), [401, 403, 403, 404]),
    ] {
        assert_eq!(
            ["hush-guess", READ, WORK, ADMIN].map(|token| status(token, path, body)),
            due,
            "{path}"
        );
    }

    let remote = |token, args: &[&'static str]| {
        [args, &["--coordinator", &coordinator.grpc, "--token", token]].concat()
    };
    sandbox.fails(&["query", &format!("--coordinator={}", coordinator.grpc)], "needs a token");
    sandbox.fails(&remote(WORK, &["status"]), "needs the read token");
    sandbox.ok(&remote(READ, &["query"]));
    for command in [&["ingest", "games.pgn"][..], &["runs", "cancel", "1"], &["runs", "retry", "1"]]
    {
        sandbox.fails(&remote(READ, command), "needs the admin token");
    }
    worker(&coordinator.grpc, &[]).fails("does not know this token");
    worker(&coordinator.grpc, &["--token", READ]).fails("needs the work token");
    let worker = worker(&coordinator.grpc, &["--token", WORK, "--log-level", "trace"]);
    sandbox.ok(&remote(ADMIN, &["ingest", "games.pgn"]));

    sandbox.ok(&["status"]);
    let beacon = sandbox.path("tabiya-store/daemon.json").metadata().unwrap();
    assert_eq!(beacon.permissions().mode() & 0o077, 0, "the local credential is private");
    assert!(!(coordinator.process.log() + &worker.log()).contains("hush"));
}

#[test]
fn grpc_has_open_health_and_guarded_queries_and_reflection() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::start(&sandbox, &[&TOKENS[..], &["--workers", "0"]].concat());
    fn reading<T>(message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        request.metadata_mut().insert("authorization", format!("Bearer {READ}").parse().unwrap());
        request
    }
    runtime().block_on(async {
        let channel =
            Channel::from_shared(coordinator.grpc.clone()).unwrap().connect().await.unwrap();
        HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await.unwrap();

        let mut explorer = ExplorerClient::new(channel.clone());
        let query = v1::QueryRequest::default;
        assert_eq!(explorer.query(query()).await.unwrap_err().code(), Code::Unauthenticated);
        explorer.query(reading(query())).await.unwrap();
        let mut from_a_page = reading(query());
        from_a_page.metadata_mut().insert("origin", "https://other.example".parse().unwrap());
        assert_eq!(explorer.query(from_a_page).await.unwrap_err().code(), Code::PermissionDenied);

        let message_request = Some(MessageRequest::ListServices(String::new()));
        let list =
            tokio_stream::iter([ServerReflectionRequest { message_request, ..Default::default() }]);
        let replies =
            ServerReflectionClient::new(channel).server_reflection_info(reading(list)).await;
        let services = replies.unwrap().into_inner().message().await.unwrap();
        assert!(format!("{services:?}").contains("tabiya.v1.Explorer"));
    });
}

#[test]
fn another_site_in_the_same_browser_is_refused_on_loopback() {
    let sandbox = Sandbox::default();
    let mut coordinator = Coordinator::start_open(&sandbox, &["--workers", "0"]);
    let rebound = [("host", "rebound.example"), ("origin", "http://rebound.example")];
    let secret = coordinator.secret.take();
    for headers in [&rebound[..], &[("host", "127.0.0.1.rebound.example")]] {
        assert_eq!(coordinator.request("/lichess", headers, None).0, 403, "{headers:?}");
    }
    coordinator.secret = secret;
    let post = |headers: &[(&str, &str)]| {
        coordinator.request("/api/operations/analyse", headers, Some(r#"{"searches": []}"#)).0
    };
    for headers in [
        &[("origin", "https://other.example")][..],
        &[("origin", "http://127.0.0.1:1")],
        &[("origin", "null")],
        &[("sec-fetch-site", "same-site"), ("sec-fetch-dest", "script")],
    ] {
        assert_eq!(
            (coordinator.request("/lichess", headers, None).0, post(headers)),
            (403, 403),
            "{headers:?}"
        );
    }
    let link = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "document")];
    assert_eq!((coordinator.request("/lichess", &link, None).0, post(&link)), (200, 403));
    assert_eq!(coordinator.json("/api/runs", None), json!([]));
    assert_eq!(post(&[("origin", &coordinator.http), ("sec-fetch-site", "same-origin")]), 202);
}

#[test]
fn a_request_reads_only_what_the_configuration_allows() {
    let sandbox = sandbox_with_games();
    sandbox.write("open/games.pgn", sandbox.read("games.pgn"));
    let coordinator = Coordinator::start(&sandbox, &["--allow-path", "open"]);
    let ingest = |location| {
        let request = json!({"sources": [{"name": "games", "location": location}]});
        coordinator.request("/api/operations/ingest", &[], Some(&request.to_string())).0
    };
    let url = format!("{}/healthz", coordinator.http);
    assert_eq!(ingest(json!({"file": sandbox.path("games.pgn")})), 403);
    assert_eq!(ingest(json!({"file": "open/../games.pgn"})), 403);
    assert_eq!(ingest(json!({"url": url})), 403);
    assert_eq!(ingest(json!("stdin")), 403);
    sandbox.fails(&["ingest", &url, "--coordinator", &coordinator.grpc], "no --allow-url");

    assert_eq!(ingest(json!({"file": sandbox.path("open/games.pgn")})), 202);
    wait_until("the run ends", || coordinator.json("/api/runs/1", None)["state"] == "done");
    assert_eq!(coordinator.json("/api/runs/1/output", None)["games"], 2000);
}
