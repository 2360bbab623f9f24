//! `tabiya query --batch` and `tabiya analyse`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{AFTER_E4, json_lines, stored, words};

const CASTLES: &str = "5k2/8/8/8/8/8/8/4K2R w K - 0 1";

#[test]
fn a_batch_answers_as_single_queries_do_from_any_format_and_through_a_daemon() {
    let sandbox = stored(300);
    let single =
        ["e4", "", "d4 d5"].map(|line| sandbox.json(&["query", "--limit", "2", "--moves", line]));
    let fens = single.each_ref().map(|answer| answer["fen"].as_str().unwrap());
    sandbox.write("a.txt", format!("\u{FEFF}Positions\r\n\r\n{}", fens.join("\r\n# next\r\n")));
    let pgn = "[Event \"a\"]\n\n1. e4 (1. c4) *\n\n[Event \"b\"]\n\n*\n1. d4 d5";
    sandbox.write("a.pgn.zst", zstd::encode_all(pgn.as_bytes(), 1).unwrap());
    sandbox.write("many.epd", format!("{}\n", fens.join("\n")).repeat(700));
    let batch = |file| json_lines(&sandbox.ok(&["query", "--limit", "2", "--batch", file]));
    assert_eq!([batch("a.txt"), batch("a.pgn.zst")], [single.clone(), single.clone()]);
    let _daemon = Coordinator::start(&sandbox, &[]);
    let many = batch("many.epd");
    assert!(many.len() == 2100 && many.chunks(3).all(|three| three == single));
}

#[test]
fn a_bad_position_keeps_its_line_and_fails_the_command_at_the_end() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "a.epd",
        format!("{AFTER_E4} bm c5; id \"one\";\n8/8/8/8/8/8/8/8 w - -\n{AFTER_E4}"),
    );
    let output = sandbox.run(&["query", "--batch", "a.epd"]);
    let lines = json_lines(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(
        json!([lines[0]["id"], lines[1]["line"], lines[2]["status"]]),
        json!(["one", 2, "unknown"])
    );
    assert_eq!(output.status.code(), Some(2));
    sandbox.fails(&["query", "--batch", "a.epd"], "a.epd, line 2: `8/8");
    sandbox.write("b.txt", "nothing of the kind");
    sandbox.fails(&["query", "--batch", "b.txt"], "neither EPD");
}

#[test]
fn a_program_gets_each_answer_before_it_asks_again_and_holds_nobody_up() {
    let sandbox = stored(100);
    let mut command = sandbox.command(&["query", "--batch", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = || {
        writeln!(child.stdin.as_mut().unwrap(), "{AFTER_E4}").unwrap();
        serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask()["status"], "known");
    sandbox.ok(&["sources", "remove", "games.pgn"]);
    assert_eq!(ask()["status"], "unknown", "the files that it was reading have gone");
    assert!(child.wait().unwrap().success());
}

#[test]
fn analyses_come_in_order_with_their_positions_and_moves_in_words() {
    let sandbox = Sandbox::default();
    let (mate, mated) = ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "R5k1/5ppp/8/8/8/8/8/4K3 b - - 1 1");
    let fens = [mate, CASTLES, mated, mate, &format!("{AFTER_E4} 0 1")];
    sandbox.write("a.epd", fens.join("\n"));
    let analyse = words("analyse a.epd --nodes 2000 --multipv 2");
    let lines = json_lines(&sandbox.ok(&analyse));
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line["fen"].as_str().unwrap())), fens);
    assert_eq!(lines[0]["lines"][0], json!({"mate": 1, "uci": ["a1a8"], "line": "1. Ra8#"}));
    assert_eq!((lines[1]["lines"].as_array().unwrap().len(), &lines[2]["lines"]), (2, &json!([])));
    assert_eq!(sandbox.json(&["query", "--fen", mate])["analysis"]["origin"], "searched");

    let daemon = Coordinator::start(&sandbox, &["--store", "served"]);
    assert_eq!(
        json_lines(&sandbox.ok(&[&analyse[..], &["--coordinator", &daemon.grpc]].concat())),
        lines
    );
    let search = |only| json!({"position": CASTLES, "effort": {"depth": 3}, "only": [only]});
    let searches = json!({"searches": [search(json!("O-O")), search(json!("e1h1"))]});
    let by_code = json!({"searches": [search(json!(0x0107))]}).to_string();
    assert_eq!(daemon.request("/api/operations/analyse", &[], Some(&by_code)).0, 400);
    let run = daemon.json("/api/operations/analyse", Some(&searches))["id"].to_string();
    let output = sandbox.json(&["runs", "fetch", &run, "--coordinator", &daemon.grpc]);
    let first = &output["analyses"][0];
    assert_eq!(json!([first["fen"], first["lines"][0]["uci"][0]]), json!([CASTLES, "e1g1"]));
    assert_eq!(
        (&first["variations"][0]["moves"][0], first),
        (&json!(0x0107), &output["analyses"][1])
    );
}

#[test]
fn a_request_is_answered_as_it_was_meant_or_refused() {
    let sandbox = stored(300);
    let daemon = Coordinator::start(&sandbox, &[]);
    let query = |body| daemon.json("/api/operations/query", Some(&body));
    let expected = sandbox.json(&["query", "--moves", "e4"]);
    assert_eq!(
        [query(json!({"moves": "e4"})), query(json!({"fen": AFTER_E4}))],
        [expected.clone(), expected]
    );
    for (operation, body, cause) in [
        ("query", r#"{"x": 1}"#, "unknown field `x`"),
        ("query", r#"{"filter": {"rating": [1600]}}"#, "unknown field `rating`"),
        ("query", r#"{"moves": "e4", "line": {"moves": "d4"}}"#, "not both"),
        ("ingest", r#"{"source": []}"#, "unknown field `source`"),
    ] {
        let (status, text) =
            daemon.request(&format!("/api/operations/{operation}"), &[], Some(body));
        assert!(status == 400 && text.contains(cause), "{body}: {text}");
    }

    let band = sandbox.json(&["query", "--ratings", "0,1600"]);
    assert_ne!(band, sandbox.json(&["query"]));
    assert_eq!(sandbox.json(&["query", "--ratings", "400,1799"]), band);
    assert_eq!(query(json!({"filter": {"ratings": [400, 1700]}})), band);
    assert_eq!(daemon.json("/lichess?ratings=400,1700", None)["white"], band["white"]);
}
