//! The editor's operations, at each of the daemon's doors.

use serde_json::{Value, json};
use tabiya_proto::v1::{OperationRequest, runs_client::RunsClient};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, runtime},
};
use tonic::Code;

const READ: &str = "hush-reading-0123456789";
const WORK: &str = "hush-working-0123456789";
const ADMIN: &str = "hush-administering-0123456789";

fn over_grpc(daemon: &Coordinator, token: &str, name: &str, input: &Value) -> Result<Value, Code> {
    let (name, json) = (name.to_owned(), input.to_string());
    let mut request = tonic::Request::new(OperationRequest { name, json, ..Default::default() });
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    runtime().block_on(async {
        let mut client = RunsClient::connect(daemon.grpc.clone()).await.unwrap();
        let answer = client.call(request).await.map_err(|status| status.code())?;
        Ok(serde_json::from_str(&answer.get_ref().json).unwrap())
    })
}

#[test]
fn every_door_edits_the_same_book_under_the_same_rules() {
    let sandbox = Sandbox::default();
    let args =
        ["--read-token", READ, "--work-token", WORK, "--admin-token", ADMIN, "--workers", "1"];
    let daemon = Coordinator::start(&sandbox, &args);
    let grpc = |name, input: Value| over_grpc(&daemon, ADMIN, name, &input).unwrap();
    let request = |token: &str, path: &str, body: Option<&str>| {
        daemon.request(path, &[("authorization", &format!("Bearer {token}"))], body)
    };
    let http = |path: &str, body: Option<&str>| -> Value {
        let (status, text) = request(ADMIN, path, body);
        assert_eq!(status, 200, "{path}: {text}");
        serde_json::from_str(&text).unwrap()
    };

    let book = grpc("books-upload", json!({"name": "new.json"}))["id"].as_str().unwrap().to_owned();
    let at = |path: &str| format!("/api/books/{book}{path}");
    let add = |moves| json!({"add": {"lines": [{"moves": moves}], "side": "black"}});
    let blunder = grpc("books-edit", json!({"book": book, "change": add("1. e4 e5 2. Nf3 Qh4")}));
    assert_eq!(blunder["applied"], false);
    assert_eq!(blunder["losses"][0]["text"], "1. e4 e5 2. Nf3 Qh4");
    assert_eq!(
        grpc("books-edit", json!({"book": book, "change": add("1. e4 e5")}))["applied"],
        true
    );
    assert_eq!(http(&at("/undo"), Some(""))["entries"], 0);
    let named = json!({"book": book}).to_string();
    assert_eq!(http("/api/operations/books-redo", Some(&named))["entries"], 1);
    let entries = grpc("books-show", json!({"book": book, "view": {"entries": {}}}));
    assert_eq!((&entries, &entries["total"]), (&http(&at("/entries"), None), &json!(1)));

    for (name, route) in [
        ("books-upload", "/api/books".into()),
        ("books-edit", at("/edits")),
        ("books-undo", at("/undo")),
        ("books-redo", at("/redo")),
        ("books-save", at("/save")),
        ("books-reread", at("/reread")),
        ("books-close", "/api/operations/books-close".into()),
    ] {
        let refusal = over_grpc(&daemon, READ, name, &json!({"book": book}));
        assert_eq!(refusal, Err(Code::PermissionDenied), "{name}");
        assert_eq!(request(READ, &route, Some(&named)).0, 403, "{route}");
    }
    let listed = || over_grpc(&daemon, READ, "books-list", &json!({})).unwrap();
    assert_eq!(listed()[0]["id"], book);
    grpc("books-close", json!({"book": book}));
    assert_eq!((listed(), request(READ, &at(""), None).0), (json!([]), 404));
}

#[test]
fn only_the_named_sites_may_read_and_none_may_write() {
    let sandbox = Sandbox::default();
    sandbox.fails(&["serve", "--allow-origin", "site.example/page"], "https://example.org");
    let daemon = Coordinator::start(&sandbox, &["--allow-origin", "https://Site.example:443/"]);
    let status = |site: &str, path: &str, body: Option<&str>| {
        daemon.request(path, &[("origin", site), ("sec-fetch-site", "cross-site")], body).0
    };
    let site = "https://site.example";
    assert_eq!(status(site, "/lichess", None), 200);
    assert_eq!(status(site, "/api/operations/query", Some("{}")), 200);
    assert_eq!(status("https://other.example", "/lichess", None), 403);
    for path in ["/api/books", "/api/operations/books-upload", "/api/uploads"] {
        assert_eq!(status(site, path, Some(r#"{"name": "new.json"}"#)), 403, "{path}");
    }
}
