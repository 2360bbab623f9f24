//! Builds on one machine: the same bytes every time, resuming, and engines that fail.

use std::fs;

use tabiya_tests::{
    Sandbox,
    cluster::{Process, is_alive, wait_until},
    project_root,
};

use crate::{BUILD, assert_undisturbed, nodes, sandbox_with_games};

fn fake_engine() -> String {
    project_root().join("worker/tests/fake-engine.sh").display().to_string()
}

/// A build with no games, whose second search is of a position that the fake engine fails in.
const STAGED: [&str; 9] =
    ["build", "--multipv", "2", "--strategy", "staged", "--nodes", "500", "--out", "book"];

#[test]
fn eight_workers_give_the_same_bytes_and_a_repeat_searches_nothing() {
    let sandbox = sandbox_with_games();
    for cold in [true, false] {
        sandbox.ok(&[&BUILD[..], &["--workers", "8"]].concat());
        assert_undisturbed(&sandbox);
        assert_eq!(nodes(&sandbox) > 0, cold);
    }
}

#[test]
fn a_killed_build_leaves_no_engine_and_resumes_where_it_was() {
    let (sandbox, whole) = (sandbox_with_games(), sandbox_with_games());
    // Stockfish behind a filter that passes only so many searches, while the file `stall` exists.
    let script = "#!/bin/sh\nn=0\nwhile read -r line; do\n case $line in go*) n=$((n + 1));; esac\n \
                  if [ $n -gt 12 ] && [ -e stall ]; then : >stalled; else echo \"$line\"; fi\n\
                  done | PATH=$PATH:/usr/games stockfish\n";
    sandbox.write("source", script);
    // A copy by another process: one that this process wrote could be busy in another test's fork.
    let mut install = std::process::Command::new("install");
    assert!(
        install.arg(sandbox.path("source")).arg(sandbox.path("engine")).status().unwrap().success()
    );
    sandbox.write("stall", "");
    let args =
        [&BUILD[..], &["--workers", "1", "--engine", "engine", "--engine-timeout", "1h"]].concat();
    let mut build = Process::start(&mut sandbox.command(&args));
    wait_until("the engine stalls", || sandbox.path("stalled").exists());
    sandbox.ok(&["query"]);
    sandbox.fails(&["ingest", "--min-games", "1"], "is in use by process");
    whole.ok(&BUILD);

    let engines = build.children();
    assert_eq!(engines.len(), 1);
    std::thread::sleep(std::time::Duration::from_secs(1));
    build.kill();
    wait_until("the engine is gone", || !is_alive(engines[0]));
    assert!(!sandbox.path("book/book.bin").exists());

    fs::remove_file(sandbox.path("stall")).unwrap();
    sandbox.ok(&args);
    assert_undisturbed(&sandbox);
    assert!((1..nodes(&whole)).contains(&nodes(&sandbox)), "it should search only the rest");
}

#[test]
fn an_engine_that_always_crashes_on_a_job_has_a_capped_number_of_tries() {
    let (sandbox, engine) = (Sandbox::default(), fake_engine());
    let args = [&STAGED[..], &["--engine", &engine, "--engine-option", "Fault=crash"]].concat();
    sandbox.fails(&args, "after 3 tries: the engine");
    sandbox.fails(&args, "crashed (exit status: 3)");
    assert!(!sandbox.path("book/book.bin").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn even_an_engine_that_reads_no_input_dies_with_its_owner() {
    let (sandbox, engine) = (Sandbox::default(), fake_engine());
    let flags =
        ["--engine", &engine, "--engine-option", "Fault=deaf", "--engine-option", "Log=log"];
    let args = [&STAGED[..], &flags, &["--workers", "1", "--engine-timeout", "1h"]].concat();
    let mut build = Process::start(&mut sandbox.command(&args));
    let is_deaf =
        |id: &u32| fs::read(format!("/proc/{id}/comm")).is_ok_and(|name| name == b"sleep\n");
    wait_until("the engine stops reading", || build.children().iter().any(is_deaf));
    let engines = build.children();
    build.kill();
    wait_until("the engine is gone", || !engines.iter().any(|&id| is_alive(id)));
}

#[test]
fn only_a_search_needs_an_engine() {
    let sandbox = sandbox_with_games();
    let missing =
        |args: &[&str]| sandbox.command(args).env("TABIYA_ENGINE", "nowhere").output().unwrap();
    assert!(missing(&["ingest", "games.pgn"]).status.success());
    assert!(missing(&["query"]).status.success());
    let build = missing(&BUILD);
    assert_eq!(build.status.code(), Some(5));
    assert!(String::from_utf8_lossy(&build.stderr).contains("cannot start the engine nowhere"));
}
