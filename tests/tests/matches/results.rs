//! What a match reports, keeps and stops at.

use serde_json::{Value, json};
use tabiya_shared::{line::Line, pgn::Tree};

use crate::{args, outcome, play, play_quirky, rash, sandbox, tag};

fn line(game: &Tree) -> Line {
    game.lines().next().unwrap()
}

#[test]
fn the_report_agrees_with_the_games_and_the_opponent_opens_as_the_store_does() {
    let sandbox = sandbox();
    let game = |n| format!("[White \"{n}\"]\n[Result \"1-0\"]\n\n1. e4 c5 2. Nf3 d6 3. h4 1-0\n\n");
    sandbox.write("games.pgn", (0..10_000).map(game).collect::<String>());
    sandbox.write("names.tsv", "eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\n");
    sandbox.ok(&["ingest", "games.pgn", "names.tsv"]);
    let flags =
        "sound.pgn --device fairymax --device-depth 1 --side black --rounds 10 --pgn out.pgn";
    let report = sandbox.json(&args(flags));

    let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
    let score = |book: &str| {
        let games = games.iter().filter(|game| tag(game, "Book") == book);
        let points = games.map(|game| match tag(game, "Result") {
            "0-1" => 1.0,
            "1-0" => 0.0,
            _ => 0.5,
        });
        points.sum::<f64>() / 10.0
    };
    let book = &report["books"][0];
    assert_eq!((games.len(), tag(&games[0], "Black")), (20, "Fairy-Max 5.0b at depth 1"));
    assert_eq!(report["baseline"]["score"], score("none"));
    assert_eq!((&book["score"], &book["games"]), (&json!(score("sound.pgn")), &json!(10)));
    assert_eq!((&book["book"], &book["book_moves_per_game"]), (&json!("sound.pgn"), &json!(2.0)));
    assert_eq!(book["best_openings"][0]["name"], "King's Pawn");
    assert!(line(&games[1]).to_string().starts_with("1. e4 c5 2. Nf3 d6 3. h4"));
    assert_eq!(sandbox.text("out.pgn").matches("{ book }").count(), 20);
    let number = |value: &Value| value.as_f64().unwrap();
    let [low, high] = [0, 1].map(|end| number(&book["elo_interval"][end]));
    assert!(low + 100.0 < number(&book["elo"]) && number(&book["elo"]) < high - 100.0);
    assert!((0.001..0.2).contains(&number(&book["thinking_saved"])));

    let text = sandbox.ok(&args(flags));
    assert!(text.trim_end().ends_with("Elo to this device against this opponent."), "{text}");
}

#[test]
fn games_are_played_once_and_are_the_same_with_any_workers() {
    let (warm, cold) = (sandbox(), sandbox());
    let flags = "--opponent net --side both --pgn out.pgn";
    let (_, said) = play(&warm, &format!("sound.pgn {flags} --rounds 5 --workers 1"));
    assert!(said.contains("played 10 games, and took 0"), "{said}");
    let (longer, said) = play(&warm, &format!("sound.pgn {flags} --rounds 12 --workers 1"));
    assert!(said.contains("played 14 games, and took 10"), "{said}");
    assert_eq!(play(&cold, &format!("sound.pgn {flags} --rounds 12 --workers 4")).0, longer);
    assert_eq!(warm.text("out.pgn"), cold.text("out.pgn"));

    warm.write("other.pgn", "1. e4 e6 *");
    let (_, said) = play(&warm, &format!("other.pgn {flags} --rounds 2"));
    assert!(said.contains("played 2 games, and took 2"), "{said}");
    let games = warm.text("out.pgn");
    play(&warm, &format!("other.pgn {flags} --rounds 2 --seed 1"));
    assert_ne!(warm.text("out.pgn"), games);
}

#[test]
fn every_format_plays_alike_by_weight_and_after_a_gap() {
    let sandbox = sandbox();
    sandbox.write("first.pgn", "1. a3 (1. h3) *");
    let flags = "--side white --opponent net --drawn-moves 0 --rounds 6 --pgn out.pgn";
    play(&sandbox, &format!("first.pgn {flags}"));
    let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
    let firsts: Vec<_> = games.iter().skip(1).step_by(2).map(|g| line(g).uci().remove(0)).collect();
    assert!(firsts.contains(&"a2a3".into()) && firsts.contains(&"h2h3".into()), "{firsts:?}");

    // A book of one move, for the position that the device reaches by itself at move 3.
    let alone = Line { moves: line(&games[0]).moves[..4].to_vec(), ..Line::default() };
    sandbox.write("gap.epd", format!("{} bm h4;", tabiya_shared::position::epd(&alone.end())));
    let books = ["gap.bin", "gap.c", "gap_packed.c", "gap.json"];
    books.iter().for_each(|book| drop(sandbox.ok(&["book", "convert", "gap.epd", book])));
    let flags = flags.replace("--rounds 6", "--rounds 1");
    let (report, _) = play(&sandbox, &format!("gap.epd {} {flags}", books.join(" ")));
    let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
    for (book, game) in report["books"].as_array().unwrap().iter().zip(&games[1..]) {
        assert_eq!(book["book_moves_per_game"], 1.0, "{book}");
        assert_eq!((line(game).uci()[4].as_str(), line(game)), ("h2h4", line(&games[1])));
    }
}

#[test]
fn a_quick_match_scores_move_12_and_stops_by_itself() {
    let sandbox = sandbox();
    sandbox.write("rash.pgn", rash());
    sandbox.write("plain.pgn", "1. e4 *");
    let flags = "--quick --quick-nodes 1000 --side white --opponent stockfish --opponent-depth 1 \
                 --drawn-moves 1 --pgn out.pgn --rounds 300";

    let (report, _) = play(&sandbox, &format!("plain.pgn rash.pgn {flags} --sprt 0,120"));
    assert_eq!(
        (&report["stopped_by"], &report["sprt"]["accepted"]),
        (&json!("sprt"), &json!("elo1"))
    );
    let centipawns = |book: usize| report["books"][book]["centipawns"].as_f64().unwrap();
    assert!(centipawns(1) < centipawns(0) - 100.0, "{report}");
    let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
    assert!(games.iter().all(|game| line(game).moves.len() <= 24));

    let (report, _) = play(&sandbox, &format!("rash.pgn {flags} --precision 120"));
    let (book, stopped_by) = (&report["books"][0], &report["stopped_by"]);
    let width =
        book["elo_interval"][1].as_f64().unwrap() - book["elo_interval"][0].as_f64().unwrap();
    assert!(stopped_by == "precision" && (200.0..=240.0).contains(&width), "{report}");
}

#[test]
fn owners_repeat_their_wins_and_a_device_with_a_memory_turns_aside() {
    let sandbox = sandbox();
    sandbox.write("rash.pgn", rash());
    let flags = "rash.pgn --side white --opponent net --owners 2 --device-depth 1 --workers 1 --pgn out.pgn";
    let lose = || outcome(play_quirky(&sandbox, &[("QUIRK", "resign")], flags));
    let (report, said) = lose();
    assert!(said.contains("played 180 games"), "{said}");
    let book = &report["books"][0];
    for scores in [book, &book["without_memory"]] {
        assert_eq!([&scores["score_when_fresh"], &scores["score_when_repeating"]], [0.0, 0.0]);
    }
    assert!(book["shortest_win"].as_str().unwrap().starts_with("1. e4"), "{book}");
    assert_eq!((&book["games"], &book["shortest_win_chance"]), (&json!(60), &json!(1.0)));

    let games: Vec<_> = Tree::read(&sandbox.read("out.pgn")).unwrap().iter().map(line).collect();
    // Each round has a game with no book, and then one with it.
    for owner in games.chunks(60) {
        assert!(owner[0] == owner[2] && owner[2] != owner[4] && owner[4] == owner[6]);
        assert_eq!((&owner[1].moves[..2], &owner[1].uci()[2][..]), (&owner[3].moves[..2], "f1a6"));
        assert_ne!(owner[1].moves[2], owner[3].moves[2]);
    }
    let (again, said) = lose();
    assert!(again == report && said.contains("played 0 games, and took 180"), "{said}");
}

#[test]
fn a_late_failure_gives_the_result_so_far() {
    let sandbox = sandbox();
    // With no book it plays eight games, and then fails in the fourth with the book.
    let quirks = [("QUIRK", "crash"), ("FROM", "12")];
    let flags = "sound.pgn --opponent net --device-depth 1 --workers 1 --rounds 8";
    let output = play_quirky(&sandbox, &quirks, flags);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&report["stopped_by"], &report["books"][0]["games"]),
        (&json!("failure"), &json!(3))
    );
    assert!(report["failure"].as_str().unwrap().contains("crashed"), "{report}");
    assert_eq!(output.status.code(), Some(5));
    let (_, said) = outcome(play_quirky(&sandbox, &[], flags));
    assert!(said.contains("played 5 games, and took 11"), "{said}");
}

#[test]
fn bad_settings_are_refused_before_any_game() {
    let sandbox = sandbox();
    sandbox.write("cut.pb.gz", &sandbox.read("net")[..200]);
    for (flags, cause) in [
        ("--rounds 0", "--rounds must be 1 to"),
        ("--device-depth 0", "--device-depth must be 1 to"),
        ("--owners 0", "--owners must be 1 to"),
        ("--owners 2 --quick", "cannot be combined"),
        ("--precision 0", "--precision must be"),
        ("--sprt 0,10", "two books"),
        ("sound.pgn --sprt 5,-5", "a lower and a higher"),
        ("--opponent cut.pb.gz", "cut.pb.gz: "),
        ("--opponent missing.pb.gz", "cannot read missing.pb.gz"),
        ("--opponent sound.pgn", "sound.pgn is not a program"),
        ("--opponent net --opponent-depth 2", "need an engine"),
        ("--pgn sound.pgn", "would overwrite"),
        ("--pgn nowhere/out.pgn", "cannot write"),
        ("missing.bin", "cannot read missing.bin"),
    ] {
        sandbox.fails(&args(&format!("sound.pgn {flags} --device fairymax")), cause);
    }
    sandbox.fails(&args("sound.pgn --device missing"), "missing was not found");
}
