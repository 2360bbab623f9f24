//! No book is judged on its own games, or by too few rounds.

use tabiya_shared::{
    games::HELD_OUT_FOLD,
    pgn::{Ending, GameStream, Selection, Tree},
};
use tabiya_tests::synthetic;

use crate::{sandbox, words};

/// Whether each game of `pgn` is held out.
fn held_out(pgn: &str) -> Vec<bool> {
    let mut stream = GameStream::new(Selection::default());
    stream.push(pgn.as_bytes());
    stream.end(Ending::EndOfInput);
    stream.take().rows.iter().map(|game| game.id.fold() == HELD_OUT_FOLD).collect()
}

#[test]
fn evaluate_counts_only_games_that_no_build_has_seen() {
    let (sandbox, own, other) = (sandbox(), synthetic::pgn(1, 300), synthetic::pgn(2, 200));
    let fifth = held_out(&own).into_iter().filter(|&is_held_out| is_held_out).count();
    sandbox.write("own.pgn", &own);
    sandbox.write("other.pgn", &other);
    sandbox.write("both.pgn", other + &own);
    sandbox.ok(&["ingest", "own.pgn"]);
    let evaluate = |flags: &str| sandbox.json(&words(&format!("evaluate book.pgn {flags}")));
    assert_eq!(evaluate("")["games"], fifth);
    assert_eq!(evaluate("--games own.pgn")["gaps"], evaluate("")["gaps"]);
    for _ in 0..2 {
        for (file, games) in [("own", fifth), ("other", 200), ("both", 200 + fifth)] {
            assert_eq!(evaluate(&format!("--games {file}.pgn"))["games"], games, "{file}");
        }
    }
}

#[test]
fn the_default_opponent_follows_the_held_out_games() {
    let game = |number: u32, first: &str| {
        format!(
            "[Site \"https://lichess.org/{number:08}\"]\n[Result \"1-0\"]\n\n1. {first} e5 1-0\n\n"
        )
    };
    let first = |number| if held_out(&game(number, "e4")) == [true] { "h4" } else { "a4" };
    let sandbox = sandbox();
    sandbox.write("games.pgn", (0..10_000).map(|n| game(n, first(n))).collect::<String>());
    sandbox.ok(&["ingest", "games.pgn"]);
    let flags = "--side black --device fairymax --device-depth 1 --rounds 4 --pgn out.pgn";
    sandbox.ok(&words(&format!("match book.pgn {flags}")));
    for game in Tree::read(&sandbox.read("out.pgn")).unwrap() {
        let line = game.lines().next().unwrap().to_string();
        assert!(line.starts_with("1. h4"), "{line}");
    }
}

/// A book that is 20 Elo weaker loses at most 2.9% more of its games, so each round that shows no
/// difference is only so much evidence.
#[test]
fn rounds_that_agree_are_no_more_than_their_worth() {
    let players = "--device fairymax --device-depth 1 --opponent fairymax --opponent-depth 1";
    let command = format!("match book.pgn book.pgn {players} --sprt -20,0 --rounds 96");
    let report = sandbox().json(&words(&command));
    assert_eq!(report["stopped_by"], "rounds", "{}", report["sprt"]);
    assert!((1.0..96.0 * 0.0293).contains(&report["sprt"]["llr"].as_f64().unwrap()));
}
