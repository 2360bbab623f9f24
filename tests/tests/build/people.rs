//! Books that open as people do, and books for particular people.

use serde_json::{Value, json};
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{build, fixture, games, lines};

fn tagged(tags: &str, kinds: &[(usize, &str)]) -> String {
    games(kinds).replace("[Round", &format!("{tags}\n[Round"))
}

fn reach(report: &Value, line: &str) -> f64 {
    let mut moves = report["moves"].as_array().unwrap().iter();
    moves.find(|one| one["line"] == line).map_or(0.0, |one| one["reach"].as_f64().unwrap())
}

#[test]
fn a_level_plays_what_its_people_play_but_hangs_no_piece() {
    let sandbox = Sandbox::default();
    let weak = [(300, "1. e4 e5 2. Qh5 0-1"), (100, "1. h4 e5 0-1"), (300, "1. e4 e5 2. Ba6 0-1")];
    let weak = tagged("[WhiteElo \"900\"][BlackElo \"900\"]", &weak);
    let strong = tagged("[WhiteElo \"2300\"][BlackElo \"2300\"]", &[(300, "1. d4 d5 2. c4 1-0")]);
    sandbox.write("games.pgn", weak + &strong);
    let [easy, hard] = ["900", "2300"].map(|level| {
        let flags = ["--games", "games.pgn", "--side", "white", "--budget", "12", "--level", level];
        build(&sandbox, "book", &flags)
    });
    assert_eq!((&easy["level"], &easy["entries"]), (&json!(900), &json!(12)));
    assert!((0.12..0.6).contains(&reach(&easy, "1. h4")), "{:?}", lines(&easy));
    assert!(reach(&easy, "1. e4 e5 2. Qh5") > 0.3 && reach(&easy, "1. e4 e5 2. Ba6") == 0.0);
    assert!(reach(&hard, "1. d4") > 0.95);
}

#[test]
fn with_no_games_a_level_opens_as_the_model_does_at_its_rating() {
    let sandbox = Sandbox::default();
    let [easy, hard] =
        ["900", "2400"].map(|level| build(&sandbox, "book", &["--budget", "40", "--level", level]));
    let mut moves =
        [&easy, &hard].into_iter().flat_map(|report| report["moves"].as_array().unwrap());
    assert!(moves.all(|one| one["loss_cp"].as_f64().unwrap() <= 150.0));
    assert!(reach(&hard, "1. e4 c5") > 3.0 * reach(&easy, "1. e4 c5"), "{:?}", lines(&hard));
    // People of that rating play the Englund Gambit in 7% of games, and 1... d5 in half.
    assert!(reach(&easy, "1. d4 e5") < 0.3 * reach(&easy, "1. d4 d5"), "{:?}", lines(&easy));
    // With room for one answer, the lot does not fall on so rare a move.
    let small = build(&sandbox, "book", &["--budget", "16", "--level", "900"]);
    let answers: Vec<_> = lines(&small).into_iter().filter(|l| l.starts_with("1. d4")).collect();
    assert!(!answers.is_empty() && !answers.contains(&"1. d4 e5"), "{answers:?}");
}

/// The store's people open 1. e4. Ann opens 1. b3, and her opponents 1. g4.
fn club() -> Sandbox {
    let sandbox = Sandbox::default();
    let all = [(400, "1. e4 e5 2. Nf3 Nc6 0-1"), (20, "1. b3 e5 2. Bb2 Nc6 0-1")];
    sandbox.write("games.pgn", games(&all));
    let white = tagged("[White \"Ann\"][Black \"Bo\"]", &[(10, "1. b3 d5 2. e3 c5 1-0")]);
    let black = tagged("[White \"Bo\"][Black \"Ann\"]", &[(30, "1. g4 d5 2. Bg2 c6 1-0")]);
    sandbox.write("club.pgn", white + &black);
    sandbox.ok(&["ingest", "games.pgn", &fixture("openings.tsv")]);
    sandbox
}

#[test]
fn a_focus_outweighs_the_store_which_fills_in_for_it() {
    let sandbox = club();
    let flags = ["--budget", "2", "--focus", "club.pgn", "--strategy", "almanac"];
    let ann = build(&sandbox, "book", &[&flags[..], &["--player", "ann"]].concat());
    // Ann has never met 1... e5, so her reply to it comes from the store.
    assert_eq!(lines(&ann), ["1. b3 e5", "1. b3 e5 2. Bb2 Nc6"]);
    let guessed = |by: &str| ann["focus"][by]["bits_per_move"].as_f64().unwrap();
    assert!(ann["focus"]["games"] == 10 && guessed("both") < guessed("store_alone"));
    let everyone = build(&sandbox, "book", &flags[..4]);
    assert!(lines(&everyone)[0].starts_with("1. g4"), "{:?}", lines(&everyone));
    assert_eq!(sandbox.json(&["query"])["white"], 0, "the store does not keep a focus");

    let alone = build(&sandbox, "book", &[&flags[..4], &["--store", "empty"]].concat());
    assert!(lines(&alone)[0].starts_with("1. g4"), "{:?}", lines(&alone));
    let typo = ["build", "--out", "book", "--focus", "club.pgn", "--player", "Anne"];
    sandbox.fails(&typo, "did you mean \"Ann\"");
}

#[test]
fn a_recipe_and_a_daemon_build_the_same_book_as_the_flags() {
    let (sandbox, machine) = (club(), Sandbox::default());
    let keys = [
        ("level", "1000"),
        ("name", "easy"),
        ("total-flash", "2300"),
        ("ban-opening", "French Defense"),
        ("pin-opening", "Caro-Kann"),
        ("focus", "club.pgn"),
        ("player", "Ann"),
        ("nodes", "1000"),
    ];
    let flags = keys.map(|(key, value)| format!("--{key}={value}"));
    let build = |more: &[&str]| {
        sandbox.json(&[&["build"], more, &flags.each_ref().map(String::as_str)].concat())
    };
    let report = build(&["--out", "here"]);
    assert!((2293..=2300).contains(&report["total_bytes"].as_u64().unwrap()));

    let recipe: String = keys.iter().map(|(key, value)| format!("{key} = '{value}'\n")).collect();
    sandbox.write("t.toml", format!("[recipes.easy]\n{recipe}"));
    sandbox.ok(&["releases", "rebuild", "easy", "--config", "t.toml"]);
    sandbox.ok(&["releases", "fetch", "easy", "--out", "recipe"]);

    let daemon = Coordinator::start(&machine, &["--workers", "1"]);
    sandbox.ok(&["ingest", "games.pgn", &fixture("openings.tsv"), "--coordinator", &daemon.grpc]);
    assert_eq!(build(&["--out", "there", "--coordinator", &daemon.grpc])["focus"], report["focus"]);
    for folder in ["recipe", "there"] {
        assert_eq!(
            sandbox.text(&format!("{folder}/easy_book.c")),
            sandbox.text("here/easy_book.c")
        );
    }
}

#[test]
fn a_book_answers_the_rarest_first_move_before_it_goes_deep() {
    let sandbox = Sandbox::default();
    let report = sandbox.json(&["build", "--out", "book", "--budget", "150", "--nodes", "200"]);
    assert!(lines(&report).iter().any(|line| line.starts_with("1. Na3")), "{:?}", lines(&report));
}
