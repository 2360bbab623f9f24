//! Repertoires, games and positions in the files that people have.

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, project_root};

/// A sandbox with the files of `fixtures/ordinary`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    for file in project_root().join("tests/fixtures/ordinary").read_dir().unwrap() {
        let file = file.unwrap();
        sandbox.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    sandbox
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn probe(sandbox: &Sandbox, book: &str, moves: &str) -> Value {
    let found = sandbox.json(&["book", "probe", book, "--moves", moves]);
    found["moves"].as_array().unwrap().iter().map(|m| json!([m["san"], m["weight"]])).collect()
}

fn batch(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let output = sandbox.run(&["query", "--batch", file]);
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn review(sandbox: &Sandbox, book: &str, games: &str) -> Value {
    let flags = "--player ann --nodes 1000 --pgn out.pgn";
    sandbox.json(&words(&format!("review {book} --games {games} {flags}")))
}

#[test]
fn a_book_has_what_its_author_meant() {
    let sandbox = sandbox();
    assert_eq!(probe(&sandbox, "marked-blunder.pgn", "e4 e5 Nf3"), json!([["Nc6", 1]]));
    assert_eq!(probe(&sandbox, "nbsp-weights.epd", "e4"), json!([["c5", 3], ["e5", 1]]));
    assert_eq!(probe(&sandbox, "trailing-newline.bin", ""), json!([["e4", 1]]));
    let entries = |book| sandbox.json(&["book", "convert", book, "out.bin"])["entries"].clone();
    assert_eq!([entries("added-chapter.pgn"), entries("spaced-check.epd")], [4, 2]);
}

#[test]
fn a_bad_line_of_epd_costs_itself_alone() {
    let sandbox = sandbox();
    let good = sandbox.text("spaced-check.epd");
    sandbox.write("a.epd", format!("8/8/8 w\nstartpos bm e4 e5;\n{good}\nstartpos bm d4;"));
    let output = sandbox.run(&words("book convert a.epd out.bin"));
    let [said, warned] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(said.contains("entries: 3, lost: 2"), "{said}{warned}");
    assert!(warned.contains("line 1: it does not begin") && warned.contains("line 2: `e5`"));
}

#[test]
fn a_batch_has_an_answer_for_each_line() {
    let sandbox = sandbox();
    let fen = |file| batch(&sandbox, file)[0]["fen"].as_str().unwrap().to_owned();
    assert!(fen("cyrillic-castling.pgn").contains("/RNBQ1RK1 w - "));
    assert!(fen("dgt-last-move.pgn").ends_with(" 21"));
    assert_eq!(batch(&sandbox, "bare-id.epd")[0]["id"], "OP.01");
    let lines = sandbox.text("startpos-first.epd");
    sandbox.write("a.epd", format!("oops\n{lines}startpos moves e2e4\n"));
    let answers = batch(&sandbox, "a.epd");
    assert_eq!((answers.len(), &answers[0]["line"], &answers[2]), (4, &json!(1), &answers[3]));
    assert!(answers[1]["fen"].as_str().unwrap().contains("/PPPPPPPP/RNBQKBNR w"));
}

#[test]
fn a_review_takes_the_games_that_an_ingest_does() {
    let sandbox = sandbox();
    let lapse = |report: &Value| json!([report["games"][0]["played"], report["games"][0]["due"]]);
    let report = review(&sandbox, "both-colours.pgn", "both-colours-games.pgn");
    assert_eq!(lapse(&report), json!(["d5", "f5"]));

    let faulty = "[Black \"ann\"] [Result \"1-0\"] 1. e4 c6 0-1\n[Black \"ann\"] 1. e4 -- 1-0";
    sandbox.write("games.pgn", sandbox.text("dgt-last-move.pgn") + faulty);
    let report = review(&sandbox, "caro.pgn", "games.pgn");
    assert_eq!(lapse(&report), json!(["Nd7", "e6"]));
    assert_eq!(report["skipped"], json!({"unreadable": 2}));
    assert!(report["warnings"][0].as_str().unwrap().contains("`Ke5`"));
}

#[test]
fn a_review_keeps_the_players_annotations() {
    let sandbox = sandbox();
    sandbox.write("a.pgn", sandbox.text("annotated.pgn").replace("c3", "c3± ; solid\n"));
    review(&sandbox, "caro.pgn", "a.pgn");
    let written = sandbox.text("out.pgn").replace('\n', " ");
    for kept in ["3. e5!? c5?!", "4. c3 $16 { solid }", "Nc6 $13"] {
        assert!(written.contains(kept), "{written}");
    }
}

#[test]
fn several_moves_in_a_position_are_named_and_are_no_warning() {
    let sandbox = sandbox();
    sandbox.write("a.pgn", "{ [#repertoire black] } 1. e4 c5 (1... e5) 2. Nf3 d6 *");
    sandbox.ok(&words("book convert a.pgn book/"));
    let verify = words("book verify book/debut_book.c");
    let report = sandbox.json(&verify);
    assert_eq!(json!([report["warnings"], report["alternatives"]]), json!([[], ["1. e4"]]));
    assert!(sandbox.ok(&verify).contains("several moves after 1. e4\n"));
}
