//! The flags that name programs, under a daemon.

use tabiya_tests::cluster::Coordinator;

use crate::{ANALYSE, MATCH, compile, sandbox, words};

#[test]
fn a_daemon_has_the_engine_that_is_asked_for_or_refuses() {
    let sandbox = sandbox();
    let own = "--engine-option Hash=8 --engine-timeout 40s";
    let _daemon = Coordinator::start(&sandbox, &words(&format!("--workers 1 {own}")));
    for command in [ANALYSE, "build --budget 2 --nodes 500 --out book"] {
        for (flags, cause) in [
            ("--engine /usr/games/ethereal-chess", "ask for Ethereal"),
            ("--engine-option Hash=4", "ask for Stockfish"),
            ("--engine-timeout 15s", "--engine-timeout is 15s"),
            ("--engine nowhere", "cannot start the engine nowhere"),
        ] {
            sandbox.fails(&words(&format!("{command} {flags}")), cause);
        }
    }
    assert_eq!(sandbox.json(&["status"])["totals"]["done"], 0);
    let same = sandbox.ok(&words(&format!("{ANALYSE} --engine /usr/games/stockfish {own}")));
    assert_eq!(same, sandbox.ok(&words(ANALYSE)));

    sandbox.write("games.pgn", tabiya_tests::synthetic::pgn(1, 5));
    sandbox.ok(&words("ingest games.pgn --engine nowhere"));
}

#[test]
fn a_daemon_has_the_device_that_is_asked_for_or_refuses() {
    let sandbox = sandbox();
    std::fs::create_dir(sandbox.path("old")).unwrap();
    let offered = compile(&sandbox, "old/micro", 1);
    let _daemon = Coordinator::start(&sandbox, &["--workers", "1", "--device", &offered]);
    sandbox.ok(&words(&format!("{MATCH} --device micro")));

    compile(&sandbox, "micro", 2);
    for command in [&format!("{MATCH} --device"), "build --budget 2 --out book --device"] {
        for device in ["./micro", "micro"] {
            sandbox.fails(&words(&format!("{command} {device}")), "workers have Fairy-Max");
        }
    }
    let opposed = "match book.pgn --device small --opponent ./micro";
    sandbox.fails(&words(opposed), "workers have Fairy-Max");
    compile(&sandbox, "micro", 1);
    sandbox.ok(&words(&format!("{MATCH} --device ./micro")));
}
