//! `tabiya suite`.

use std::{collections::BTreeSet, process::Command, thread};

use tabiya_shared::{pgn::Tree, position};
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{json_lines, stored, words};

#[test]
fn openings_are_distinct_common_and_within_the_window() {
    let sandbox = Sandbox::default();
    let games =
        [("e4 e5 Ba6", 9), ("d4 Nf6 c4", 5), ("c4 Nf6 d4", 4), ("e4 c5 Nf3", 3), ("e4 e6 d4", 1)];
    sandbox.write(
        "games.pgn",
        games.map(|(line, games)| format!("1. {line} 1-0\n").repeat(games)).concat(),
    );
    let suite = "suite --games games.pgn --plies 3 --nodes 3000 --max-cp 120 --count";
    let chosen = sandbox.json(&words(&format!("{suite} 2 --out a.pgn")));
    assert_eq!((chosen["positions"].as_u64(), chosen["rejected"].as_u64()), (Some(2), Some(1)));
    let lines = Tree::read(&sandbox.read("a.pgn")).unwrap();
    let lines = Vec::from_iter(lines.iter().flat_map(Tree::lines).map(|line| line.to_string()));
    assert_eq!(lines, ["1. d4 Nf6 2. c4", "1. e4 c5 2. Nf3"]);
    assert_eq!(chosen["openings"][0]["games"], 9);

    sandbox.fails(&words(&format!("{suite} 4 --out b.epd")), "lower --count");
    assert!(!sandbox.path("b.epd").exists());
    sandbox.fails(&words(&format!("{suite} 1 --out b.txt")), ".epd or .pgn");
    sandbox.fails(&words("suite --count 1 --out b.epd"), "no games");
    let lopsided = suite.replace("--max-cp 120", "--min-cp 200 --max-cp 2000");
    sandbox.ok(&words(&format!("{lopsided} 1 --out b.epd")));
    assert!(sandbox.text("b.epd").ends_with("c0 \"1. e4 e5 2. Ba6\";\n"));
}

/// XBoard is the tournament manager that Debian has. It needs a display even to show nothing.
#[test]
fn xboard_plays_a_match_from_either_format() {
    let sandbox = stored(1000);
    let suite = "suite --count 2 --plies 5 --nodes 1000 --max-cp 150 --out";
    sandbox.ok(&words(&format!("{suite} suite.epd")));
    let daemon = Coordinator::start(&sandbox, &[]);
    sandbox.ok(&words(&format!("{suite} suite.pgn --coordinator {}", daemon.grpc)));
    let fens = |file| {
        let answers = json_lines(&sandbox.ok(&["query", "--batch", file]));
        let epd = |fen: &str| position::epd(&position::parse_fen(fen).unwrap());
        Vec::from_iter(answers.iter().map(|answer| epd(answer["fen"].as_str().unwrap())))
    };
    let openings = fens("suite.pgn");
    assert_eq!((BTreeSet::from_iter(&openings).len(), &fens("suite.epd")), (2, &openings));

    let play = |from: &str, played: &str, plies: usize| {
        let command = format!(
            "300 xvfb-run -a /usr/games/xboard -noGUI -soundProgram true -xexit -saveSettingsOnExit false -fcp /usr/games/fairymax \
             -scp /usr/games/fairymax -depth 1 -tc 1 -xponder -adjudicateDrawMoves 8 -matchPause 1 \
             -mg 2 {from} -1 -sgf {played}"
        );
        let mut xboard = Command::new("timeout");
        xboard.args(words(&command)).current_dir(sandbox.path("")).env("HOME", sandbox.path(""));
        let output = xboard.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let begun = |game: &Tree| {
            position::epd(&game.lines().next().unwrap().steps().nth(plies).unwrap().0)
        };
        assert_eq!(
            Vec::from_iter(Tree::read(&sandbox.read(played)).unwrap().iter().map(begun)),
            openings
        );
    };
    thread::scope(|scope| {
        scope.spawn(|| play("-lpf suite.epd -lpi", "a.pgn", 0));
        play("-lgf suite.pgn -lgi", "b.pgn", 5);
    });
}
