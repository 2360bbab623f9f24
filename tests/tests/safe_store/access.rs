//! Secrets, TLS, and what a reader can do and see.

use std::{net::TcpListener, os::unix::net::UnixStream, process::Command};

use serde_json::{Value, json};
use tabiya_tests::{
    SECRET, Sandbox, binary,
    cluster::{Coordinator, Process, wait_until},
    synthetic,
};

fn filled() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 300));
    sandbox.ok(&["ingest", "games.pgn"]);
    sandbox
}

/// An nginx on a socket in the sandbox, with one `location`.
fn nginx(sandbox: &Sandbox, listen: &str, location: &str) -> Process {
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let folders = folders.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let head = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}";
    let http = format!("access_log off; {folders} server {{ listen {listen}; {location} }}");
    sandbox.write("nginx.conf", format!("{head} http {{ {http} }}"));
    let program = which::which("nginx").unwrap_or("/usr/sbin/nginx".into());
    Process::start(Command::new(program).args(["-c", "nginx.conf", "-p"]).arg(sandbox.path("")))
}

#[test]
fn behind_nginx_only_the_secret_makes_an_admin() {
    let sandbox = filled();
    let daemon = Coordinator::start_open(&sandbox, &["--workers", "1", "--log-level", "trace"]);
    let (socket, secret) = (sandbox.path("front"), daemon.secret.as_ref().unwrap());
    let pass = format!("proxy_pass {}/;", daemon.http);
    let locations = format!(
        "location /tabiya/ {{ {pass} }} location /host/ {{ {pass} proxy_set_header Host $host; }}"
    );
    let _nginx = nginx(&sandbox, &format!("unix:{}", socket.display()), &locations);
    wait_until("nginx listens", || UnixStream::connect(&socket).is_ok());
    let ask = |path: &str, flags: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args(["-s", "--noproxy", "*", "-w", "%{http_code}", "--unix-socket"]).arg(&socket);
        curl.args(["-H", "Host: chess.example.org", &format!("http://localhost/{path}")]);
        let text = String::from_utf8(curl.args(flags).output().unwrap().stdout).unwrap();
        let (body, status) = text.split_at(text.len() - 3);
        (status.parse::<u16>().unwrap(), serde_json::from_str(body).unwrap_or(Value::Null))
    };
    let (remove, admin) = (["-d", r#"{"names": [["1"]]}"#], ["--oauth2-bearer", secret]);

    assert_eq!(ask("tabiya/api/operations/sources-remove", &remove).0, 401);
    assert_eq!(ask("host/api/operations/sources-remove", &remove).0, 403);
    let offer = ask("tabiya/api/offer", &[]).1;
    assert_eq!((&offer["admin"], &offer["games"]), (&json!(false), &json!(300)));
    assert_eq!(ask("host/", &[]).0, 200, "the page itself holds no data");
    assert_eq!(ask("host/api/offer", &admin).1["admin"], true);
    assert_eq!(ask("tabiya/api/operations/sources-remove", &[remove, admin].concat()).0, 202);
    assert!(!daemon.process.log().contains(secret));
}

#[test]
fn the_stores_own_user_types_nothing_and_another_can_only_read() {
    let (sandbox, stranger) = (filled(), Sandbox::default());
    let daemon = Coordinator::start_open(&sandbox, &["--workers", "0"]);
    let remote = format!("--coordinator={}", daemon.grpc);
    let worker = |user: &Sandbox| {
        let mut command = Command::new(binary("tabiya-worker"));
        Process::start(command.args([&remote, "--slots=1"]).current_dir(user.path("")))
    };
    stranger.ok(&["query", &remote]);
    stranger.fails(&["sources", "remove", "1", &remote], "TABIYA_TOKEN");
    worker(&stranger).fails("TABIYA_TOKEN");

    let _worker = worker(&sandbox);
    sandbox.write("more.pgn", synthetic::pgn(2, 5));
    sandbox.ok(&["ingest", "more.pgn", &remote]);
    sandbox.write("book.pgn", "1. e4 e5 *");
    let opened = sandbox.json(&["edit", "book.pgn", "--no-browser"]);
    let ending = format!("&token={}", daemon.secret.as_ref().unwrap());
    assert!(opened["url"].as_str().unwrap().ends_with(&ending), "{opened}");
}

#[test]
fn the_editor_prints_its_secret_and_keeps_it_from_the_browsers_arguments() {
    let sandbox = Sandbox::default();
    sandbox.write("book.pgn", "1. e4 e5 *");
    let mut command = sandbox.command(&["edit", "book.pgn", "--port", "0", "--workers", "1"]);
    command.env("TABIYA_ADMIN_TOKEN", "sixteen&more#letters").env("BROWSER", "true");
    let editor =
        Process::start(command.args((!cfg!(target_os = "linux")).then_some("--no-browser")));
    wait_until("it is ready", || editor.log().contains("Ctrl-C"));
    let url = editor.output().lines().next().unwrap().to_owned();
    assert!(url.contains("/#/edit?book=") && url.ends_with("&token=sixteen%26more%23letters"));
    assert!(!editor.log().contains("sixteen"));
    assert!(!cfg!(target_os = "linux") || sandbox.text("tabiya-store/page.html").contains(&url));
}

#[test]
fn a_token_crosses_no_network_in_the_clear() {
    // Both refusals come before any socket is opened.
    let sandbox = Sandbox::default();
    let tokens = ["read", "work", "admin"].map(|kind| format!("--{kind}-token={kind}-{SECRET}"));
    for flag in ["--listen=0.0.0.0:0", "--http=0.0.0.0:0"] {
        let [read, work, admin] = &tokens;
        let serve = ["serve", flag, read, work, admin, "--allow-path=missing"];
        sandbox.fails(&serve, "or --trusted-link if");
        sandbox.fails(&[&serve[..], &["--trusted-link"]].concat(), "--allow-path");
    }

    // 0.0.0.0 is not loopback by its name, and leads to this daemon.
    let daemon = Coordinator::start(&sandbox, &["--workers", "0"]);
    let plain = daemon.grpc.replace("127.0.0.1", "0.0.0.0");
    sandbox.fails(&["status", "--coordinator", &plain], "unencrypted");
    tabiya_tests::cluster::worker(&plain, &[]).fails("unencrypted");
    sandbox.ok(&["status", "--coordinator", &plain, "--trusted-link"]);
    sandbox.fails(&["status", "--coordinator", &plain["http://".len()..]], "https://0.0.0.0");
    sandbox.ok(&["status", "--coordinator", &daemon.grpc["http://".len()..]]);
}

#[test]
fn a_readers_almanac_starts_no_search() {
    let sandbox = filled();
    let mut daemon = Coordinator::start_open(&sandbox, &["--workers", "1"]);
    daemon.secret = None;
    let report = daemon.json("/api/almanac", Some(&json!({"budget": 2})));
    assert_ne!(report["smoothing"]["toward"], "engine");
    let by_engine = r#"{"settings": {"toward": ["engine"]}}"#;
    assert_eq!(daemon.request("/api/almanac", &[], Some(by_engine)).0, 401);
    assert_eq!(sandbox.json(&["store", "stats"])["tables"]["analyses"], Value::Null);
}

#[test]
fn no_answer_shows_the_query_or_the_password_of_a_url() {
    let sandbox = Sandbox::default();
    sandbox.write("site/a.pgn", "1. e4 e5 1-0\n\n1. e5 1-0\n");
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let _nginx = nginx(&sandbox, &address, "root site;");
    wait_until("nginx listens", || sandbox.path("nginx.pid").exists());
    let url = |file: &str| format!("http://me:hush@{address}/{file}?signature=hush/hush");
    let daemon = Coordinator::start(&sandbox, &["--workers", "1", "--allow-url", &url("")]);
    sandbox.ok(&["ingest", &url("a.pgn")]);
    sandbox.ok(&["ingest", &(url("a.pgn") + "2")]);
    sandbox.fails(&["ingest", &url("missing.pgn")], "404");
    let source = json!({"name": url("a.pgn"), "location": {"url": url("a.pgn")}});
    daemon.json("/api/operations/ingest", Some(&json!({"sources": [source]})));
    sandbox.ok(&["runs", "fetch", "4"]);

    let sources = daemon.json("/api/operations/sources-list", Some(&json!({})));
    assert_eq!(sources.as_array().unwrap().len(), 2, "queries still tell sources apart");
    let runs = ["", "/1", "/1/output", "/3", "/4"].map(|run| format!("/api/runs{run}"));
    let said = json!([sources, runs.map(|path| daemon.json(&path, None)), daemon.process.log()]);
    assert!(!said.to_string().contains("hush"), "{said}");
    sandbox.ok(&["sources", "remove", &url("a.pgn")]);
}
