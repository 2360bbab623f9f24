//! Damage of each kind, and what a repair makes of it.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, synthetic};

use crate::counts;

const STORE: &str = "tabiya-store";

/// One index, of two sources of which the second holds half of the first's games.
fn filled() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", synthetic::pgn(1, 400));
    sandbox.write("b.pgn", synthetic::pgn(1, 200));
    sandbox.ok(&["ingest", "a.pgn", "b.pgn", "--max-games", "600"]);
    sandbox
}

fn only_file(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let mut files = fs::read_dir(sandbox.path(STORE).join(folder)).unwrap();
    let file = files.next().unwrap().unwrap().path();
    assert!(files.next().is_none());
    file
}

fn flip(path: PathBuf, offset: usize) {
    let mut bytes = fs::read(&path).unwrap();
    bytes[offset] ^= 4;
    fs::write(path, bytes).unwrap();
}

fn repair_and_ingest(sandbox: &Sandbox) -> Value {
    let repaired = sandbox.json(&["store", "repair"]);
    sandbox.ok(&["store", "check"]);
    for source in repaired["ingest_again"].as_array().unwrap() {
        sandbox.ok(&["ingest", source.as_str().unwrap()]);
    }
    let again = sandbox.json(&["store", "repair"]);
    assert_eq!([&again["ingest_again"], &again["set_aside"]], [&json!([]); 2]);
    assert_eq!(again["kept"]["games"], 400);
    repaired
}

#[test]
fn a_damaged_block_is_never_merged_and_costs_only_its_own_games() {
    let sandbox = filled();
    let exact = counts(&sandbox, STORE);
    sandbox.write("c.pgn", synthetic::pgn(2, 400));
    sandbox.ok(&["store", "backup", "good.tar"]);
    let backup = sandbox.read("good.tar");
    flip(only_file(&sandbox, "indexes"), 20_000);
    sandbox.fails(&["ingest", "c.pgn"], "tabiya store repair");
    sandbox.fails(&["store", "backup", "good.tar"], "no backup was written");
    assert!(sandbox.read("good.tar") == backup);
    assert_eq!(sandbox.json(&["sources", "list"])[0]["games"], 400);

    let repaired = repair_and_ingest(&sandbox);
    assert!((382..400).contains(&repaired["kept"]["games"].as_u64().unwrap()), "{repaired}");
    assert!(repaired["notes"].to_string().contains("with --max-games 600"), "{repaired}");
    assert!(sandbox.path(repaired["set_aside"][0].as_str().unwrap()).exists());
    assert_eq!(counts(&sandbox, STORE), exact);
}

#[test]
fn damage_to_what_can_be_worked_out_again_loses_no_game() {
    let damages: [fn(&Sandbox); 6] = [
        |sandbox| flip(only_file(sandbox, "indexes"), 60_000),
        |sandbox| flip(only_file(sandbox, "indexes"), 20),
        |sandbox| flip(only_file(sandbox, "checksums"), 50),
        |sandbox| flip(sandbox.path("tabiya-store/journal"), 100),
        |sandbox| flip(sandbox.path("tabiya-store/journal-copy"), 100),
        |sandbox| flip(sandbox.path("tabiya-store/format"), 0),
    ];
    for (number, damage) in damages.into_iter().enumerate() {
        let sandbox = filled();
        let exact = counts(&sandbox, STORE);
        damage(&sandbox);
        sandbox.fails(&["store", "check"], "damaged");
        let repaired = repair_and_ingest(&sandbox);
        assert_ne!(repaired["set_aside"], json!([]), "{number}");
        // The header shares its block with the first ids.
        assert!(number == 1 || repaired["ingest_again"] == json!([]), "{number}: {repaired}");
        assert_eq!(counts(&sandbox, STORE), exact, "{number}");
    }
}

#[test]
fn either_copy_of_the_records_is_rebuilt_from_the_other() {
    let sandbox = filled();
    let exact = counts(&sandbox, STORE);
    for copy in ["tabiya-store/journal", "tabiya-store/journal-copy"] {
        fs::remove_file(sandbox.path(copy)).unwrap();
        assert_eq!(counts(&sandbox, STORE), exact);
        sandbox.ok(&["ingest", "--min-games", "2"]);
        sandbox.ok(&["store", "check"]);
    }
}

#[test]
fn games_outlast_both_copies_of_the_records() {
    let sandbox = filled();
    let exact = counts(&sandbox, STORE);
    fs::remove_file(sandbox.path("tabiya-store/journal-copy")).unwrap();
    fs::remove_file(sandbox.path("tabiya-store/journal")).unwrap();
    sandbox.fails(&["query"], "tabiya store repair");
    assert_eq!(repair_and_ingest(&sandbox)["kept"]["games"], 400);
    assert_eq!(counts(&sandbox, STORE), exact);
    assert_eq!(sandbox.json(&["ingest", "a.pgn"])["added"], 0);
}

#[test]
fn damage_to_both_journals_sends_no_sound_source_back() {
    let sandbox = filled();
    let exact = counts(&sandbox, STORE);
    flip(sandbox.path("tabiya-store/journal-copy"), 100);
    flip(sandbox.path("tabiya-store/journal"), 100);
    sandbox.fails(&["query"], "tabiya store repair");
    assert_eq!(repair_and_ingest(&sandbox)["ingest_again"], json!([]));
    assert_eq!(counts(&sandbox, STORE), exact);
}

#[test]
fn a_file_that_the_catalog_does_not_name_is_reported_and_kept() {
    let sandbox = filled();
    let stray = sandbox.path("tabiya-store/indexes/games-stray.index");
    fs::copy(only_file(&sandbox, "indexes"), &stray).unwrap();
    sandbox.ok(&["query"]);
    assert!(stray.exists());
    sandbox.fails(&["store", "check"], "damaged");
    let repaired = repair_and_ingest(&sandbox);
    assert_eq!(repaired["set_aside"], json!(["tabiya-store/set-aside/indexes/games-stray.index"]));
}

#[test]
fn a_store_that_is_not_there_is_neither_sound_nor_backed_up() {
    let sandbox = Sandbox::default();
    for command in [&["check"][..], &["repair"], &["backup", "b.tar"]] {
        sandbox.fails(&[&["store"], command].concat(), "there is no store");
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}
