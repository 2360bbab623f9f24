//! Everyday use, with spaces and Cyrillic in every path. These tests need only Stockfish, so they
//! run on any system, and `tests/other-systems.sh` runs them as Windows programs.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
};

use serde_json::Value;
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, worker},
    synthetic,
};

const GAMES: &str = "Мои партии [2024]";
const BOOK: &str = "Моя книга";
const STORE: [&str; 2] = ["--store", "Шахматы/Хранилище партий"];
const RESTORED: [&str; 2] = ["--store", "Шахматы/Из копии"];
const BACKUP: &str = "Резервная копия.tar";
const BUILD: [&str; 9] =
    ["build", "--games", GAMES, "--budget", "8", "--nodes", "2000", "--out", BOOK];

/// Has 500 games in two files.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write(&format!("{GAMES}/Первый тур.pgn"), synthetic::pgn(1, 300));
    sandbox.write(&format!("{GAMES}/ВТОРОЙ ТУР.PGN"), synthetic::pgn(2, 200).replace('\n', "\r\n"));
    sandbox
}

/// Copies Stockfish into `folder`, and gives the copy's path.
fn engine_in(sandbox: &Sandbox, folder: &str) -> String {
    let engine = which::which("stockfish").or_else(|_| which::which("/usr/games/stockfish"));
    let copy = sandbox.path(folder).join(format!("stockfish x86-64{EXE_SUFFIX}"));
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    fs::copy(engine.expect("Stockfish is on PATH"), &copy).unwrap();
    copy.to_str().unwrap().into()
}

fn games(sandbox: &Sandbox, store: [&str; 2]) -> u64 {
    let start = sandbox.json(&[&["query"], &store[..]].concat());
    ["white", "draws", "black"].iter().map(|result| start[result].as_u64().unwrap()).sum()
}

/// Builds the book, and gives its bytes and the nodes that were searched for it.
fn build(sandbox: &Sandbox, more: &[&str]) -> (Vec<u8>, u64) {
    let report = sandbox.json(&[&BUILD, more].concat());
    (sandbox.read(&format!("{BOOK}/book.bin")), report["nodes"].as_u64().unwrap())
}

#[test]
fn a_book_is_built_measured_backed_up_and_built_again_from_the_backup() {
    let sandbox = sandbox();
    let engine = engine_in(&sandbox, "Движки и программы");
    let (book, nodes) = build(&sandbox, &[&STORE[..], &["--engine", &engine]].concat());
    assert!(book.len() == 8 * 16 && nodes > 0);
    let (file, pgn) = (format!("{BOOK}/book.bin"), "Партии матча.pgn");
    sandbox.ok(&["book", "verify", &file]);
    let device = ["--device", &engine, "--device-depth", "1", "--engine", &engine];
    sandbox.ok(&[&["match", &file, "--rounds", "2", "--pgn", pgn], &device[..], &STORE].concat());
    assert_eq!(sandbox.text(pgn).matches("[Result ").count(), 4);

    // The second backup replaces the first.
    for _ in 0..2 {
        sandbox.ok(&[&["store", "backup", BACKUP], &STORE[..]].concat());
    }
    sandbox.ok(&[&["store", "restore", BACKUP], &RESTORED[..]].concat());
    sandbox.ok(&[&["store", "check"], &RESTORED[..]].concat());
    assert_eq!(games(&sandbox, RESTORED), 500);
    assert_eq!(build(&sandbox, &[&RESTORED[..], &["--engine", &engine]].concat()), (book, 0));
}

#[test]
fn the_engine_is_found_where_extract_all_puts_it() {
    let sandbox = sandbox();
    sandbox.write("stockfish-windows-x86-64.zip", "PK");
    engine_in(&sandbox, "stockfish-windows-x86-64/stockfish");
    let output = sandbox.command(&BUILD).env("PATH", "").env("WINEPATH", "").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(sandbox.read(&format!("{BOOK}/book.bin")).len(), 8 * 16);
}

#[test]
fn a_daemon_and_its_worker_build_and_the_store_outlives_a_kill() {
    let sandbox = sandbox();
    let mut daemon = Coordinator::start(&sandbox, &[&STORE[..], &["--workers", "0"]].concat());
    let _worker = worker(&daemon.grpc, &["--engine", &engine_in(&sandbox, "Движки и программы")]);
    let (book, _) = build(&sandbox, &STORE);
    assert!(daemon.request("/", &[], None).1.contains("Tabiya"));
    sandbox.ok(&[&["store", "backup", BACKUP], &STORE[..]].concat());
    daemon.process.kill();

    sandbox.ok(&[&["store", "restore", BACKUP], &RESTORED[..]].concat());
    for store in [STORE, RESTORED] {
        assert_eq!(build(&sandbox, &store), (book.clone(), 0));
        sandbox.ok(&[&["store", "check"], &store[..]].concat());
    }
}

#[test]
fn wildcards_are_expanded_and_sources_are_listed_as_people_write_them() {
    let sandbox = sandbox();
    sandbox.write(&format!("{GAMES}/._Первый тур.pgn"), "what macOS leaves on a memory stick");
    sandbox.ok(&[&["ingest", &format!("{GAMES}/*.pgn")], &STORE[..]].concat());
    assert_eq!(games(&sandbox, STORE), 500);
    sandbox.fails(&["ingest", "*.cbh"], "no file matches *.cbh");

    let listed = sandbox.json(&[&["sources", "list"], &STORE[..]].concat());
    let name = |source: &Value| source["name"].as_str().unwrap().to_owned();
    let names: Vec<_> = listed.as_array().unwrap().iter().map(name).collect();
    assert_eq!(names.len(), 2);
    assert!(names.iter().all(|name| Path::new(name).is_file() && !name.contains('?')), "{names:?}");

    let first = format!("{GAMES}/Первый тур.pgn");
    sandbox.ok(&[&["sources", "remove", &first], &STORE[..]].concat());
    assert_eq!(games(&sandbox, STORE), 200);
}

#[test]
fn a_path_that_a_settings_file_would_garble_is_refused_with_the_cure() {
    let sandbox = sandbox();
    let ingest = ["ingest", GAMES, "--config", "Настройки.toml"];
    for (line, cure) in [
        (&br#"store = "C:\Users\Anna""#[..], "single quotes"),
        (br#"store = "chess\tabiya""#, "single quotes"),
    ] {
        sandbox.write(ingest[3], line);
        sandbox.fails(&ingest, cure);
    }
    // As `>` writes it in Windows PowerShell.
    let text = format!("\u{feff}store = '{}'\r\n", sandbox.path(STORE[1]).display());
    sandbox.write(ingest[3], text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.ok(&ingest);
    assert_eq!(games(&sandbox, STORE), 500);
}

/// Windows deletes no file that a process has mapped.
#[test]
fn games_that_are_removed_under_a_reader_leave_nothing_behind() {
    let sandbox = sandbox();
    sandbox.ok(&["ingest", GAMES]);
    let mut command = sandbox.command(&["query", "--batch", "-"]);
    let mut reader = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    writeln!(reader.stdin.as_mut().unwrap(), "{start}").unwrap();
    let mut answers = BufReader::new(reader.stdout.take().unwrap()).lines();
    assert!(answers.next().unwrap().unwrap().contains("e2e4"));
    sandbox.ok(&["sources", "remove", "1", "2"]);
    assert!(reader.wait().unwrap().success());

    sandbox.ok(&["store", "check"]);
    assert_eq!(games(&sandbox, ["--store", "tabiya-store"]), 0);
    sandbox.ok(&["ingest", &format!("{GAMES}/Первый тур.pgn")]);
    assert_eq!(fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap().count(), 1);
}

#[cfg(windows)]
#[test]
fn a_book_that_another_program_has_open_is_left_whole() {
    use std::os::windows::fs::OpenOptionsExt;

    let sandbox = sandbox();
    build(&sandbox, &[]);
    let files = || {
        let paths = fs::read_dir(sandbox.path(BOOK)).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    let before = files();
    const FILE_SHARE_READ: u32 = 1;
    let mut options = fs::File::options();
    let path = sandbox.path(BOOK).join("debut_book.c");
    let _open = options.read(true).share_mode(FILE_SHARE_READ).open(path).unwrap();
    sandbox.fails(&[&BUILD[..], &["--side", "white"]].concat(), "close that and try again");
    assert!(files() == before);
}
