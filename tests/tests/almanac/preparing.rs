//! Pins that bring their way, openings by name, and particular opponents.

use serde_json::json;
use tabiya_tests::{Sandbox, cluster::Coordinator, project_root};

use crate::{bare, pgn, sans, with_games};

/// White does best with 1. Nf3, and Black with the French.
fn sandbox() -> Sandbox {
    let sandbox = with_games(&[
        ("Nf3 d5", [9, 0, 1]),
        ("d4 d5 Bf4", [4, 0, 6]),
        ("d4 Nf6 Bf4", [5, 0, 5]),
        ("d4 e6 e4 d5", [1, 0, 9]),
        ("e4 e6 d4 d5", [4, 0, 36]),
        ("e4 c6", [16, 0, 24]),
        ("e4 e5", [36, 0, 4]),
    ]);
    let names = project_root().join("tests/fixtures/build/openings.tsv");
    sandbox.ok(&["ingest", names.to_str().unwrap()]);
    sandbox
}

#[test]
fn a_pin_brings_the_moves_that_lead_to_it_even_if_it_ends_on_the_reply() {
    let (sandbox, white) = (sandbox(), ["--side", "white", "--budget", "5"]);
    let pins = ["--pin", "1. d4 d5 2. Bf4", "--pin", "1. d4 Nf6 2. Bf4 g6"];
    let report = bare(&sandbox, &[white, pins].concat());
    assert_eq!(sans(&report), ["d4", "Bf4", "Bf4"]);
    assert!(report["instructions"][2]["reach"].as_f64() > Some(0.3));
    assert!(report["warnings"][0].as_str().unwrap().starts_with("only 3 of the 5 moves"));

    let barred = bare(&sandbox, &[white, ["--pin", "1. Nf3", "--pin", "1. d4 d5 2. Bf4"]].concat());
    assert!(barred["warnings"][1].as_str().unwrap().contains("Bf4 after 1. d4 d5"));
}

#[test]
fn openings_are_banned_and_pinned_by_name() {
    let sandbox = sandbox();
    let advised = |flags: &[&str]| {
        let report = bare(&sandbox, &[&["--side", "black", "--budget", "2"], flags].concat());
        sans(&report).join(" ")
    };
    assert_eq!(advised(&[]), "e6 e6");
    assert!(!advised(&["--ban-opening", "French Defense"]).contains("e6"));
    assert_eq!(advised(&["--pin-opening", "Caro-Kann Defense"]), "c6 e6");
}

#[test]
fn one_opponents_moves_decide_what_to_prepare_here_and_on_a_daemon() {
    let sandbox = sandbox();
    let theirs = pgn(&[("d4 Nf6", [12, 0, 0])], [1500, 1500]).replace("[White \"W", "[Site \"");
    sandbox.write("max.pgn", theirs.replace("[Black", "[White \"Max\"]\n[Black"));
    let flags = ["--side", "black", "--budget", "1", "--focus", "max.pgn", "--player", "max"];
    assert_eq!(bare(&sandbox, &flags[..4])["instructions"][0]["line"], "1. e4");
    let report = bare(&sandbox, &flags);
    let first = &report["instructions"][0];
    assert_eq!((&first["line"], &first["san"]), (&json!("1. d4"), &json!("e6")));
    assert!(first["reach"].as_f64() > Some(0.9) && report["games"] == 172, "{report}");
    sandbox.fails(&[&["almanac", "--side", "white"], &flags[2..]].concat(), "plays black");

    let _daemon = Coordinator::start(&sandbox, &[]);
    assert_eq!(bare(&sandbox, &flags), report);
}
