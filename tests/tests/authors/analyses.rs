//! `tabiya analyses`.

use std::{collections::BTreeSet, fs};

use serde_json::json;
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{AFTER_E4, json_lines, words};

const ENDING: &str = r#"{"fen":"5k2/8/8/8/8/8/8/4K2R w K -","evals":[{"pvs":[{"mate":12,"line":"e1h1 f8e7"}],"knodes":5,"depth":60}]}"#;

fn after_e4(cp: i32, depth: u32) -> String {
    let one = json!({"pvs": [{"cp": cp, "line": "a7a6 g1f3"}], "knodes": 9000, "depth": depth});
    let pvs = json!([{"cp": 20, "line": "e7e5"}, {"cp": 31, "line": "c7c5"}]);
    json!({"fen": AFTER_E4, "evals": [one, {"pvs": pvs, "knodes": 800, "depth": 30}]}).to_string()
}

fn lines(text: &str) -> BTreeSet<&str> {
    text.lines().collect()
}

#[test]
fn a_dump_goes_in_is_shown_with_its_origin_and_comes_out_the_same() {
    let sandbox = Sandbox::default();
    let dump = format!("{}\n{ENDING}\n", after_e4(25, 40));
    // Lichess packs its dump with pzstd, whose frames end anywhere in a line.
    let frames = format!("{dump}{{\"fen\":\"8/8/8/8/8/8/8/8 w - -\",\"evals\":[]}}\n").into_bytes();
    sandbox.write("evals.jsonl.zst", tabiya_tests::pzstd(&frames, 100));
    let imported = sandbox.json(&words("analyses import evals.jsonl.zst"));
    assert_eq!(json!([imported["positions"], imported["skipped"]]), json!([2, 1]));
    assert!(imported["warnings"][0].as_str().unwrap().contains("line 3"));
    let shown = json!({
        "engine": "imported from evals.jsonl.zst", "origin": "imported", "depth": 40, "nodes": 9_000_000,
        "lines": [{"cp": -25, "uci": ["a7a6", "g1f3"], "line": "1... a6 2. Nf3"}],
    });
    assert_eq!(sandbox.json(&["query", "--moves", "e4"])["analysis"], shown);
    assert_eq!(sandbox.json(&words("analyses export out.jsonl"))["positions"], 2);
    assert_eq!(lines(&sandbox.text("out.jsonl")), lines(&dump));

    sandbox.write("more.jsonl", [after_e4(1, 39), after_e4(2, 41), after_e4(3, 12)].join("\n"));
    sandbox.ok(&words("analyses import more.jsonl evals.jsonl.zst"));
    sandbox.ok(&words("store backup b.tar"));
    sandbox.ok(&words("store restore b.tar --store copy"));
    let daemon = Coordinator::start(&sandbox, &["--store", "served"]);
    sandbox.ok(&words("analyses export out.zst --store copy"));
    sandbox.ok(&["analyses", "import", "out.zst", "--coordinator", &daemon.grpc]);
    sandbox.ok(&["analyses", "export", "out.jsonl", "--coordinator", &daemon.grpc]);
    assert_eq!(lines(&sandbox.text("out.jsonl")), BTreeSet::from([ENDING, &after_e4(2, 41)]));
}

#[test]
fn own_searches_are_exported_for_white_and_never_answered_by_imported_ones() {
    let sandbox = Sandbox::default();
    sandbox.write("a.epd", format!("{AFTER_E4}\nr3k3/8/8/8/8/8/5PPP/6K1 b - -"));
    let analyse = |store| sandbox.ok(&["analyse", "a.epd", "--nodes", "2000", "--store", store]);
    sandbox.write("evals.jsonl", after_e4(25, 40));
    sandbox.ok(&words("analyses import evals.jsonl --store with"));
    assert_eq!(analyse("with"), analyse("without"));
    sandbox.ok(&words("analyses export out.jsonl --store without"));
    let rows = json_lines(&sandbox.text("out.jsonl"));
    let mate = json!([{"mate": -1, "line": "a8a1"}]);
    assert!(rows.len() == 2 && rows.iter().any(|row| row["evals"][0]["pvs"] == mate), "{rows:?}");
}

#[test]
fn the_wrong_file_and_a_damaged_one_are_named() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", "1. e4 1-0\n");
    sandbox
        .fails(&words("analyses import games.pgn"), "no evaluations in Lichess's format: line 1");
    sandbox.write("evals.jsonl", after_e4(25, 40));
    sandbox.ok(&words("analyses import evals.jsonl"));
    let file =
        fs::read_dir(sandbox.path("tabiya-store/analyses")).unwrap().next().unwrap().unwrap();
    let mut bytes = fs::read(file.path()).unwrap();
    bytes[40] ^= 1;
    fs::write(file.path(), bytes).unwrap();
    sandbox.fails(&words("query --moves e4"), "is damaged");
    assert!(sandbox.ok(&words("store repair")).contains("import the analyses again"));
    assert_eq!(sandbox.json(&words("query --moves e4"))["analysis"], json!(null));
}
