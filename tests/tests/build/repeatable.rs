//! One recipe gives one book, however it is run.

#![cfg(unix)]

use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::ExitStatusExt},
    thread,
    time::Duration,
};

use serde_json::Value;
use tabiya_tests::{
    Sandbox,
    cluster::{Process, wait_until},
    synthetic,
};

use crate::build;

#[track_caller]
fn assert_same_files(sandbox: &Sandbox, a: &str, b: &str) {
    let names = fs::read_dir(sandbox.path(a))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> =
        names.filter(|name| name != "report.json" && !name.starts_with('.')).collect();
    for name in ["debut_book.c", "book_session.json", "book.bin", "report.html"] {
        assert!(names.iter().any(|written| written == name), "{name}");
    }
    for name in names {
        assert!(
            sandbox.read(&format!("{a}/{name}")) == sandbox.read(&format!("{b}/{name}")),
            "{name} differs"
        );
    }
}

#[test]
fn workers_and_the_store_do_not_change_the_book() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 1500));
    sandbox.write("others.pgn", synthetic::pgn(2, 300));
    build(&sandbox, "other", &["--games", "others.pgn", "--budget", "12", "--store", "warm"]);
    for (strategy, workers) in [("hybrid", "8"), ("engine", "3"), ("staged", "3"), ("almanac", "3")]
    {
        let run = |out: &str, store: &str, workers: &str| {
            let recipe = ["--games", "games.pgn", "--budget", "25", "--strategy", strategy];
            build(&sandbox, out, &[&recipe[..], &["--store", store, "--workers", workers]].concat())
        };
        let first = run("one", strategy, "1");
        assert_eq!((&first["entries"], &first["strategy"]), (&25.into(), &strategy.into()));
        assert_eq!(first["nodes"] == 0, strategy == "almanac");
        run("many", "warm", workers);
        assert_same_files(&sandbox, "one", "many");
        assert_eq!(run("again", strategy, "2")["nodes"], 0, "{strategy}");
        assert_same_files(&sandbox, "one", "again");
    }
}

/// Starts a build whose engine answers only `searches` searches, and kills it `pause` after it has
/// asked for the next. So the kill falls within the work, however fast the machine is.
#[track_caller]
fn kill_a_build(sandbox: &Sandbox, flags: &[&str], searches: u32, pause: Duration) {
    let (engine, stalled) = (sandbox.path("engine.sh"), sandbox.path("stalled"));
    let script = format!(
        r#"#!/bin/sh
        left={searches}
        while read -r line; do
            case $line in go*) left=$((left - 1)) ;; esac
            if [ $left -ge 0 ]; then echo "$line"; else touch '{}'; fi
        done | PATH=$PATH:/usr/games stockfish"#,
        stalled.display()
    );
    sandbox.write("engine.sh", script);
    fs::set_permissions(&engine, fs::Permissions::from_mode(0o755)).unwrap();
    let fixed = ["build", "--out", "killed", "--nodes", "1000", "--workers", "1", "--engine"];
    let mut process = Process::start(sandbox.command(&fixed).arg(engine).args(flags));
    wait_until("the engine stalls", || {
        assert!(process.is_running(), "the build ended before its kill");
        stalled.exists()
    });
    thread::sleep(pause);
    process.kill();
    assert_eq!(process.wait().signal(), Some(libc::SIGKILL));
    assert!(!sandbox.path("killed/debut_book.c").exists());
    fs::remove_file(stalled).unwrap();
}

/// Twice the half second of results that a kill may lose.
const UNTIL_SAVED: Duration = Duration::from_secs(1);

/// Some searches were kept from before the kill, and some were still to do.
#[track_caller]
fn assert_resumed(resumed: &Value, whole: &Value) {
    let [resumed, whole] = [resumed, whole].map(|report| report["nodes"].as_u64().unwrap());
    assert!(0 < resumed && resumed < whole, "{resumed} nodes of {whole}");
}

#[test]
fn a_killed_build_resumes_and_ends_with_the_same_bytes() {
    let sandbox = Sandbox::default();
    let with = |store| ["--strategy", "staged", "--stages", "2,6,60", "--store", store];
    let whole = build(&sandbox, "whole", &with("one"));
    kill_a_build(&sandbox, &with("other"), 30, UNTIL_SAVED);
    assert_resumed(&build(&sandbox, "killed", &with("other")), &whole);
    assert_same_files(&sandbox, "whole", "killed");
}

#[test]
fn the_optimiser_survives_being_killed_again_and_again() {
    let sandbox = Sandbox::default();
    let with = |store| ["--strategy", "engine", "--budget", "60", "--store", store];
    let whole = build(&sandbox, "whole", &with("one"));
    for (searches, pause) in [(3, Duration::ZERO), (20, UNTIL_SAVED), (20, Duration::ZERO)] {
        kill_a_build(&sandbox, &with("other"), searches, pause);
    }
    assert_resumed(&build(&sandbox, "killed", &with("other")), &whole);
    assert_same_files(&sandbox, "whole", "killed");
}

#[test]
fn imported_analyses_change_a_book_only_when_they_are_asked_for() {
    let (sandbox, flags) =
        (Sandbox::default(), ["--stages", "1", "--side", "white", "--budget", "1"]);
    let first_move = |more: &[&str]| {
        let report = crate::build(&sandbox, "book", &[&flags[..], more].concat());
        crate::lines(&report)[0].to_owned()
    };
    let own = first_move(&[]);
    sandbox.write(
        "evals.jsonl",
        r#"{"fen":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -","evals":[{"pvs":[{"cp":90,"line":"h2h4"}],"knodes":9000,"depth":40}]}"#,
    );
    sandbox.ok(&["analyses", "import", "evals.jsonl"]);
    assert_eq!([first_move(&[]), first_move(&["--imported-analyses"])], [&own[..], "1. h4"]);
    assert_ne!(own, "1. h4");
}
