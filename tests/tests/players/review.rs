//! `tabiya review`.

use serde_json::{Value, json};
use tabiya_shared::pgn::Tree;
use tabiya_tests::{Sandbox, cluster::Coordinator};

const BOOK: &str = "{[%repertoire black]} 1. e4 e5 (1... c5 {[%book 0]}) 2. Nf3 Nc6 3. Bc4 Bc5 *\n\
                    {[%repertoire black]} 1. d4 Nf6 2. c4 e6 3. Nc3 Bb4 *";

const REVIEW: [&str; 8] =
    ["review", "book.bin", "--games", "games.pgn", "--player", "ann", "--nodes", "3000"];

fn game(white: &str, black: &str, moves: &str) -> String {
    let result = moves.rsplit(' ').next().unwrap();
    format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{moves}\n\n")
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("book.pgn", BOOK);
    sandbox.ok(&["book", "convert", "book.pgn", "book.bin"]);
    let own = [
        "1. e4 c5 2. Nf3 0-1",
        "1. e4 e5 2. Nf3 Qg5 { bold } 3. Nxg5 1-0",
        "1. e4 e5 2. Qh5 g6 3. Qxe5+ 1-0",
        "1. c4 Nf6 2. d4 e6 3. Nc3 Bb4 4. e3 O-O 1/2-1/2",
        "1. e4 e5 2. Nf3 Nc6 *",
        "1. e4 e5 2. Qh5 Nc6 0-1",
        "1. e4 e4 0-1",
    ];
    let others = [game("Ann", "Max", "1. e4 e5 1-0"), game("Max", "Eve", "1. a3 1-0")];
    sandbox
        .write("games.pgn", own.map(|moves| game("Max", "Ann", moves)).concat() + &others.concat());
    sandbox
}

fn columns(rows: &Value, names: &[&str]) -> Value {
    let row = |row: &Value| Value::from_iter(names.iter().map(|&name| row[name].clone()));
    rows.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_game_says_who_left_the_book_and_the_costliest_come_first() {
    let sandbox = sandbox();
    let report = sandbox.json(&[&REVIEW[..], &["--pgn", "out.pgn"]].concat());
    assert_eq!(
        columns(&report["games"], &["left_at_ply", "left_by", "played", "due"]),
        json!([
            [2, "player", "c5", "e5"],
            [4, "player", "Qg5", "Nc6"],
            [3, "opponent", "Qh5", null],
            [7, "opponent", "e3", null],
            [null, null, null, null],
            [3, "opponent", "Qh5", null],
        ])
    );
    let loss = |game: usize| report["games"][game]["loss_cp"].as_u64().unwrap();
    assert!(loss(0) < 60 && loss(1) > 400, "{} and {}", loss(0), loss(1));
    assert_eq!(report["games"][2]["expected"], json!(["Nf3"]));
    assert_eq!(
        columns(&report["lapses"], &["line", "due", "games"]),
        json!([["1. e4 e5 2. Nf3", "Nc6", 1], ["1. e4", "e5", 1]])
    );
    let gap = &report["gaps"][0];
    assert_eq!(
        json!([gap["line"], gap["numbers"], gap["score"]]),
        json!(["1. e4 e5 2. Qh5", [3, 6], 0.5])
    );
    assert!(gap["cost_cp"].as_u64().unwrap() > 300, "{gap}");
    assert_eq!(report["skipped"], json!({"not_covered": 1, "other_player": 1, "unreadable": 1}));
    assert!(report["warnings"][0].as_str().unwrap().contains("games.pgn, line 41: `e4`"));

    let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
    let lines: Vec<_> = games[1].lines().map(|line| line.to_string()).collect();
    assert_eq!(lines, ["1. e4 e5 2. Nf3 Qg5 3. Nxg5", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5"]);
    let lapse =
        format!("Qg5 {{ Lapse: Nc6 was due, and this loses {} cp against it. bold }}", loss(1));
    assert!(games.len() == 6 && games[1].to_string().replace('\n', " ").contains(&lapse));
    assert!(sandbox.ok(&REVIEW).contains("2... Qg5"));

    let daemon = Coordinator::start(&sandbox, &["--store", "served"]);
    let served = sandbox.json(&[&REVIEW[..], &["--coordinator", &daemon.grpc]].concat());
    assert_eq!(served, report);
}

#[test]
fn a_wrong_name_or_colour_is_refused_with_advice() {
    let sandbox = sandbox();
    let review = |more: &[&str], cause| sandbox.fails(&[&REVIEW[..4], more].concat(), cause);
    review(&["--player", "Anne"], "did you mean `Ann`");
    review(&["--player", "Ann", "--color", "white"], "the other colour");
    review(&["--player", "Eve", "--color", "white"], "no game as white");
}

#[test]
fn an_almanac_is_a_repertoire_as_pgn_and_as_json() {
    let sandbox = Sandbox::default();
    let games = ["1. e4 e5 2. Nf3 1-0\n", "1. e4 e5 2. Bc4 0-1\n", "1. d4 d5 0-1\n"];
    sandbox.write("all.pgn", games.concat().repeat(100));
    let almanac = "almanac --games all.pgn --side white --budget 6 --no-held-out --pgn a.pgn";
    let almanac = sandbox.json(&Vec::from_iter(almanac.split(' ')));
    sandbox.write("a.json", almanac.to_string());
    let instructions = almanac["instructions"].as_array().unwrap();
    let deepest =
        instructions.iter().max_by_key(|one| one["play"].as_array().unwrap().len()).unwrap();
    let line = deepest["line"].as_str().unwrap();
    sandbox.write("games.pgn", game("Ann", "Max", &format!("{line} h4 *")));
    for book in ["a.pgn", "a.json"] {
        let report = sandbox.json(&[&["review", book], &REVIEW[2..]].concat());
        assert_eq!(columns(&report["lapses"], &["line", "due"]), json!([[line, deepest["san"]]]));
    }
    assert_eq!(sandbox.json(&["book", "show", "a.pgn"])["entries"], instructions.len());
}
