//! `tabiya query`.

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::games;

#[test]
fn an_opening_is_named_by_its_position_until_its_source_is_removed() {
    let sandbox = Sandbox::default();
    sandbox.write("names.tsv", "eco\tname\tpgn\nD06\tQueen's Gambit\t1. d4 d5 2. c4\n");
    sandbox.write("a.pgn", "1. d4 d5 2. c4 e6 1-0  1. c4 d5 2. d4 e6 1/2-1/2  1. c4 d5 2. g3 0-1");
    assert_eq!(sandbox.json(&["ingest", "names.tsv", "a.pgn"])["openings"], 1);
    let gambit = json!({"eco": "D06", "name": "Queen's Gambit"});
    assert_eq!(sandbox.json(&["query", "--moves", "1. c4 d5 2. d4 e6"])["opening"], gambit);
    assert_eq!(sandbox.json(&["query", "--moves", "c2c4 d7d5"])["moves"][0]["opening"], gambit);
    let table = sandbox.ok(&["query", "--moves", "1. c4 d5 2. d4"]);
    assert!(table.starts_with("D06 Queen's Gambit\n"), "{table}");
    assert_eq!(
        table.lines().last().unwrap().split_whitespace().collect::<Vec<_>>(),
        ["e6", "2", "100.0%", "50.0%", "50.0%", "0.0%", "0.250", "-"]
    );
    sandbox.ok(&["sources", "remove", "names.tsv"]);
    assert_eq!(sandbox.json(&["query", "--moves", "1. d4 d5 2. c4"])["opening"], json!(null));
}

#[test]
fn an_unknown_position_differs_from_one_past_the_ply_limit() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "a.pgn",
        "1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0  1. e4 e5 2. Nf3 Nc6 3. Bc4 0-1  1. d4 d5 1-0",
    );
    sandbox.ok(&["ingest", "a.pgn", "--max-ply", "4"]);
    let ask = |args: &[&str]| {
        let answer = sandbox.json(&[&["query", "--moves"], args].concat());
        (answer["status"].as_str().unwrap().to_owned(), games(&answer))
    };
    assert_eq!(ask(&["1. e4 e5 2. Nf3"]), ("known".into(), 2));
    assert_eq!(ask(&["1. e4", "--speeds", "blitz"]), ("known".into(), 0));
    assert_eq!(ask(&["1. e4 e5 2. Nf3 Nc6 3. Bb5"]), ("past_ply_limit".into(), 0));
    assert_eq!(ask(&["1. d4"]), ("unknown".into(), 0));
    sandbox.ok(&["ingest", "--min-games", "1"]);
    assert_eq!(ask(&["1. d4"]), ("known".into(), 1));

    sandbox.fails(&["query", "--moves", "1. e4 e4"], "half-move 2, `e4`, is not legal");
    sandbox.fails(&["query", "--fen", "8/8/8/8/8/8/8/8 w - -"], "not the FEN of a legal position");
    sandbox.fails(&["query", "--ratings", "high"], "any whole rating");
}

#[test]
fn only_the_lichess_route_writes_castling_as_taking_the_rook() {
    let sandbox = Sandbox::default();
    let moves = "d4 d5 Nc3 Nc6 Bf4 Bf5 Qd2 Qd7 e3 e6 Nf3 Nf6 Be2 Be7";
    sandbox.write("a.pgn", format!("{moves} O-O 1-0  {moves} O-O 0-1  {moves} O-O-O 1-0"));
    sandbox.ok(&["ingest", "a.pgn"]);
    let castlings = |answer: Value| json!([answer["moves"][0]["uci"], answer["moves"][1]["uci"]]);
    assert_eq!(castlings(sandbox.json(&["query", "--moves", moves])), json!(["e1g1", "e1c1"]));

    let daemon = Coordinator::start(&sandbox, &[]);
    let path = format!("/lichess?play={}", moves.replace(' ', ","));
    assert_eq!(castlings(daemon.json(&path, None)), json!(["e1h1", "e1a1"]));
}
