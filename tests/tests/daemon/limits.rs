//! Input that is small, and would be huge in memory. Every process here has a cap of 2 GB.

use serde_json::json;
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process},
    synthetic,
};

use crate::{SERVE, limited};

const CAP: &str = "-v 2000000";

#[track_caller]
fn refuses(sandbox: &Sandbox, args: &[&str], limit: &str) {
    let mut process = Process::start(&mut limited(sandbox, CAP, args));
    process.fails(limit);
    assert_eq!(process.wait().code(), Some(2), "{args:?}");
}

fn shuffle(plies: usize) -> String {
    "Nf3 Nf6 Ng1 Ng8 ".repeat(plies / 4)
}

#[test]
fn files_past_a_limit_are_refused() {
    let sandbox = Sandbox::default();
    let moves = ["g1f3", "g8f6", "f3g1", "f6g8"].repeat(251);
    let fen = "4k3/8/8/8/8/8/8/R3K3 w - -";
    for (name, content, limit) in [
        ("x.json", format!(r#"{{"book":[],"x":[{}0]}}"#, "0,".repeat(23_000_000)), "JSON values"),
        (
            "x.json",
            format!(r#"{{"book":[],"roots":[{}{{}}]}}"#, "{},".repeat(3_000_000)),
            "outside",
        ),
        ("x.json", json!({"book": [], "lines": [["", moves, 1]]}).to_string(), "1000 half-moves"),
        ("x.pgn", shuffle(1_000_000), "1000 half-moves"),
        ("x.pgn", "[a \"\"]".repeat(2_000_001), "2000000 moves, tags and games"),
        ("x.epd", format!("{fen} bm {}", "Ra2 ".repeat(1_000_000)), "65536 bytes"),
        ("x.c", "=;".repeat(1_000_001), "1000000 statements"),
        ("x.bin", "a".repeat(16 * 4_000_001), "4000000 entries"),
        ("x.bin", "a".repeat(16 * 1_500_000), "limit on memory"),
    ] {
        sandbox.write(name, content);
        refuses(&sandbox, &["book", "verify", name], limit);
    }

    let table = |rows: String| sandbox.write("x.tsv", format!("eco\tname\tpgn\n{rows}"));
    table(format!("A00\tLong\t{}", shuffle(1_000_000)));
    refuses(&sandbox, &["ingest", "x.tsv"], "1000 half-moves");
    table("A00\tNone\t\n".repeat(1_000_000));
    refuses(&sandbox, &["ingest", "x.tsv"], "8 MiB");
    sandbox.write("x.pgn", "1. e4 *\n".repeat(100_001));
    refuses(&sandbox, &["build", "--ban", "x.pgn", "--out", "book"], "100000 lines");
    refuses(&sandbox, &["book", "key", "--moves", &shuffle(1004)], "1000 half-moves");
    sandbox.ok(&["book", "key", "--moves", &shuffle(1000)]);
}

#[test]
fn a_daemon_refuses_requests_past_a_limit_and_works_on() {
    let sandbox = Sandbox::default();
    let coordinator = Coordinator::of(&mut limited(&sandbox, CAP, &SERVE));
    let refused = |path: &str, body: String, limit: &str| {
        let (status, text) = coordinator.request(path, &[], Some(&body));
        assert!(
            status == 400 && text.contains(limit) && text.contains(r#""kind":"limit""#),
            "{path}: {text}"
        );
    };
    let empties = format!("[{}{{}}]", "{},".repeat(20_000_000));
    refused("/api/operations/build", format!(r#"{{"roots":{empties}}}"#), "JSON values");
    refused("/api/books/any/edits", format!(r#"{{"lines":{empties}}}"#), "JSON values");
    refused("/api/operations/ingest", json!({"memory": 10_u64.pow(18)}).to_string(), "--memory");
    for plies in [1004, 1_000_000] {
        let line = json!({"moves": shuffle(plies)});
        for (name, body) in [
            ("query", json!({"line": line})),
            ("almanac", json!({"line": line})),
            ("build", json!({"roots": [line]})),
            ("build", json!({"preferences": {"pins": [line]}})),
        ] {
            refused(&format!("/api/operations/{name}"), body.to_string(), "1000 half-moves");
        }
    }

    let blank = "\n".repeat(20 << 20);
    let games = [synthetic::pgn(1, 10), synthetic::pgn(2, 10)].join(&blank);
    sandbox.write("games.pgn.zst", zstd::encode_all(games.as_bytes(), 1).unwrap());
    refuses(&sandbox, &["ingest", "games.pgn.zst", "--memory", "1001GB"], "--memory");
    assert_eq!(sandbox.json(&["ingest", "games.pgn.zst", "--memory", "1000GB"])["games"], 20);
    sandbox.ok(&["build", "--budget", "4", "--nodes", "500", "--out", "book"]);
}
