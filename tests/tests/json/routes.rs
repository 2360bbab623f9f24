//! What each route and operation of the daemon answers.

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, wait_until},
};

use crate::{golden::Golden, sandbox};

struct Client {
    daemon: Coordinator,
    golden: Golden,
    /// What `ID` stands for in a path.
    id: String,
}

impl Client {
    fn start(sandbox: &Sandbox) -> Client {
        sandbox.ok(&["ingest", "games.pgn", "openings.tsv"]);
        let args = ["--workers", "1", "--device", "fairymax", "--config", "recipes.toml"];
        Client {
            daemon: Coordinator::start(sandbox, &args),
            golden: Golden::default(),
            id: "".into(),
        }
    }

    fn send(&mut self, path: &str, body: Option<&str>) -> Value {
        let (status, text) = self.daemon.request(&path.replace("ID", &self.id), &[], body);
        let answer = serde_json::from_str(&text).unwrap_or_else(|_| panic!("{path}: {text}"));
        let method = if body.is_some() { "POST" } else { "GET" };
        self.golden.fields(&format!("{method} {path}: {status}"), &answer);
        answer
    }

    fn get(&mut self, path: &str) -> Value {
        self.send(path, None)
    }

    fn post(&mut self, path: &str, body: Value) -> Value {
        self.send(path, Some(&body.to_string()))
    }

    /// Holds the output of a run.
    fn run(&mut self, operation: &str, input: Value) -> Value {
        let run = self.daemon.json(&format!("/api/operations/{operation}"), Some(&input));
        let path = format!("/api/runs/{}", run["id"]);
        wait_until("the run ends", || !self.daemon.json(&path, None)["finished"].is_null());
        let output = self.daemon.json(&format!("{path}/output"), None);
        self.golden.fields(&format!("the output of {operation}"), &output);
        output
    }
}

#[test]
fn positions() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox);
    let line = json!({"moves": "1. e4"});
    client.post("/api/analyse", json!({"line": line, "nodes": 2000}));
    client.post("/api/position", json!({"line": line}));
    client.get("/lichess?play=e2e4");
    client.post("/api/almanac", json!({"line": line, "budget": 2, "settings": {"min_games": 5}}));
    client.send("/api/pgn", Some("[Event \"a\"]\n\n1. e4 {best} (1. d4) *\n\n1. Ke2 *\n"));
    client.send("/api/repertoire", Some("1. e4 c5 {[%book]} *\n\n1. Ke2 *\n"));
    client.post("/api/operations/query", line.clone());
    client.post("/api/operations/query-batch", json!({"lines": [line]}));
    client.post("/api/operations/analyses-export", json!({}));
    client.post("/api/operations/query", json!({"moves": "1. e5"}));
    let position = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";
    let search = json!({"position": position, "effort": {"nodes": 500}, "only": ["c5"]});
    client.run("analyse", json!({"searches": [search]}));
    client.golden.compare_with("positions.txt");
}

#[test]
fn runs_and_releases() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox);
    let built = client.run("build", json!({"limit": {"entries": 3}, "effort": {"nodes": 300}}));
    client.post("/api/operations/study", json!({"book": built["book"]}));
    client.run("fit-model", json!({}));
    client.run("rebuild-recipe", json!({"recipe": "small"}));
    for path in ["offer", "runs", "runs/1", "runs/9", "status", "schedules", "releases"] {
        client.get(&format!("/api/{path}"));
    }
    client.get("/api/releases/small/current");
    client.post("/api/releases/small/1/promote", json!({}));
    client.post("/api/operations/releases-fetch", json!({"recipe": "small"}));
    client.post("/api/runs/1/cancel", json!({}));
    client.post("/api/runs/1/retry", json!({}));
    client.send("/api/uploads", Some("1. e4 e5 1-0"));
    client.golden.compare_with("runs.txt");
}

#[test]
fn the_editor() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox);
    let book = client.post("/api/books", json!({"name": "book_session.json"}))["id"].clone();
    client.id = book.as_str().unwrap().into();
    let lines = [json!({"moves": "1. e4 c5 2. Nf3 d6"}), json!({"moves": "1. d4 g5"})];
    let change = json!({"add": {"lines": lines, "side": "black"}});
    client.post("/api/books/ID/edits", json!({"change": change}));
    client.post("/api/books/ID/edits", json!({"change": change, "accept": true}));
    client.get("/api/books");
    for view in ["", "/entries", "/lines", "/marks", "/probe?moves=e4", "/verify", "/size", "/gaps"]
    {
        client.get(&format!("/api/books/ID{view}"));
    }
    client.get("/api/books/ID/repertoire");
    for action in ["check", "undo", "redo", "save", "reread"] {
        client.post(&format!("/api/books/ID/{action}"), json!({}));
    }
    client.post("/api/books/ID/configure", json!({"side": "black"}));
    client.post("/api/operations/books-export", json!({"book": book, "name": "book.bin"}));
    client.post("/api/operations/books-firmware", json!({"book": book}));
    let settings = json!({"limit": {"entries": 5}, "effort": {"nodes": 300}});
    client.run("books-build", json!({"book": book, "settings": settings}));
    let device = json!({"name": "fairymax", "effort": {"depth": 1}});
    let settings = json!({"rounds": 2, "conditions": {"device": device}});
    client.run("books-match", json!({"book": book, "settings": settings}));
    client.get("/api/books/ID/worth");
    client.golden.compare_with("editor.txt");
}
