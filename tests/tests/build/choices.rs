//! What each flag does to the book.

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, synthetic};

use crate::{build, lines};

#[test]
fn every_move_is_scored_and_both_sides_share_the_budget() {
    let sandbox = Sandbox::default();
    let report =
        build(&sandbox, "book", &["--budget", "30", "--side", "both", "--threshold-cp", "25"]);
    assert_eq!((&report["entries"], &report["strategy"]), (&json!(30), &json!("engine")));
    let moves = report["moves"].as_array().unwrap();
    assert!(
        moves
            .iter()
            .all(|one| one["loss_cp"].as_i64().unwrap() <= 25
                && one["reach"].as_f64().unwrap() > 0.0)
    );
    let white = moves.iter().filter(|one| one["fen"].as_str().unwrap().contains(" w ")).count();
    assert!((5..=25).contains(&white), "{white} entries for White");
    assert_eq!(serde_json::from_slice::<Value>(&sandbox.read("book/report.json")).unwrap(), report);
    assert_eq!(sandbox.read("book/book.bin").len(), 30 * 16);
    let page = sandbox.text("book/report.html");
    assert!(moves.iter().all(|one| page.contains(&format!("[{},{},", one["fen"], one["uci"]))));
}

#[test]
fn the_staged_strategy_fills_and_prints_its_stages() {
    let sandbox = Sandbox::default();
    let args =
        ["build", "--out", "book", "--stages", "2,5,9", "--depth", "4", "--threshold-cp", "200"];
    let output = sandbox.run(&args);
    let (table, log) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let cells: Vec<_> = table.split_whitespace().take(12).collect();
    assert_eq!(cells.join(" "), "stage ply positions 1 1 2 2 3 5 3 5 9", "{log}");
    assert!(log.contains("Stage 2: 5 positions") && log.contains("ETA"), "{log}");
}

#[test]
fn pins_and_bans_hold_in_every_strategy() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 1500));
    sandbox.write("pins.pgn", "1. e4 a6 2. d4 b5 (2... h6) *");
    for strategy in ["hybrid", "engine", "staged", "almanac"] {
        let recipe = ["--games", "games.pgn", "--budget", "15", "--strategy", strategy];
        let free = build(&sandbox, "book", &recipe);
        let usual = *lines(&free)
            .iter()
            .find(|line| line.starts_with("1. d4") && !line.contains("2."))
            .unwrap();
        let report = build(
            &sandbox,
            "book",
            &[&recipe[..], &["--pin", "pins.pgn", "--ban", usual]].concat(),
        );
        let lines = lines(&report);
        for pinned in ["1. e4 a6", "1. e4 a6 2. d4 b5", "1. e4 a6 2. d4 h6"] {
            assert!(lines.contains(&pinned), "{strategy}: {lines:?}");
        }
        assert!(!lines.contains(&usual) && lines.len() <= 15, "{strategy}: {lines:?}");
        assert!(
            lines.iter().all(|line| !line.starts_with("1. e4") || line.starts_with("1. e4 a6"))
        );
    }
}

#[test]
fn a_pin_that_loses_is_kept_with_a_warning() {
    let report =
        build(&Sandbox::default(), "book", &["--budget", "5", "--pin", "1. e4 e5 2. Nf3 Qh4"]);
    assert!(
        report["warnings"][0].as_str().unwrap().contains("2. Nf3 Qh4"),
        "{}",
        report["warnings"]
    );
}

#[test]
fn keep_carries_every_row_of_an_old_session() {
    let sandbox = Sandbox::default();
    build(&sandbox, "old", &["--budget", "3", "--pin", "1. e4 b6 2. d4 Bb7"]);
    let mut old: Value = serde_json::from_slice(&sandbox.read("old/book_session.json")).unwrap();
    old["book"].as_array_mut().unwrap().push(json!([12345, "d7d6", "d6", 3307]));
    sandbox.write("mine.json", old.to_string());

    let report = sandbox.json(&[
        "build",
        "--out",
        "new",
        "--nodes",
        "1000",
        "--budget",
        "20",
        "--keep",
        "mine.json",
    ]);
    let new: Value = serde_json::from_slice(&sandbox.read("new/book_session.json")).unwrap();
    let rows = new["book"].as_array().unwrap();
    // A row with no position has no SAN that can be vouched for, so that is not compared.
    let same = |a: &Value, b: &Value| [0, 1, 3].iter().all(|field| a[field] == b[field]);
    for row in old["book"].as_array().unwrap() {
        assert!(rows.iter().any(|kept| same(kept, row)), "{row} is lost");
    }
    assert_eq!(rows.len(), 20);
    assert!(lines(&report).iter().any(|line| line.starts_with("1. e4 b6 2. Nf3")));
    sandbox.fails(
        &["build", "--out", "new", "--budget", "3", "--keep", "mine.json"],
        "need --budget 4",
    );
}

#[test]
fn roots_come_from_epd_or_pgn() {
    let sandbox = Sandbox::default();
    sandbox.write("roots.pgn", "1. e4 e6 (1... c6 2. d4) *");
    sandbox.write("roots.epd", "4k3/8/8/8/8/8/4P3/4K2R w K -\n7k/5Q2/6K1/8/8/8/8/8 b - -\n");
    for strategy in ["engine", "staged"] {
        let report = build(
            &sandbox,
            "book",
            &["--budget", "8", "--strategy", strategy, "--roots", "roots.pgn"],
        );
        let rooted =
            |line: &&str| line.starts_with("1. e4 e6 2.") || line.starts_with("1. e4 c6 2. d4 ");
        assert!(
            lines(&report).iter().all(rooted) && report["entries"] == 8,
            "{:?}",
            lines(&report)
        );
        let flags =
            ["--budget", "4", "--strategy", strategy, "--roots", "roots.epd", "--side", "white"];
        assert_eq!(
            build(&sandbox, "book", &flags)["moves"][0]["fen"],
            "4k3/8/8/8/8/8/4P3/4K2R w K - 0 1"
        );
    }
}

#[test]
fn more_variety_gives_more_different_games_by_second_moves() {
    let sandbox = Sandbox::default();
    let [none, some, much] = ["0", "0.25", "0.9"].map(|part| {
        let flags = ["--budget", "30", "--variety", part, "--threshold-cp", "80"];
        let report = build(&sandbox, "book", &flags);
        let moves = report["moves"].as_array().unwrap();
        for first in moves.iter().filter(|one| one["weight"] == 2) {
            let here = moves.iter().filter(|one| one["fen"] == first["fen"]);
            assert_eq!(here.map(|one| &one["weight"]).collect::<Vec<_>>(), [2, 1], "{first}");
        }
        assert_eq!(moves.len(), 30);
        report["outlook"]["different_games"].as_f64().unwrap()
    });
    assert!(none < 1.001 && none < some && some < much, "{none} {some} {much}");
}

#[test]
fn flash_holds_more_entries_packed() {
    let sandbox = Sandbox::default();
    let array = build(&sandbox, "array", &["--flash", "0.4k"]);
    let packed = build(&sandbox, "packed", &["--flash", "0.4k", "--format", "packed"]);
    assert_eq!((&array["entries"], &array["bytes"]), (&json!(51), &json!(408)));
    assert!(
        packed["entries"].as_u64() > Some(60) && packed["bytes"].as_u64() <= Some(409),
        "{}",
        packed["entries"]
    );
    sandbox.ok(&["book", "verify", "packed/debut_book_packed.c"]);
}

#[test]
fn a_refitted_model_changes_whom_the_book_is_for() {
    let sandbox = Sandbox::default();
    let game = |number| format!("[Round \"{number}\"]\n\n1. h4 e5 2. a4 d5 1-0\n\n");
    sandbox.write("odd.pgn", (0..60).map(game).collect::<String>());
    let fit = sandbox.json(&[
        "fit-model",
        "--games",
        "odd.pgn",
        "--out",
        "odd.model",
        "--store",
        "fitting",
    ]);
    assert_eq!(fit["first_guess"], 1.0);
    let report = build(&sandbox, "book", &["--budget", "1", "--model", "odd.model"]);
    assert!(lines(&report)[0].starts_with("1. h4"));
}
