//! Devices of both protocols, and devices that fail.

use std::thread;

use tabiya_shared::pgn::Tree;

use crate::{args, outcome, play_quirky, sandbox, tag};

const FLAGS: &str = "sound.pgn --side black --opponent net --workers 1 --pgn out.pgn";

#[test]
fn stockfish_plays_over_uci_at_a_depth_or_a_number_of_nodes() {
    let sandbox = sandbox();
    for (effort, name) in
        [("--device-depth 2", "at depth 2"), ("--device-nodes 300", "at 300 nodes")]
    {
        let report =
            sandbox.json(&args(&format!("{FLAGS} --rounds 1 --device stockfish {effort}")));
        let device = report["device"].as_str().unwrap();
        assert!(device.starts_with("Stockfish") && device.ends_with(name), "{device}");
        assert_eq!(report["baseline"]["wins"], 1);
    }
}

#[test]
fn each_dialect_of_xboard_gives_the_same_games_and_is_reported_as_it_played() {
    let play = |quirk: &str, effort: &str| {
        let (sandbox, flags) = (sandbox(), format!("{FLAGS} --rounds 1 {effort}"));
        let (report, _) = outcome(play_quirky(&sandbox, &[("QUIRK", quirk)], &flags));
        let games = Tree::read(&sandbox.read("out.pgn")).unwrap();
        (games.iter().flat_map(Tree::lines).collect::<Vec<_>>(), report["device"].to_string())
    };
    let (plain, _) = &play("none", "--device-depth 1");
    thread::scope(|scope| {
        for (quirk, effort, limit) in [
            ("old", "--device-depth 1", "at depth 1"),
            ("silent", "--device-depth 1", "at depth 1"),
            ("touchy", "--device-depth 1", "at depth 1"),
            ("prompt", "--device-depth 1", "at depth 1"),
            ("fussy", "--device-depth 1", "at depth 1"),
            ("depth", "--device-depth 1", "at depth 1"),
            ("remembers", "--device-depth 1", "at depth 1"),
            ("unlimited", "--device-depth 5", "at its own limit"),
            ("nodes", "--device-nodes 20", "at 20 nodes"),
            ("nodes", "--device-nodes 50000", "at its own limit"),
        ] {
            scope.spawn(move || {
                let (games, name) = play(quirk, effort);
                assert!(
                    games == *plain && name.ends_with(&format!("{limit}\"")),
                    "{quirk}: {name}"
                );
            });
        }
    });
    assert!(play("fickle", "--device-depth 1").1.contains("does not repeat itself"));
}

#[test]
fn a_fault_is_reported_with_its_position_and_leaves_no_pgn() {
    thread::scope(|scope| {
        for (quirk, flags, cause) in [
            ("crash", "--device-depth 1", "crashed (exit status: 1)"),
            ("hang", "--device-depth 1 --engine-timeout 4s", "hangs"),
            ("illegal", "--device-depth 1", "played the illegal move `a1h7`"),
            ("refuse", "--device-depth 1", "refuses the legal move"),
            ("none", "--device-nodes 500", "has no `nps` command"),
        ] {
            scope.spawn(move || {
                let (sandbox, flags) = (sandbox(), format!("{FLAGS} --rounds 1 {flags}"));
                let output = play_quirky(&sandbox, &[("QUIRK", quirk)], &flags);
                let said = String::from_utf8(output.stderr).unwrap();
                assert!(said.contains("the device, Fairy-Max") && said.contains(cause), "{said}");
                let place = said.split_once("The position is ").unwrap().1.trim_end();
                let (fen, moves) = place.split_once(", after ").unwrap_or((place, ""));
                let line: tabiya_shared::line::Line = moves.parse().unwrap();
                assert_eq!(tabiya_shared::position::fen(&line.end()), fen);
                assert_eq!(output.status.code(), Some(5));
                assert!(!sandbox.path("out.pgn").exists());
            });
        }
    });
    sandbox().fails(&args("sound.pgn --device true"), "crashed (exit status: 0) after `uci`");
    let shogi = play_quirky(&sandbox(), &[("QUIRK", "shogi")], FLAGS).stderr;
    assert!(String::from_utf8(shogi).unwrap().contains("does not play chess, but only shogi"));
}

#[test]
fn a_device_may_resign_in_any_words_and_at_any_time() {
    for (quirk, plies) in [("resign", 5), ("computer-resigns", 5), ("resigns-after-move", 7)] {
        let (sandbox, flags) = (sandbox(), format!("{FLAGS} --rounds 2 --device-depth 1"));
        let (report, _) = outcome(play_quirky(&sandbox, &[("QUIRK", quirk)], &flags));
        let game = Tree::read(&sandbox.read("out.pgn")).unwrap().remove(0);
        assert_eq!(
            (tag(&game, "Result"), game.lines().next().unwrap().moves.len()),
            ("1-0", plies)
        );
        assert_eq!(
            (&report["baseline"]["losses"], &report["books"][0]["losses"]),
            (&2.into(), &2.into())
        );
    }
}
