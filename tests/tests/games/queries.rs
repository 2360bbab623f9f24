//! `tabiya query`.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator, project_root};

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

/// The share that a query predicts for a move.
fn share(answer: &Value, uci: &str) -> f64 {
    let mut moves = answer["predicted"].as_array().unwrap().iter();
    moves.find(|one| one["uci"] == uci).unwrap()["share"].as_f64().unwrap()
}

#[test]
fn every_legal_move_is_predicted_with_no_games_and_through_a_daemon() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "lines.pgn",
        "1. e4 *\n\n1. f3 e5 2. g4 Qh4# *\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 *\n",
    );
    let batch = ["query", "--batch", "lines.pgn", "--predict"];
    let text = sandbox.ok(&[&batch[..], &["--store", "missing"]].concat());
    assert!(!sandbox.path("missing").exists());
    let answers: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let moves = answers[0]["predicted"].as_array().unwrap();
    let total: f64 = moves.iter().map(|one| one["share"].as_f64().unwrap()).sum();
    assert!(moves.len() == 20 && moves[0]["san"] == "e5" && (total - 1.0).abs() < 1e-5);
    assert!(answers[1]["predicted"] == json!([]) && share(&answers[2], "e1g1") > 0.1);

    let strong = sandbox.json(&["query", "--moves", "e4", "--predict", "--ratings", "2200"]);
    assert!(share(&strong, "c7c5") > 1.3 * share(&answers[0], "c7c5"));
    assert!(sandbox.json(&["query"]).get("predicted").is_none());
    let table = sandbox.ok(&["query", "--predict", "--limit", "1"]);
    assert!(table.lines().last().unwrap().starts_with("e4"), "{table}");

    let machine = Sandbox::default();
    let daemon = Coordinator::start(&machine, &[]);
    assert_eq!(sandbox.ok(&[&batch[..], &["--coordinator", &daemon.grpc]].concat()), text);
}

#[test]
fn another_model_or_a_network_predicts_in_place_of_the_built_in_one() {
    let sandbox = Sandbox::default();
    let usual = share(&sandbox.json(&["query", "--predict"]), "e2e4");
    for file in ["people/model/small.model", "network/tests/random.pb.gz"] {
        let path = project_root().join("shared/src").join(file).display().to_string();
        let answer = sandbox.json(&["query", "--predict", "--model", &path]);
        assert!(answer["predicted"][19].is_object() && share(&answer, "e2e4") != usual);
    }
    sandbox.write("notes.txt", "no model");
    sandbox.fails(
        &["query", "--predict", "--model", "notes.txt"],
        "notes.txt: this is not a move model",
    );
}

#[test]
fn maia_is_asked_for_by_its_name_and_refused_if_it_is_altered() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = format!("http://{}/weights/", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        ["200 OK", "404 Not Found"].map(|status| {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            write!(stream, "HTTP/1.1 {status}\r\ncontent-length: 5\r\n\r\nother").unwrap();
            head[0].clone()
        })
    });
    let sandbox = Sandbox::default();
    for (args, cause) in [
        (&["query", "--predict", "--model", "maia-1100"][..], "checksum"),
        (&["build", "--out", "book", "--model", "maia-1500"], "status 404"),
    ] {
        let mut command = sandbox.command(args);
        command.env("MAIA_MIRROR", &mirror).env("XDG_CACHE_HOME", sandbox.path("cache"));
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{stderr}");
    }
    let asked = ["1100", "1500"].map(|rating| format!("GET /weights/maia-{rating}.pb.gz HTTP/1.1"));
    assert!(server.join().unwrap() == asked && !sandbox.path("cache").exists());
}
