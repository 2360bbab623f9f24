//! Openings by name, and pins and bans that reach beyond their own move.

use tabiya_tests::Sandbox;

use crate::{build, fixture, games, lines};

/// Games in which Black always wins with the French, by three move orders.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    let played = games(&[
        (60, "1. e4 e6 2. d4 d5 3. e5 c5 0-1"),
        (60, "1. d4 e6 2. e4 d5 3. e5 c5 0-1"),
        (40, "1. d4 Nf6 2. Nc3 d5 3. Bg5 e6 4. e4 Be7 0-1"),
        (20, "1. d4 Nf6 2. Nc3 d5 3. Bg5 Bf5 4. e3 c6 1/2-1/2"),
        (30, "1. e4 e5 2. Nf3 Nc6 1/2-1/2"),
    ]);
    sandbox.write("games.pgn", played);
    sandbox.ok(&["ingest", "games.pgn", &fixture("openings.tsv")]);
    sandbox
}

#[test]
fn a_banned_opening_is_reached_by_no_move_order_in_any_strategy() {
    let sandbox = sandbox();
    let one_move = build(&sandbox, "book", &["--strategy", "almanac", "--ban", "1. e4 e6"]);
    assert!(one_move["warnings"].to_string().contains("--ban-opening \\\"French Defense"));
    let ways = ["1. e4 e6", "1. d4 e6", "1. d4 Nf6 2. Nc3 d5 3. Bg5 e6"];
    for (flags, name) in [
        (["--strategy", "almanac"], "French Defense"),
        (["--strategy", "hybrid"], "french defence"),
        (["--strategy", "staged"], "C00-C19"),
        (["--level", "1500"], "French"),
    ] {
        let report = build(
            &sandbox,
            "book",
            &[&flags[..], &["--budget=12", "--bonus=1", "--ban-opening", name]].concat(),
        );
        let lines = lines(&report);
        assert!(lines.len() > 2 && !ways.iter().any(|way| lines.contains(way)), "{lines:?}");
    }
    let flags = ["--budget", "8", "--ban-opening", "French Defense", "--pin", "1. d4 e6"];
    let report = build(&sandbox, "book", &flags);
    assert!(lines(&report).contains(&"1. d4 e6") && !lines(&report).contains(&"1. d4 e6 2. e4 d5"));
}

#[test]
fn a_pinned_opening_brings_our_moves_on_the_way_to_it() {
    let sandbox = sandbox();
    let flags = "--budget 12 --pin-opening Najdorf --pin-opening grunfeld --pin-opening B10";
    let report = build(&sandbox, "book", &flags.split(' ').collect::<Vec<_>>());
    for line in [
        "1. e4 c6",
        "1. e4 c5 2. Nf3 d6",
        "1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6",
        "1. d4 Nf6 2. c4 g6 3. Nc3 d5",
    ] {
        assert!(lines(&report).contains(&line), "{line}: {:?}", lines(&report));
    }
    let flags = ["--budget", "3", "--side", "white", "--pin-opening", "Grünfeld Defense"];
    assert_eq!(lines(&build(&sandbox, "book", &flags))[2], "1. d4 Nf6 2. c4 g6 3. Nc3");
}

#[test]
fn a_name_that_cannot_be_used_says_why() {
    let (sandbox, out) = (sandbox(), ["build", "--out", "book"]);
    let faults: &[(&[&str], &str)] = &[
        (&["--ban-opening", "Frnech Defense"], "did you mean \"French Defense\""),
        (&["--pin-opening", "Sicilian Najdorf"], "\"Sicilian Defense: Najdorf Variation\""),
        (&["--ban-opening", "E00-E99"], "no opening has the code"),
        (&["--ban-opening", "Sicilian", "--pin-opening", "Najdorf"], "into a banned opening"),
        (
            &["--ban-opening", "French", "--store", "empty", "--strategy", "engine"],
            "tabiya ingest https://",
        ),
    ];
    for (flags, cause) in faults {
        sandbox.fails(&[&out, *flags].concat(), cause);
    }
}

#[test]
fn a_pin_that_ends_on_the_reply_means_our_move_before_it() {
    let flags = ["--side", "white", "--budget", "4", "--pin", &fixture("ends-on-reply.pgn")];
    let report = build(&Sandbox::default(), "book", &flags);
    assert!(lines(&report)[0] == "1. b3" && lines(&report).contains(&"1. b3 e5 2. Bb2"));
}

#[test]
fn kept_entries_go_with_the_move_that_led_to_them() {
    let sandbox = sandbox();
    sandbox.write("old.pgn", "1. d4 (1. e4 e6) e6 2. e4 d5 3. e5 c5 *");
    for flags in [
        &["--ban", "1. e4 e6", "--ban", "1. e4 e6 2. d4 d5"][..],
        &["--pin", "1. d4 d5", "--pin", "1. e4 e5"],
        &["--ban-opening", "French Defense"],
    ] {
        let keep = ["--side", "both", "--budget", "10", "--keep", "old.pgn"];
        let report = build(&sandbox, "book", &[&keep, flags].concat());
        assert!(!lines(&report).iter().any(|line| line.ends_with("3. e5 c5")), "{flags:?}");
    }
    sandbox.write("roots.pgn", "1. a4 h5 2. Ra3 Rh6 3. Rb3 *");
    build(&sandbox, "rooted", &["--budget", "2", "--roots", "roots.pgn"]);
    build(&sandbox, "book", &["--budget", "4", "--keep", "rooted/book.bin"]);
}

#[test]
fn an_almanac_book_that_falls_short_names_the_cause() {
    let (sandbox, flags) = (sandbox(), ["--strategy", "almanac", "--games"]);
    for size in [["--budget", "100"], ["--flash", "1k"]] {
        let report = build(&sandbox, "book", &[&size[..], &flags, &["games.pgn"]].concat());
        assert!(report["warnings"][0].as_str().unwrap().contains("lower --min-games"));
    }
    let few = fixture("two-mates.pgn");
    sandbox.fails(&[&["build", "--out", "book"], &flags[..], &[&few]].concat(), "--min-games");
}
