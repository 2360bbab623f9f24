//! Boards on pseudo-terminals, and the plain protocol.

use std::process::Command;

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, wait_until},
    project_root,
};

use crate::{args, outcome, quirky, sandbox};

/// Runs `board.py` with its port at `port`.
fn plug_in(sandbox: &Sandbox, port: &str, arguments: &[&str]) -> Process {
    let mut python = Command::new("python3");
    python.arg(project_root().join("tests/tests/matches/board.py")).arg(port).args(arguments);
    let board = Process::start(python.current_dir(sandbox.path("")));
    wait_until("the board is plugged in", || sandbox.path(port).exists());
    board
}

/// Compiles `source`, which lies beside this file, as `name` in the sandbox.
fn compile(sandbox: &Sandbox, command: &str, source: &str, name: &str) {
    let mut words = command.split(' ');
    let mut compiler = Command::new(words.next().unwrap());
    compiler.current_dir(project_root().join("coordinator/firmware"));
    compiler.arg(project_root().join("tests/tests/matches").join(source)).args(words);
    assert!(
        compiler
            .args(["-std=gnu99", "-Os", "-I.", "-o"])
            .arg(sandbox.path(name))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_board_that_does_not_repeat_itself_plays_one_session_at_a_time() {
    let sandbox = sandbox();
    compile(&sandbox, "avr-gcc -mmcu=atmega328p tabiya_serial.c", "toy.c", "toy.elf");
    compile(&sandbox, "gcc -lsimavr -lutil", "uno.c", "uno");
    let mut uno = Command::new(sandbox.path("uno"));
    let _board = Process::start(uno.args([sandbox.path("toy.elf"), sandbox.path("port")]));
    wait_until("the board is plugged in", || sandbox.path("port").exists());

    let flags = "sound.pgn --opponent net --rounds 2 --workers 3 --device ./port --json";
    let (report, _) = outcome(sandbox.run(&args(flags)));
    assert_eq!(report["device"], "Toy asked for depth 3, which does not repeat itself");
    assert_eq!(report["books"][0]["games"], 2);
    let (again, said) = outcome(sandbox.run(&args(flags)));
    assert!(again == report && said.contains("played 0 games"), "{said}");

    let port = std::fs::File::open(sandbox.path("port")).unwrap();
    port.lock().unwrap();
    sandbox.fails(&args(flags), "the port is in use");
    sandbox.fails(&["device", "check", "./port fast"], "takes only a baud rate");
}

#[test]
fn a_check_gives_a_devices_habits_and_proves_its_book() {
    let sandbox = sandbox();
    compile(&sandbox, "gcc -Wall -Wextra -Werror tabiya_serial.c", "toy.c", "toy");
    let check = |device, flags: &[&str]| {
        sandbox.run(&[&["device", "check", device, "--json"], flags].concat())
    };
    let habits =
        |report: &Value| json!([report["protocol"], report["keeps_limit"], report["repeats"]]);

    let (fairy, _) = outcome(check("fairymax", &[]));
    assert_eq!(habits(&fairy), json!(["xboard", true, true]));
    assert!((22..=38).contains(&fairy["loss_cp"].as_i64().unwrap()), "{fairy}");

    sandbox.write("own.pgn", "{ [%repertoire black] } 1. e4 e5 *");
    let (toy, _) = outcome(check("./toy 5", &["--book", "own.pgn"]));
    assert_eq!(habits(&toy), json!(["plain", false, true]));
    assert_eq!(toy["device"], "Toy at its own limit");
    assert_eq!(toy["book"], json!({"positions": 1, "missed": []}));
    assert!(toy["loss_cp"].as_i64().unwrap() > 60, "{toy}");

    sandbox.write("other.pgn", "{ [%repertoire black] } 1. e4 c5 *");
    let output = check("./toy 5", &["--book", "other.pgn"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.success(), &report["book"]["missed"]), (false, &json!(["1. e4 e5"])));
}

#[test]
fn a_board_that_speaks_uci_or_xboard_gets_short_lines_and_plays_as_the_program_does() {
    let flags = "sound.pgn --opponent net --rounds 1 --device-depth 1 --json --pgn out.pgn";
    let games = |sandbox: &Sandbox, device: &str| {
        outcome(sandbox.run(&[&args(flags)[..], &["--device", device]].concat()));
        sandbox.text("out.pgn")
    };
    std::thread::scope(|scope| {
        for (mode, program) in [("appends", "stockfish".into()), ("plain", quirky())] {
            scope.spawn(move || {
                let sandbox = sandbox();
                let _board = plug_in(&sandbox, "port", &[mode, &program]);
                assert_eq!(games(&sandbox, "./port"), games(&sandbox, &program));
                let heard = sandbox.text("port.log");
                assert!(heard.lines().all(|line| line.len() < 63), "{heard}");
            });
        }
    });
}

#[test]
fn a_uci_board_that_takes_no_game_in_parts_gets_a_fen() {
    let sandbox = sandbox();
    let _board = plug_in(&sandbox, "port", &["plain", "stockfish"]);
    sandbox.ok(&args("sound.pgn --opponent net --rounds 1 --device-depth 1 --device ./port"));
    assert!(sandbox.text("port.log").contains("position fen "));
}

#[test]
fn two_matches_may_have_the_same_two_boards_in_opposite_roles() {
    let sandbox = sandbox();
    compile(&sandbox, "gcc tabiya_serial.c", "toy.c", "toy");
    let _boards = [["a", "1"], ["b", "2"]]
        .map(|[port, luck]| plug_in(&sandbox, port, &["plain", "./toy", luck]));
    let [a, b] = ["a", "b"].map(|port| sandbox.path(port).display().to_string());
    let serve = ["--store", "daemon", "--workers", "4", "--device", &a, "--device", &b];
    let coordinator = Coordinator::start(&sandbox, &serve);
    std::thread::scope(|scope| {
        for [device, opponent] in [["a", "b"], ["b", "a"]] {
            let flags = format!(
                "sound.pgn --device {device} --opponent {opponent} --drawn-moves 1 --rounds 1 --coordinator {}",
                coordinator.grpc
            );
            let sandbox = &sandbox;
            scope.spawn(move || assert_eq!(sandbox.json(&args(&flags))["books"][0]["games"], 1));
        }
    });
}
