//! Books for one device, and for the people whom a network predicts.

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator, synthetic};

use crate::{build, lines};

const DEVICE: [&str; 4] = ["--device", "fairymax", "--device-depth", "2"];

fn for_device(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Value {
    build(sandbox, out, &[&DEVICE[..], &["--budget", "40"], flags].concat())
}

#[test]
fn a_book_for_a_device_goes_on_behind_its_moves_in_every_format() {
    let sandbox = Sandbox::default();
    let report = for_device(&sandbox, "book", &[]);
    let outlook = &report["outlook"];
    assert!(outlook["device"].as_str().unwrap().starts_with("Fairy-Max"), "{outlook}");
    assert!(outlook["device_moves"].as_u64() > Some(0) && report["entries"] == 40, "{outlook}");
    assert!(
        report["moves"].as_array().unwrap().iter().all(|one| one["reach"].as_f64() > Some(0.0))
    );
    assert!(sandbox.text("book/report.html").contains(r#""device":"Fairy-Max"#));

    sandbox.write("games.pgn", synthetic::pgn(1, 500));
    let length = |book: &str| {
        let verified = sandbox.json(&["book", "verify", book]);
        assert!(!verified.to_string().contains("unreachable"), "{book}: {verified}");
        sandbox.json(&["evaluate", book, "--games", "games.pgn"])["book_moves_per_game"].clone()
    };
    let moves = length("book/book_session.json");
    assert_eq!(length("book/debut_book.c"), moves);
    for copy in ["copy.pgn", "copy.epd"] {
        sandbox.ok(&["book", "convert", "book/book_session.json", copy]);
        assert_eq!(length(copy), moves);
    }
}

#[test]
fn a_daemon_gives_the_same_book_for_a_device_and_a_network() {
    let [alone, served] = [false, true].map(|has_daemon| {
        let sandbox = Sandbox::default();
        sandbox.write("net", tabiya_tests::cluster::NETWORK);
        let flags = ["--workers", "2", "--device", "fairymax"];
        let _daemon = has_daemon.then(|| Coordinator::start(&sandbox, &flags));
        for_device(&sandbox, "book", &["--model", "net"]);
        sandbox.read("book/book.bin")
    });
    assert_eq!(alone, served);
}

#[test]
fn a_network_says_whom_the_book_is_for_until_games_correct_it() {
    let sandbox = Sandbox::default();
    sandbox.write("net", tabiya_tests::cluster::NETWORK);
    let first = |flags: &[&str]| {
        let report = build(
            &sandbox,
            "book",
            &[&["--budget", "3", "--model", "net", "--variety", "0"], flags].concat(),
        );
        (lines(&report)[0].to_owned(), report["moves"][0]["reach"].as_f64().unwrap())
    };
    // This network plays nearly at random, where the built-in model expects 1. e4.
    assert!(first(&[]).1 < 0.3);
    let game = |number| format!("[Round \"{number}\"]\n\n1. h4 e5 1-0\n\n");
    sandbox.write("odd.pgn", (0..200).map(game).collect::<String>());
    let (line, reach) = first(&["--games", "odd.pgn"]);
    // Each of the other first moves keeps a small share, whatever the games say.
    assert!(line.starts_with("1. h4") && reach > 0.85, "{line} {reach}");
}

#[test]
fn a_line_that_real_devices_lose_is_given_up() {
    let sandbox = Sandbox::default();
    let flags = ["--budget", "10", "--threshold-cp", "90"];
    let before = build(&sandbox, "book", &flags);
    let start = |first| *lines(&before).iter().find(|line| line.starts_with(first)).unwrap();
    let (lost, won) = (start("1. e4"), start("1. d4"));
    let games = |number| {
        let tags = format!("[White \"Guest {number}\"]\n[Black \"Max\"]\n\n");
        format!("{tags}{lost} 1-0\n\n{tags}{won} 0-1\n\n")
    };
    sandbox.write("played.pgn", (0..600).map(games).collect::<String>());
    let after = build(&sandbox, "book", &[&flags[..], &["--device-games", "played.pgn"]].concat());
    assert!(!lines(&after).contains(&lost) && lines(&after).contains(&won), "{:?}", lines(&after));
    assert_eq!(after["outlook"]["from_device_games"]["games"], 1200);
}

#[test]
fn learning_plays_the_device_and_says_what_that_changed() {
    let sandbox = Sandbox::default();
    sandbox.write("net", tabiya_tests::cluster::NETWORK);
    let report = for_device(&sandbox, "book", &["--learn", "6", "--model", "net"]);
    let lesson = &report["outlook"]["from_own_games"];
    assert!((1..=6).contains(&lesson["games"].as_u64().unwrap()), "{lesson}");
    assert!(sandbox.text("book/report.html").contains(r#""from_own_games":{"#));
}

#[test]
fn a_trap_is_named_with_its_refutation() {
    let sandbox = Sandbox::default();
    let report = build(&sandbox, "book", &["--budget", "4", "--pin", "1. e4 e5 2. Nf3 Qh4"]);
    let traps = report["outlook"]["traps"].as_array().unwrap();
    let trap = traps.iter().find(|trap| trap["line"] == "1. e4 e5 2. Nf3 Qh4").unwrap();
    assert!(trap["refutation"].as_str().unwrap().starts_with("3. Nxh4"), "{trap}");
    assert!(trap["found"].as_f64() > Some(0.5) && trap["loss_cp"].as_i64() > Some(400), "{trap}");
    assert!(sandbox.text("book/report.html").contains("3. Nxh4"));
}

#[test]
fn with_no_room_on_a_line_only_the_best_moves_are_played() {
    let flags = ["--budget", "20", "--threshold-cp", "200", "--line-threshold-cp", "0"];
    let report = build(&Sandbox::default(), "book", &flags);
    assert!(report["moves"].as_array().unwrap().iter().all(|one| one["loss_cp"] == 0));
    assert_eq!((&report["entries"], &report["outlook"]["conceded_cp"]), (&json!(20), &json!(0)));
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    let sandbox = Sandbox::default();
    sandbox.write("empty.pgn", "");
    for (flags, cause) in [
        ("--learn 5", "--device"),
        ("--device fairymax --strategy staged", "--device"),
        ("--device no-such-engine", "no-such-engine"),
        ("--device-games empty.pgn", "no finished game"),
        ("--device-games missing.pgn", "cannot read"),
    ] {
        let args: Vec<_> = ["build", "--out", "book"].into_iter().chain(flags.split(' ')).collect();
        sandbox.fails(&args, cause);
        assert!(!sandbox.path("book/book.bin").exists());
    }
}
