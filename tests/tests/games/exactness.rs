//! The counts depend on the games that the sources hold, and on nothing else.

use std::{io::Write, process::Stdio, thread, time::Duration};

use tabiya_tests::{Sandbox, synthetic};

use crate::{counts, games, pzstd};

/// Distinct games: some with no Lichess id, and some that share an id and differ.
fn mixed_games(seed: u64) -> Vec<String> {
    let text = synthetic::pgn(seed, 120);
    let change = |(number, game): (usize, &str)| match number % 4 {
        0 => format!("[Event {}", game.replace("lichess.org", "example.org")),
        1 => format!(
            "[Event {}",
            game.replace(
                "[UTCTime",
                &format!("[Site \"https://lichess.org/shared0{}\"]\n[UTCTime", number % 5)
            )
        ),
        _ => format!("[Event {game}"),
    };
    text.split("[Event ").skip(1).enumerate().map(change).collect()
}

#[test]
fn splitting_order_workers_overlap_and_removal_change_nothing() {
    for seed in 0..4 {
        let (sandbox, mut random, mut all) =
            (Sandbox::default(), fastrand::Rng::with_seed(seed), mixed_games(seed));
        sandbox.write("all.pgn", all.concat());
        sandbox.ok(&["ingest", "all.pgn", "--store", "whole", "--workers", "1"]);
        assert_eq!(games(&counts(&sandbox, "whole")[0]), 95);

        random.shuffle(&mut all);
        let mut files = vec![String::new(); 5];
        for game in &all {
            random
                .choose_multiple(0..5, random.clone().usize(1..3))
                .into_iter()
                .for_each(|file| files[file] += game);
        }
        files.push(mixed_games(seed + 100).concat() + &all[..40].concat());
        let mut order: Vec<usize> = (0..files.len()).collect();
        random.shuffle(&mut order);
        for file in order {
            sandbox.write(
                &format!("{file}.zst"),
                pzstd(files[file].as_bytes(), random.usize(100..9000)),
            );
            sandbox.ok(&[
                "ingest",
                &format!("{file}.zst"),
                "--store",
                "split",
                "--workers",
                &random.usize(1..9).to_string(),
            ]);
        }
        sandbox.ok(&["sources", "remove", "5.zst", "--store", "split"]);
        assert_eq!(counts(&sandbox, "split"), counts(&sandbox, "whole"), "seed {seed}");

        sandbox.ok(&["sources", "remove", "0.zst", "3.zst", "--store", "split"]);
        sandbox.ok(&["ingest", "4.zst", "1.zst", "2.zst", "--store", "fewer"]);
        assert_eq!(counts(&sandbox, "split"), counts(&sandbox, "fewer"), "seed {seed}");
        sandbox.ok(&["store", "check", "--store", "split"]);
    }
}

#[test]
fn copies_count_within_a_source_and_not_across_sources() {
    let (sandbox, game) = (Sandbox::default(), "[Event \"club\"]\n\n1. e4 e5 1-0\n\n");
    let total = || games(&sandbox.json(&["query"]));
    sandbox.write("a.pgn", game.repeat(3));
    sandbox.write("b.pgn", game.repeat(5).replace('\n', "\r\n"));
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--max-games", "2"])["added"], 2);
    assert_eq!(sandbox.json(&["ingest", "a.pgn"])["added"], 1);
    assert_eq!(sandbox.json(&["ingest", "./a.pgn"])["added"], 0);
    assert_eq!(sandbox.json(&["ingest", "b.pgn"])["added"], 2);
    assert_eq!(total(), 5);
    let held: Vec<_> = sandbox
        .json(&["sources", "list"])
        .as_array()
        .unwrap()
        .iter()
        .map(|source| source["games"].clone())
        .collect();
    assert_eq!(held, [3, 5]);
    std::fs::remove_file(sandbox.path("b.pgn")).unwrap();
    sandbox.ok(&["sources", "remove", "b.pgn"]);
    assert_eq!(total(), 3);
    sandbox.fails(&["sources", "remove", "b.pgn"], "no source `b.pgn`");
}

#[test]
fn a_player_s_games_are_kept_by_colour() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "a.pgn",
        "[White \"Ann\"] 1. e4 1-0 [White \"ann\"] 1. d4 0-1 [Black \"Ann\"] 1. c4 0-1",
    );
    let read = sandbox.json(&["ingest", "a.pgn", "--player", "ANN", "--color", "white"]);
    assert_eq!(
        (read["games"].as_u64(), read["skipped"]["other_player"].as_u64()),
        (Some(2), Some(1))
    );
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--player", "ann"])["added"], 1);
}

#[test]
fn an_ingest_that_is_killed_after_a_commit_adds_the_rest_when_run_again() {
    // At 100 plies a batch holds 78,643 games, so the first is committed while the pipe is open.
    let game = |number: u32| {
        format!(
            "[Site \"https://lichess.org/{number:08}\"]\n\n1. {} 1-0\n\n",
            ["e4", "d4", "c4"][number as usize % 3]
        )
    };
    let (sandbox, text) = (Sandbox::default(), (0..180_000).map(game).collect::<String>());
    sandbox.write("a.pgn", &text);
    let mut command = sandbox.command(&["ingest", "-", "--name", "games", "--max-ply", "100"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    // A second file is begun only once the first is in the catalog.
    let is_merged =
        |file: std::fs::DirEntry| file.metadata().is_ok_and(|file| file.len() > 25_000_000);
    while !std::fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap().flatten().any(is_merged)
    {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(5));
    }
    assert!([78_643, 2 * 78_643].contains(&games(&sandbox.json(&["query"]))));
    sandbox.fails(&["ingest", "a.pgn"], &format!("in use by process {}", child.id()));
    child.kill().unwrap();
    child.wait().unwrap();

    let kept = games(&sandbox.json(&["query"]));
    assert!([78_643, 2 * 78_643].contains(&kept), "{kept}");
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--name", "games"])["added"], 180_000 - kept);
    let answer = sandbox.json(&["query"]);
    assert_eq!(
        answer["moves"].as_array().unwrap().iter().map(games).collect::<Vec<_>>(),
        [60_000; 3]
    );

    // The file is large enough to be known as unchanged, until it grows.
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--name", "games"])["games"], 180_000);
    sandbox.write("a.pgn", text + &game(180_000));
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--name", "games"])["added"], 1);
}
