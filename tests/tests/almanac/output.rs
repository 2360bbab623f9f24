//! The files, and results that do not depend on the workers.

use tabiya_tests::{project_root, python, synthetic};

use super::*;

/// The engine's prior would cost thousands of searches, and has tests of its own.
const NO_ENGINE: [&str; 2] = ["--toward", "parent,even"];

#[test]
fn other_programs_read_the_same_instructions_from_each_file() {
    let sandbox = stored(&synthetic::pgn(1, 3_000));
    let name = "=Sharp, \"very\" } [%cal Ra1a8] <b>";
    sandbox.write("names.tsv", format!("eco\tname\tpgn\nB00\t{name}\t1. e4\n"));
    sandbox.ok(&["ingest", "names.tsv"]);
    let files = ["--pgn", "almanac.pgn", "--csv", "almanac.csv", "--svg", "almanac.svg"];
    let args = ["almanac", "--side", "black", "--budget", "25", "--min-games", "5"];
    let report = sandbox.json(&[&args[..], &NO_ENGINE, &files].concat());
    assert_eq!(sans(&report).len(), 25);
    assert!(
        report["instructions"].as_array().unwrap().iter().any(|i| i["opening"]["name"] == name)
    );
    let [low, gain, high] = ["low", "gain", "high"].map(|end| report["held_out"][end].as_f64());
    assert!(low < gain && gain < high);

    sandbox.write("almanac.json", report.to_string());
    let script = project_root().join("tests/tests/almanac/check_files.py");
    assert!(python().arg(script).arg(sandbox.path("")).status().unwrap().success());
}

#[test]
fn any_number_of_workers_gives_the_same_bytes() {
    let sandbox = stored(&synthetic::pgn(2, 4_000));
    let args = ["almanac", "--budget", "200", "--min-games", "1", "--max-positions", "20000"];
    let run =
        |workers| sandbox.ok(&[&args[..], &NO_ENGINE, &["--json", "--workers", workers]].concat());
    let alone = run("1");
    assert_eq!(alone, run("3"));

    let report: Value = serde_json::from_str(&alone).unwrap();
    assert_eq!((&report["positions"], &report["truncated"]), (&20_000.into(), &true.into()));
    let curve: Vec<f64> = serde_json::from_value(report["curve"].clone()).unwrap();
    assert!(curve.is_sorted() && curve.len() == 201 && sans(&report).len() <= 200);
}
