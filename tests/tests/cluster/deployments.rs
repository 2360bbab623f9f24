//! The quick start, and the settings that every deployment has. `tests/deployments.sh` starts the
//! deployments themselves.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Command,
    thread,
};

use tabiya_tests::{
    Sandbox, binary,
    cluster::{Coordinator, Process, wait_until, worker},
    project_root, synthetic,
};

/// The URL of a site that answers each request with what `file` gives for its first line.
fn site(file: fn(&str) -> Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let body = file(&head[0]);
            let head = format!("HTTP/1.0 200 OK\r\ncontent-length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    url
}

#[test]
fn the_quick_start_fetches_games_and_names_builds_a_book_and_says_what_it_is_worth() {
    let url = site(|request| match request.contains("2025-05.pgn.zst") {
        true => zstd::encode_all(synthetic::pgn(1, 300).as_bytes(), 1).unwrap(),
        false => b"eco\tname\tpgn\nB20\tSicilian Defense\t1. e4 c5\n".into(),
    });
    let sandbox = Sandbox::default();
    let mut script = Command::new(project_root().join("deploy/quickstart.sh"));
    script.env_clear().env("PATH", env::var_os("PATH").unwrap()).current_dir(sandbox.path(""));
    script
        .env("TABIYA", binary("tabiya"))
        .env("TABIYA_ROUNDS", "4")
        .env("TABIYA_QUICK_NODES", "1000");
    script.env("OPENINGS_MIRROR", &url).env("TABIYA_LICHESS_URL", &url);
    script.args(["--budget", "6", "--nodes", "1000", "--ban-opening", "Sicilian"]);
    let output = Process::start(&mut script).succeeds();
    assert!(output.contains("6 entries") && output.contains("Elo"), "{output}");
    assert_eq!(sandbox.json(&["sources", "list"]).to_string().matches("2025-05").count(), 1);
    sandbox.ok(&["book", "verify", "book/book.bin"]);
}

#[test]
fn a_match_asks_for_a_worker_and_a_deployed_one_can_play_it() {
    let (sandbox, settings) = (Sandbox::default(), project_root().join("deploy/tabiya.toml"));
    let config = ["--config", settings.to_str().unwrap()];
    let coordinator = Coordinator::start(&sandbox, &[&config[..], &["--workers", "0"]].concat());
    sandbox.write("book.pgn", "1. e4 e5 *\n");
    let play =
        ["match", "book.pgn", "--device", "fairymax", "--device-depth", "1", "--rounds", "2"];
    let mut playing = Process::start(&mut sandbox.command(&play));
    wait_until("the run counts", || coordinator.status()["queue"]["depth"] == 1);
    let _worker = worker(&coordinator.grpc, &config);
    playing.succeeds();

    let advice = sandbox.run(&["build", "--ban-opening", "Sicilian", "--out", "book"]).stderr;
    let advice = String::from_utf8(advice).unwrap();
    let advised = &advice[advice.find("https://").expect(&advice)..];
    let settings = std::fs::read_to_string(settings).unwrap();
    assert!(settings.split('"').any(|url| url.ends_with('/') && advised.starts_with(url)));
}

#[test]
fn a_stockfish_with_another_checksum_is_not_kept() {
    let (sandbox, url) = (Sandbox::default(), site(|request| request.into()));
    let mut fetch = sandbox.command(&["fetch-stockfish"]);
    fetch.env("STOCKFISH_MIRROR", url).env("XDG_CACHE_HOME", sandbox.path("cache"));
    Process::start(&mut fetch).fails("-universal.tar.gz does not have the checksum");
    assert!(!sandbox.path("cache").exists());
}
