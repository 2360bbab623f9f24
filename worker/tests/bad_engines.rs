//! The UCI driver against engines that crash, hang and talk nonsense.

#![cfg(unix)]

use std::{
    fs,
    path::Path,
    process::Command,
    sync::atomic::AtomicBool,
    thread,
    time::{Duration, Instant},
};

use tabiya_shared::{
    analysis::{Effort, Search},
    line::Line,
};
use tabiya_worker::uci::{Engine, EngineArgs};

fn fake(fault: &str, log: &Path) -> EngineArgs {
    let options = [format!("Fault={fault}"), format!("Log={}", log.display())];
    EngineArgs {
        engine: Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fake-engine.sh")),
        engine_option: options.iter().map(|option| option.parse().unwrap()).collect(),
        engine_timeout: Some(Duration::from_secs(3)),
    }
}

fn is_alive(process: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn fails_and_is_ended(fault: &str, cause: &str) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut engine = Engine::start(&fake(fault, log.path())).unwrap();
    let position = "e4".parse::<Line>().unwrap().end();
    let search = Search { position, effort: Effort::Nodes(1000), lines: 1, only: Vec::new() };
    let error = engine.search(&search, &AtomicBool::new(false)).unwrap_err().to_string();
    assert!(error.contains(cause) && error.contains("fake-engine.sh"), "{fault}: {error}");

    let began = Instant::now();
    while fs::read_to_string(log.path()).unwrap().lines().any(is_alive) {
        assert!(began.elapsed().as_secs() < 30, "{fault}: a process is left");
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn each_fault_is_named_and_leaves_no_process() {
    thread::scope(|scope| {
        for (fault, cause) in [
            (
                "crash",
                "crashed (exit status: 3) after `go`; it last said `no network out of memory`",
            ),
            ("hang", "hangs"),
            ("babble", "hangs"),
            ("endless", "far past its limit"),
            ("illegal", "illegal move `e2e4`"),
            ("mute", "did not give 1 scored lines"),
            ("lazy", "did not give 1 scored lines"),
            ("says |bestmove (none)", "illegal move `(none)`"),
            ("says score cp 0 pv e7e5|bestmove 0000", "illegal move `0000`"),
            ("says score cp 9999999999 pv e7e5|bestmove e7e5", "cannot be read"),
            (
                "says score cp -2147483648 pv e7e5|bestmove e7e5",
                "impossible score `cp -2147483648`",
            ),
            ("says score mate 0 pv e7e5|bestmove e7e5", "impossible score `mate 0`"),
            ("says score mate 1 pv e7e5|bestmove e7e5", "impossible score `mate 1`"),
            ("binary", "did not give 1 scored lines"),
        ] {
            scope.spawn(move || fails_and_is_ended(fault, cause));
        }
    });
}

#[test]
fn a_program_that_is_no_engine_is_named() {
    for (program, cause) in [("cat", "does not speak UCI"), ("true", "crashed")] {
        let args = EngineArgs { engine: Some(program.into()), ..fake("none", Path::new("")) };
        let error = Engine::start(&args).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_engine_whose_searches_do_not_repeat_can_still_be_used() {
    let args = fake("random", Path::new("/dev/null"));
    let identity = Engine::identify(&args).unwrap();
    assert_eq!(identity.name, "Fake");
    Engine::start(&args).unwrap().verify(&identity).unwrap();
}

#[test]
fn an_engine_is_told_to_quit_before_it_is_killed() {
    let log = tempfile::NamedTempFile::new().unwrap();
    drop(Engine::start(&fake("tidy", log.path())).unwrap());
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "quit\n");
}
