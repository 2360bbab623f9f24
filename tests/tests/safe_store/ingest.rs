//! Sources that are cut short, useless, corrected or used again, and stores that are not there.

use std::fs;

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator, synthetic};

fn stored(sandbox: &Sandbox) -> Value {
    sandbox.json(&["store", "stats"])["games"].clone()
}

#[test]
fn a_cut_archive_fails_whatever_names_it_every_time() {
    let sandbox = Sandbox::default();
    let whole = zstd::encode_all(synthetic::pgn(1, 900).as_bytes(), 1).unwrap();
    sandbox.write("cut.zst", &whole[..whole.len() / 2]);
    sandbox.write("book.pgn", "1. e4 e5 *");
    let build = ["build", "--strategy", "almanac", "--budget", "4", "--out", "book"];
    for command in [
        &["ingest", "cut.zst"][..],
        &["ingest", "cut.zst"],
        &[&build[..], &["--games", "cut.zst"]].concat(),
        &["almanac", "--games", "cut.zst"],
        &["evaluate", "book.pgn", "--games", "cut.zst"],
    ] {
        sandbox.fails(command, "games could be read");
    }
    assert!(!sandbox.path("book/book.bin").exists());
    assert!(stored(&sandbox).as_u64() > Some(100));
    sandbox.ok(&["ingest", "cut.zst", "--max-games", "100"]);

    let daemon = Coordinator::start(&sandbox, &["--workers", "1"]);
    sandbox.fails(&["ingest", "cut.zst"], "truncated");
    assert_eq!(daemon.json("/api/runs/1", None)["state"], "failed");
}

#[test]
fn an_ingest_that_can_use_no_game_fails_and_one_of_known_games_does_not() {
    let sandbox = Sandbox::default();
    sandbox.write("lines.pgn", "1. e4 e5 *\n\n1. d4 d5 *\n");
    sandbox.fails(&["ingest", "lines.pgn"], "skipped: 2 no_result");
    sandbox.write("a.pgn", "1. e4 e5 1-0");
    for added in [1, 0] {
        assert_eq!(sandbox.json(&["ingest", "a.pgn"])["added"], added);
    }
}

#[test]
fn a_corrected_file_replaces_its_games_but_not_those_of_another_source() {
    let sandbox = Sandbox::default();
    let ingest = |name: &str, event: &str, games: &[&str]| {
        let game = |moves: &&str| format!("[Event \"{event}\"]\n\n{moves}\n\n");
        sandbox.write(name, games.iter().map(game).collect::<String>());
        let output = sandbox.run(&["ingest", name, "--min-games", "1"]);
        let answer = sandbox.json(&["query"]);
        let results = json!([answer["white"], answer["black"]]);
        (results, String::from_utf8(output.stderr).unwrap().contains("has changed"))
    };
    let [e4, d4, c4] = ["1. e4 e5 1-0", "1. d4 d5 1-0", "1. c4 c5 1-0"];
    assert_eq!(ingest("a.pgn", "Clb", &[e4]), (json!([1, 0]), false));
    assert_eq!(ingest("a.pgn", "Clb", &[d4]), (json!([1, 0]), true));
    assert_eq!(ingest("a.pgn", "Clb", &[d4, e4, c4]), (json!([3, 0]), false));
    assert_eq!(ingest("a.pgn", "Club", &[d4, e4, c4]), (json!([3, 0]), true));
    assert_eq!(ingest("b.pgn", "Club", &[c4]), (json!([3, 0]), false));
    assert_eq!(ingest("a.pgn", "Club", &[d4, "1. e4 e5 0-1"]), (json!([2, 1]), true));
    sandbox.ok(&["store", "check"]);
}

#[test]
fn other_games_at_the_same_path_and_other_flags_lose_nothing() {
    let sandbox = Sandbox::default();
    for seed in [1, 2, 1] {
        sandbox.write("download.pgn", synthetic::pgn(seed, 40));
        sandbox.ok(&["ingest", "download.pgn"]);
    }
    assert_eq!(stored(&sandbox), 80);
    sandbox.ok(&["sources", "remove", "3"]);
    assert_eq!(stored(&sandbox), 40);
    sandbox.ok(&["sources", "remove", "download.pgn"]);
    assert_eq!(sandbox.json(&["sources", "list"]), json!([]));

    sandbox.write("club.pgn", "[White \"Ann\"] 1. e4 1-0 [White \"Bo\"] 1. d4 0-1");
    for flag in ["--player=Ann", "--player=Bo", "--max-games=1"] {
        sandbox.ok(&["ingest", "club.pgn", flag]);
    }
    assert_eq!(stored(&sandbox), 2);
}

#[test]
fn reading_makes_no_store() {
    let sandbox = Sandbox::default();
    for command in [&["query"][..], &["sources", "list"], &["store", "stats"]] {
        sandbox.ok(command);
        sandbox.fails(&[command, &["--store", "mistyped"]].concat(), "there is no store");
    }
    sandbox.fails(&["sources", "remove", "1"], "there is no store");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}
