//! Scores that can be worked out by hand.

use super::*;

/// After 1. e4, replies played 80% and 20% of the time score 70% and 40%. 1. d4 scores 58%.
const WORKED: [Games; 3] = [("e4 e5", [48, 16, 16]), ("e4 c5", [8, 0, 12]), ("d4 d5", [58, 0, 42])];

#[test]
fn the_worked_example_prefers_64_to_58() {
    let sandbox = with_games(&WORKED);
    let report = bare(&sandbox, &["--side", "white", "--budget", "2"]);
    assert_eq!(sans(&report), ["e4"]);
    assert_near(&report["score"], 0.64);
    assert_eq!(report["curve"].as_array().unwrap().len(), 3);
    for (budget, score) in [0.61, 0.64, 0.64].into_iter().enumerate() {
        assert_near(&report["curve"][budget], score);
    }
    let first = &report["instructions"][0];
    assert_eq!((&first["uci"], &first["line"]), (&"e2e4".into(), &"".into()));
    assert_near(&first["reach"], 1.0);
    assert_near(&first["gain"], 0.03);

    let table = sandbox.ok(&[&["almanac"][..], &BARE].concat());
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[3..5], [["e4", "64.0%", "64.0%", "100"], ["d4", "58.0%", "58.0%", "100"]]);

    let black = bare(&sandbox, &["--side", "black", "--budget", "1", "--moves", "1. e4"]);
    assert_eq!((sans(&black), &black["instructions"][0]["line"]), (vec!["c5"], &"1. e4".into()));
    assert_near(&black["score"], 0.6);
}

#[test]
fn pins_and_bans_are_honoured() {
    let sandbox = with_games(&WORKED);
    let pinned = bare(&sandbox, &["--budget", "1", "--pin", "1. d4"]);
    assert_eq!(sans(&pinned), ["d4"]);
    assert_near(&pinned["score"], 0.58);
    assert_near(&pinned["gain"], -0.03);
    assert_eq!(sans(&bare(&sandbox, &["--budget", "1", "--pin", "1. a3"])), ["a3"]);
    assert!(sans(&bare(&sandbox, &["--budget", "1", "--ban", "1. e4"])).is_empty());
    assert_eq!(sans(&bare(&sandbox, &["--budget", "1", "--pin", "1. d4 d5"])), ["d4"]);
    sandbox.fails(&["almanac", "--budget", "0", "--pin", "d4"], "need a budget of 1");
    sandbox.fails(&["almanac", "--budget", "2", "--pin", "d4", "--pin", "e4"], "a second move");
}

#[test]
fn smoothing_distrusts_few_games_and_rare_moves_still_count() {
    let sandbox = with_games(&[("e4", [60, 0, 40]), ("a3", [2, 0, 0])]);
    assert_eq!(sans(&bare(&sandbox, &["--budget", "1"])), ["a3"]);
    let run = |args: &[&str]| sandbox.json(&[&["almanac", "--min-games"], args].concat());
    let smoothed = run(&["1", "--budget", "1", "--smoothing", "100"]);
    assert_eq!(sans(&smoothed), ["e4"]);
    assert_near(&smoothed["score"], 110.0 / 200.0);
    let parent = run(&["1", "--smoothing", "100", "--toward", "parent"]);
    assert_near(&parent["moves"][0]["score"], (2.0 + 100.0 * 62.0 / 102.0) / 102.0);
    let common = run(&["3", "--budget", "1", "--smoothing", "0"]);
    assert!(sans(&common).is_empty());
    assert_near(&common["score"], 62.0 / 102.0);
}

#[test]
fn a_transposition_costs_one_and_may_lie_beyond_a_free_turn() {
    let sandbox = with_games(&[
        ("d4 e6 c4 Nf6", [1, 0, 9]),
        ("d4 e6 c4 f5", [9, 0, 1]),
        ("c4 e6 d4 Nf6", [1, 0, 9]),
        ("c4 e6 d4 f5", [9, 0, 1]),
    ]);
    let report = bare(&sandbox, &["--side", "black", "--budget", "1"]);
    assert_eq!(sans(&report), ["Nf6"]);
    assert_near(&report["instructions"][0]["reach"], 1.0);
    assert_near(&report["score"], 0.9);
}

#[test]
fn a_repetition_scores_a_half() {
    let sandbox = with_games(&[("Nf3 Nf6 Ng1 Ng8 e4", [10, 0, 0]), ("d4", [2, 0, 8])]);
    let report = bare(&sandbox, &["--budget", "3"]);
    assert_eq!(sans(&report), ["Nf3"]);
    assert_near(&report["score"], 0.5);
}

#[test]
fn ratings_filter_games_and_take_credit_from_strong_players() {
    let strong = pgn(&[("d4", [70, 0, 30])], [2300, 1900]);
    let sandbox = stored(&(strong + &pgn(&[("e4", [55, 0, 45]), ("c4", [50, 0, 50])], [1500; 2])));
    assert_eq!(sans(&bare(&sandbox, &["--budget", "1", "--relative=false"])), ["d4"]);
    for args in [&[][..], &["--relative"], &["--relative=false", "--ratings", "1400"]] {
        let report = bare(&sandbox, &[&["--budget", "1"], args].concat());
        assert_eq!(sans(&report), ["e4"]);
        assert_near(&report["score"], 0.55);
    }
}

#[test]
fn the_engine_decides_where_results_say_little_but_not_where_they_are_clear() {
    // 3... Nf6 is met by mate at once, which nobody in these games found.
    let [sound, rash] = ["g6", "Nf6"].map(|reply| format!("e4 e5 Bc4 Nc6 Qh5 {reply}"));
    let advice = |games: &[Games], flags: &[&str]| {
        let args = ["almanac", "--side", "black", "--budget", "1"];
        let report = with_games(games).json(&[&args, flags].concat());
        (sans(&report).concat(), report["smoothing"]["toward"] == "engine")
    };
    let close = [(&*sound, [50, 0, 50]), (&*rash, [49, 0, 51])];
    assert_eq!(advice(&close, &[]), ("g6".into(), true));
    assert_eq!(advice(&close, &["--engine", "no-such-engine"]), ("Nf6".into(), false));
    assert_eq!(advice(&[("e4 e5", [300, 0, 100]), ("e4 a6", [100, 0, 300])], &[]).0, "a6");
}

#[test]
fn bad_requests_name_their_cause() {
    Sandbox::default().fails(&["almanac", "--budget", "1"], "tabiya ingest");
    let sandbox = with_games(&WORKED);
    for (args, cause) in [
        (&["--side", "both"][..], "one side"),
        (&["--budget", "1000001"], "at most 1000000"),
        (&["--smoothing", "-1"], "--smoothing must be"),
        (&["--smoothing", "NaN"], "--smoothing must be"),
        (&["--min-games", "0"], "at least 1"),
        (&["--max-positions", "0"], "--max-positions must be"),
        (&["--moves", "h4"], "no game reaches"),
        (&["--vet"], "give --budget"),
        (&["--svg", "curve.svg"], "give --budget"),
        (&["--budget", "1", "--csv", "missing/table.csv"], "cannot write"),
    ] {
        sandbox.fails(&[&["almanac"], args].concat(), cause);
    }
}

#[test]
fn a_book_pays_for_the_way_to_each_entry() {
    let sandbox = with_games(&[
        ("e4 e5 Nf3 Nc6", [18, 0, 2]),
        ("e4 e5 Nf3 d6", [2, 0, 18]),
        ("d4 d5", [10, 0, 10]),
    ]);
    assert_eq!(sans(&bare(&sandbox, &["--side", "black", "--budget", "1"])), ["d6"]);
    let build = ["build", "--strategy", "almanac", "--out", "book", "--budget", "2"];
    sandbox.ok(&[&build[..], &BARE].concat());
    sandbox.ok(&["book", "verify", "book/book.bin"]);
    sandbox.ok(&["book", "convert", "book/book.bin", "book.pgn"]);
    assert!(sandbox.text("book.pgn").contains("2. Nf3 d6"));
    assert_eq!(sandbox.read("book/book.bin").len(), 2 * 16);
}
