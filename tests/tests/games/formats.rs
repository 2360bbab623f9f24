//! Compression, folders, standard input, and input that is cut short.

use std::{
    fs::File,
    io::{Cursor, Write},
    process::Command,
};

use serde_json::json;
use tabiya_tests::{Sandbox, synthetic};

use crate::{counts, games, pzstd};

fn packed(text: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let halves = text.split_at(text.len() / 2);
    let gzip = |text: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text).unwrap();
        encoder.finish().unwrap()
    };
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(text).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("readme.txt", &b"1. a4 1-0"[..]), ("in/GAMES.PGN", text)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    vec![
        ("a.pgn.zst", zstd::encode_all(text, 1).unwrap()),
        ("frames.pgn.zst", pzstd(text, 30_001)),
        ("a.pgn.gz", [gzip(halves.0), gzip(halves.1)].concat()),
        ("a.pgn.bz2", bzip2.finish().unwrap()),
        ("a.zip", zip.finish().unwrap().into_inner()),
    ]
}

#[test]
fn every_kind_of_source_gives_the_same_counts() {
    let (sandbox, text) = (Sandbox::default(), synthetic::pgn(1, 600));
    sandbox.write("plain.pgn", &text);
    assert_eq!(sandbox.json(&["ingest", "plain.pgn", "--store", "plain"])["games"], 600);
    let expected = counts(&sandbox, "plain");
    assert_eq!(games(&expected[0]), 600);

    assert!(
        Command::new("pzstd")
            .args(["-q", "-o"])
            .args([sandbox.path("real.zst"), sandbox.path("plain.pgn")])
            .status()
            .unwrap()
            .success()
    );
    let mut files = packed(text.as_bytes());
    files.push(("real.zst", sandbox.read("real.zst")));
    files.push((
        "utf16.pgn",
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ));
    for (name, bytes) in files {
        sandbox.write(&format!("all/deep/{name}"), bytes);
        let store = format!("{name}.store");
        let read = sandbox.json(&["ingest", &format!("all/deep/{name}"), "--store", &store]);
        assert_eq!((&read["skipped"], &read["warnings"]), (&json!({}), &json!([])), "{name}");
        assert_eq!(counts(&sandbox, &store), expected, "{name}");
    }

    sandbox.write("all/notes.txt", "1. a4 1-0");
    let read = sandbox.json(&["ingest", "all", "--store", "folder"]);
    assert_eq!((&read["games"], &read["added"]), (&json!(7 * 600), &json!(600)));
    let mut piped = sandbox.command(&["ingest", "-", "--store", "piped"]);
    assert!(
        piped
            .stdin(File::open(sandbox.path("all/deep/a.zip")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        [counts(&sandbox, "folder"), counts(&sandbox, "piped")],
        [expected.clone(), expected]
    );
}

#[test]
fn a_truncated_archive_keeps_the_games_before_the_cut_and_the_whole_adds_the_rest() {
    let sandbox = Sandbox::default();
    for (name, bytes) in packed(synthetic::pgn(2, 600).as_bytes()) {
        let store = format!("{name}.store");
        sandbox.write(name, &bytes[..bytes.len() * 3 / 4]);
        sandbox.fails(&["ingest", name, "--store", &store], "truncated");
        let kept = games(&sandbox.json(&["query", "--store", &store]));
        assert!((250..500).contains(&kept), "{name}: {kept}");
        sandbox.write(name, &bytes);
        assert_eq!(
            sandbox.json(&["ingest", name, "--store", &store])["added"],
            600 - kept,
            "{name}"
        );
    }
}

#[test]
fn skipped_games_are_counted_with_the_place_of_the_first() {
    let (sandbox, good) = (Sandbox::default(), synthetic::pgn(3, 100));
    let bad = "[Event \"x\"]\n\n1. e4 e5 2. Ke3 1-0\n\n";
    sandbox.write(
        "a.zst",
        pzstd([&good, bad, "[Event \"y\"]\n\n1. e4 *\n\n", bad].concat().as_bytes(), 5000),
    );
    let read = sandbox.json(&["ingest", "a.zst"]);
    assert_eq!(read["skipped"], json!({"illegal_move": 2, "no_result": 1}));
    let line = good.lines().count() + 1;
    assert!(
        sandbox.ok(&["ingest", "a.zst"]).contains(&format!("a.zst, line {line}, game 101: Ke3"))
    );
    assert_eq!(sandbox.json(&["ingest", "a.zst", "--max-games", "100"])["skipped"], json!({}));
}

#[test]
fn each_faulty_game_is_named_with_its_line_until_there_are_too_many() {
    let sandbox = Sandbox::default();
    let pair = "[Event \"a\"]\n1. e4 1-0\n[Event \"b\"]\n1. e4 Ke7 1-0\n";
    sandbox.write("a.zst", pzstd(pair.repeat(300).as_bytes(), 3000));
    sandbox.write("b.pgn", pair.repeat(300));
    let output = sandbox.run(&["ingest", "a.zst", "b.pgn"]);
    assert!(output.stdout.starts_with(b"600 games read, 300 of them new; 600 skipped"));
    let said = String::from_utf8(output.stderr).unwrap();
    let named = Vec::from_iter(said.lines().filter(|line| line.contains("is skipped")));
    assert_eq!(named.len(), 500);
    for (place, line) in named.iter().enumerate() {
        let (file, nth) = (["a.zst", "b.pgn"][place / 300], place % 300);
        let (at, game) = (4 * nth + 3, 2 * nth + 2);
        let expected = format!("{file}: line {at}: game {game} is skipped as illegal_move: Ke7");
        assert!(line.ends_with(&expected), "{line}");
    }
    assert_eq!(said.matches("further faulty games are only counted").count(), 1);
    let rest = String::from_utf8(sandbox.run(&["query", "--batch", "b.pgn"]).stdout).unwrap();
    assert_eq!(rest.matches("`Ke7` is not legal").count(), 300);
}

#[test]
fn every_reader_takes_the_same_files() {
    let sandbox = Sandbox::default();
    let game = |moves| format!("[White \"Таль\"]\r\n[Black \"Ли\"]\r\n\r\n{moves}\r\n\r\n");
    let text = game("1. e4 { a { b } c } e5± 0.5-0.5 (agreed)") + &game("1. d4 d5 1 : 0");
    let utf16 = Vec::from_iter(format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let zip = |files: &[(&str, &[u8])]| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in files {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    sandbox.write("clean.pgn", "1. e4 e5 *\n1. d4 d5 *\n");
    sandbox.ok(&["book", "convert", "clean.pgn", "clean.epd"]);
    let ends = sandbox.ok(&["query", "--batch", "clean.pgn"]);
    for (name, bytes) in [
        ("games.txt", text.clone().into_bytes()),
        ("utf16.pgn", utf16.clone()),
        ("unmarked.pgn", Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes))),
        ("utf16.zst", pzstd(&utf16, 100)),
        ("both.zip", zip(&[("a.cbv", &[8, 0]), ("a.pgn", text.as_bytes())])),
    ] {
        sandbox.write(name, bytes);
        let run = |command: String| {
            let output = sandbox.run(&Vec::from_iter(command.split(' ')));
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !said.contains("skipped"), "{command}: {said}");
            let is_named = said.contains("both.zip (a.cbv) is not read: it is a ChessBase");
            assert_eq!(is_named, name == "both.zip", "{command}: {said}");
            String::from_utf8(output.stdout).unwrap()
        };
        let store = format!("--store {name}.store");
        let ingest = ["ingest", name, "--player", "таль", "--store", &store["--store ".len()..]];
        if name == "both.zip" {
            sandbox.fails(&ingest, "only 2 games could be read");
        } else {
            assert!(sandbox.ok(&ingest).starts_with("2 games read"));
        }
        run(format!("book convert {name} book.epd"));
        assert_eq!(sandbox.read("book.epd"), sandbox.read("clean.epd"), "{name}");
        run(format!("book show clean.epd --roots {name}"));
        run(format!("almanac --side black --no-held-out --focus {name} {store}"));
        assert_eq!(run(format!("query --batch {name}")), ends, "{name}");
        let review =
            run(format!("review clean.pgn --games {name} --player ЛИ --nodes 9 --json {store}"));
        let games = &serde_json::from_str::<serde_json::Value>(&review).unwrap()["games"];
        let results = [0, 1].map(|game| json!([games[game]["result"], games[game]["points"]]));
        assert_eq!(json!(results), json!([["1/2-1/2", 0.5], ["1-0", 0.0]]), "{name}");
    }

    sandbox.write("uci.txt", "e2e4 e7e5 *\nd2d4 d7d5 *\n");
    assert_eq!(sandbox.ok(&["query", "--batch", "uci.txt"]), ends);
    sandbox.write("epd.zip", zip(&[("a.epd", &sandbox.read("clean.epd"))]));
    assert_eq!(
        sandbox.ok(&["query", "--batch", "epd.zip"]),
        sandbox.ok(&["query", "--batch", "clean.epd"])
    );
    sandbox.write("none.zip", zip(&[("a.doc", b"1. e4")]));
    sandbox.fails(&["query", "--batch", "none.zip"], "holds no file that ends in .pgn");
    sandbox.write("letter.pgn", "{\\rtf1 Dear all}");
    sandbox.fails(&["book", "show", "letter.pgn"], "holds no game");
    let said = sandbox.run(&["book", "show", "clean.epd", "--roots", "letter.pgn"]).stderr;
    assert!(String::from_utf8(said).unwrap().contains("it gives no roots"));
}

#[test]
fn bad_sources_and_settings_name_the_cause() {
    let sandbox = Sandbox::default();
    sandbox.write("letter.pgn", "Dear all,\nhere are no games.\n");
    sandbox.write("a.pgn", "1. e4 e5 1-0");
    sandbox.write("empty/x.txt", "");
    sandbox.fails(&["ingest", "missing.pgn"], "missing.pgn");
    sandbox.fails(&["ingest", "letter.pgn"], "neither PGN games nor");
    sandbox.fails(&["ingest", "empty"], "has no file that ends in .pgn");
    sandbox.fails(&["ingest", "a.pgn", "--max-ply", "101"], "from 1 to 100");
    sandbox.fails(&["ingest", "a.pgn", "--color", "white"], "--player");
    sandbox.fails(&["ingest", "--lichess", "May"], "YYYY-MM");
    let nested =
        (0..9).fold(b"1. e4 1-0".to_vec(), |bytes, _| zstd::encode_all(&bytes[..], 1).unwrap());
    sandbox.write("nested.zst", nested);
    sandbox.fails(&["ingest", "nested.zst"], "nest past the limit");
    assert_eq!(sandbox.json(&["sources", "list"]), json!([]));
    sandbox.ok(&["ingest", "a.pgn"]);
    sandbox.fails(&["ingest", "a.pgn", "--max-ply", "20"], "keeps 30 half-moves");
}

fn fixture(name: &str) -> String {
    format!("{}/fixtures/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn files_from_clubs_and_tournaments_lose_no_game() {
    for (name, expected) in [
        ("draw-spellings.pgn", 3),
        ("joined-symbols.pgn", 3),
        ("broken-other-tag.pgn", 1),
        ("result-in-braces.pgn", 1),
        ("clock-periods.pgn", 1),
        ("clock-minutes.pgn", 1),
        ("deflate64.zip", 50),
    ] {
        let (sandbox, file) = (Sandbox::default(), fixture(name));
        let read = sandbox.json(&["ingest", &file, "--min-games", "1"]);
        assert_eq!((&read["games"], &read["skipped"]), (&json!(expected), &json!({})), "{name}");
        let output = sandbox.command(&["book", "convert", &file, "a.epd"]).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
        let classical = games(&sandbox.json(&["query", "--speeds", "classical"]));
        assert_eq!(classical, u64::from(name.starts_with("clock-")), "{name}");
    }
}

#[test]
fn books_roots_and_pins_come_out_of_any_archive_and_name_their_bad_games() {
    let sandbox = Sandbox::default();
    let text = "1. e4 c5 2. Nf3 (2. -- d6) d6 1-0\n\n1. d4 Ke7 1-0\n\n1. c4 e5 1/2\n";
    sandbox.write("games.pgn", "1. e4 c5 2. Nf3 d6 1-0\n1. c4 e5 1/2\n");
    sandbox.ok(&["book", "convert", "games.pgn", "clean.epd"]);
    sandbox.write("plain.pgn", text);
    let tar = ["-czf", "a.tgz", "plain.pgn"];
    assert!(
        Command::new("tar").args(tar).current_dir(sandbox.path("")).status().unwrap().success()
    );
    let others = [("plain.pgn", text.into()), ("a.tgz", sandbox.read("a.tgz"))];
    for (name, bytes) in packed(text.as_bytes()).into_iter().chain(others) {
        sandbox.write(name, bytes);
        let build = ["build", "--strategy", "almanac", "--games", "games.pgn", "--out", "out"];
        for command in [
            &["book", "convert", name, "book.epd", "--allow-loss"][..],
            &["book", "show", "clean.epd", "--roots", name],
            &[&build[..], &["--pin", name]].concat(),
        ] {
            let output = sandbox.command(command).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{command:?}: {said}");
            let warning = "line 3: `Ke7` is not legal there; game 2 is skipped";
            assert_eq!(said.matches(warning).count(), 1, "{command:?}: {said}");
        }
        assert_eq!(sandbox.read("book.epd"), sandbox.read("clean.epd"), "{name}");
    }
    sandbox.write("roots.zst", zstd::encode_all(&sandbox.read("clean.epd")[..], 1).unwrap());
    sandbox.ok(&["book", "show", "clean.epd", "--roots", "roots.zst"]);
}

#[test]
fn a_sound_file_that_is_not_read_is_named_with_the_true_cause() {
    let sandbox = Sandbox::default();
    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(28).unwrap();
    long.write_all(b"1. e4 1-0").and_then(|()| long.flush()).unwrap();
    let unread = [
        ("a.7z", b"7z\xBC\xAF\x27\x1C".to_vec(), "does not open 7z"),
        ("b.pgn.xz", b"\xFD7zXZ\0".to_vec(), "does not open xz"),
        ("c.zst", long.finish().unwrap(), "--long=31"),
        ("d.cbv", vec![8, 0], "ChessBase"),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, cause) in unread.iter().chain([&("e.pgn", b"1. e4 1-0".to_vec(), "")]) {
        let path = format!("all/{name}");
        sandbox.write(&path, bytes);
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
        if !cause.is_empty() {
            sandbox.fails(&["ingest", &path], cause);
            sandbox.fails(&["book", "show", &path], cause);
            sandbox.fails(&["query", "--batch", &path], cause);
        }
    }
    sandbox.write("all.zip", zip.finish().unwrap().into_inner());
    for source in ["all", "all.zip"] {
        let said = String::from_utf8(sandbox.run(&["ingest", source]).stderr).unwrap();
        assert!(said.contains("only 1 games could be read"), "{said}");
        let error = said.split_once("error: ").unwrap().1;
        for ((name, _, cause), warning) in unread.iter().zip(error.lines()) {
            assert!(warning.contains(name) && warning.contains(cause), "{warning}");
            assert!(!warning.contains("damaged"), "{warning}");
        }
    }
}

#[test]
fn a_file_in_windows_1251_gives_what_utf_8_gives() {
    let sandbox = Sandbox::default();
    for name in ["games.pgn", "lookalikes.pgn", "openings.tsv", "session.json"] {
        let path = tabiya_tests::project_root().join("tests/fixtures/windows-1251").join(name);
        sandbox.write(name, std::fs::read(path).unwrap());
    }
    sandbox.ok(&["ingest", "openings.tsv"]);
    let named = sandbox.json(&["query", "--moves", "e4 c5"]);
    assert_eq!(named["opening"]["name"], "Сицилианская защита");

    let answer = sandbox.ok(&["query", "--batch", "lookalikes.pgn"]);
    assert!(answer.contains("rnbqkbnr/pp1ppppp/8/8/3pP3/8/PPP2PPP/RNBQKBNR w"), "{answer}");
    assert_eq!(sandbox.json(&["ingest", "lookalikes.pgn"])["games"], 1);

    sandbox.ok(&["book", "convert", "session.json", "out.json"]);
    let session: serde_json::Value = serde_json::from_slice(&sandbox.read("out.json")).unwrap();
    assert!(session.to_string().contains("Сицилианка"), "{session}");

    sandbox.write("book.pgn", "{[%repertoire black]} 1. e4 c6 2. d4 d5 3. e5 Bf5 *");
    let review = ["review", "book.pgn", "--games", "games.pgn", "--player", "ann", "--nodes", "99"];
    let pgn = sandbox.json(&review)["pgn"].to_string();
    assert!(pgn.contains("Петров") && pgn.contains("Моя идея"), "{pgn}");

    sandbox.write("utf8.pgn", tabiya_shared::text::decode(&sandbox.read("games.pgn")).as_bytes());
    let read = sandbox.json(&["ingest", "games.pgn", "utf8.pgn", "--player", "петров"]);
    assert_eq!([&read["games"], &read["added"], &read["known"]], [2, 1, 1]);

    let li = b"[White \"\xCB\xE8\"]\n[Black \"\xD1\xEE\"]\n\n1. e4 1-0\n\n".repeat(9);
    for (name, bytes) in [("li.zst", pzstd(&li, 100)), ("li.pgn", li)] {
        sandbox.write(name, bytes);
        assert_eq!(sandbox.json(&["ingest", name, "--player", "ли"])["games"], 9, "{name}");
    }
}

#[test]
fn tables_of_openings_may_be_joined_and_one_that_is_too_large_is_called_so() {
    let sandbox = Sandbox::default();
    let table = |row: &str| format!("\u{FEFF}eco\tname\tpgn\r\n{row}\r\n");
    sandbox.write("all.tsv", table("A40\tQueen\x1B[2J\t1. d4") + &table("B00\tKing\t1. e4"));
    assert_eq!(sandbox.json(&["ingest", "all.tsv"])["openings"], 2);
    assert_eq!(sandbox.json(&["query", "--moves", "d4"])["opening"]["name"], "Queen [2J");
    sandbox.write("large.tsv", table(&"B00\tKing\t1. e4\n".repeat(600_000)));
    sandbox.fails(&["ingest", "large.tsv"], "is not read: a table of openings is over the limit");
}
