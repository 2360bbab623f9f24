//! One recipe gives one book, however it is run.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    thread,
    time::Duration,
};

use tabiya_tests::{Sandbox, synthetic};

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

#[test]
fn a_killed_build_resumes_and_ends_with_the_same_bytes() {
    let sandbox = Sandbox::default();
    let recipe = [
        "build",
        "--strategy",
        "staged",
        "--stages",
        "2,6,60",
        "--nodes",
        "20000",
        "--workers",
        "1",
    ];
    let with = |out: &'static str| [&recipe[..], &["--out", out, "--store", out]].concat();
    let whole = sandbox.json(&with("whole"));

    let mut child = sandbox
        .command(&with("killed"))
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().starts_with("Stage 3")));
    thread::sleep(Duration::from_millis(100));
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = sandbox.json(&with("killed"));
    assert!(resumed["nodes"].as_u64() < whole["nodes"].as_u64(), "{} nodes", resumed["nodes"]);
    assert!(sandbox.read("whole/debut_book.c") == sandbox.read("killed/debut_book.c"));
}

#[test]
fn the_optimiser_survives_being_killed_again_and_again() {
    let sandbox = Sandbox::default();
    let with = |out: &'static str| ["--budget", "60", "--store", out];
    build(&sandbox, "a", &with("whole"));
    for milliseconds in [50, 300, 700] {
        let args = [&["build", "--out", "b", "--nodes", "1000"], &with("killed")[..]].concat();
        let mut child =
            sandbox.command(&args).stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    build(&sandbox, "b", &with("killed"));
    assert_same_files(&sandbox, "a", "b");
}
