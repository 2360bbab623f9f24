//! Checks, backups and the format version.

use std::fs;

use tabiya_tests::{Sandbox, project_root, synthetic};

use crate::{counts, games};

fn filled() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", synthetic::pgn(1, 200));
    sandbox.write("names.tsv", "eco\tname\tpgn\nA00\tThe Start\t\n");
    sandbox.ok(&["ingest", "a.pgn", "names.tsv", "--min-games", "3"]);
    sandbox
}

#[test]
fn a_backup_restores_all_and_a_damaged_one_restores_nothing() {
    let sandbox = filled();
    sandbox.ok(&["store", "backup", "b.tar"]);
    sandbox.ok(&["store", "restore", "b.tar", "--store", "copy"]);
    assert_eq!(counts(&sandbox, "copy"), counts(&sandbox, "tabiya-store"));
    let stats = sandbox.json(&["store", "stats", "--store", "copy"]);
    assert_eq!([&stats["games"], &stats["min_games"], &stats["tables"]["sources"]], [200, 3, 2]);
    sandbox.fails(&["store", "restore", "b.tar"], "is not empty");

    let backup = sandbox.read("b.tar");
    let mut altered = backup.clone();
    altered[backup.len() / 2] ^= 1;
    for bytes in [&backup[..backup.len() / 2], &backup[..1024], &altered, b"not a backup"] {
        sandbox.write("bad.tar", bytes);
        sandbox.fails(&["store", "restore", "bad.tar", "--store", "bad"], "not a whole backup");
        assert_eq!(fs::read_dir(sandbox.path("bad")).unwrap().count(), 0);
    }
}

#[test]
fn a_check_finds_an_altered_byte() {
    let sandbox = filled();
    sandbox.ok(&["store", "check"]);
    let index =
        fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&index).unwrap();
    bytes[5000] ^= 1;
    fs::write(&index, bytes).unwrap();
    sandbox.fails(&["store", "check"], "damaged");
}

#[test]
fn a_newer_store_is_refused_by_its_version() {
    let sandbox = filled();
    sandbox.write("tabiya-store/format", "7\n");
    sandbox.fails(&["query"], "format version 7");
}

/// The fixture was written by format version 1, and every later release must read it.
#[test]
fn a_store_of_version_1_opens_whole() {
    let sandbox = Sandbox::default();
    let backup = project_root().join("tests/fixtures/store/version-1.tar");
    sandbox.ok(&["store", "restore", backup.to_str().unwrap()]);
    let answer = sandbox.json(&[
        "query",
        "--moves",
        "1. e4 c5",
        "--ratings",
        "1600",
        "--speeds",
        "blitz",
        "--since",
        "2025-05",
    ]);
    assert_eq!(
        [
            &answer["white"],
            &answer["draws"],
            &answer["black"],
            &answer["moves"][0]["averageRating"]
        ],
        [2, 0, 1, 1650]
    );
    assert_eq!(answer["opening"]["name"], "Sicilian Defense");
    let indexes = fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap();
    let versions = indexes.map(|file| fs::read(file.unwrap().path()).unwrap()[4]);
    assert_eq!(Vec::from_iter(versions), [2]);
    let ban = ["almanac", "--side", "black", "--ban-opening", "Sicilian"];
    sandbox.fails(&ban, "tabiya ingest https://");
    let games = backup.with_file_name("games.pgn");
    assert_eq!(sandbox.json(&["ingest", games.to_str().unwrap()])["added"], 0);
}

/// The backup holds that file's games under the ids of format 2, which could not read their signs.
#[test]
fn games_with_late_signs_count_once_whichever_format_stored_them() {
    let (sandbox, fixtures) = (Sandbox::default(), project_root().join("tests/fixtures/store"));
    let backup = fs::read(fixtures.join("signs-2.tar.zst")).unwrap();
    sandbox.write("backup.tar", zstd::decode_all(&backup[..]).unwrap());
    sandbox.ok(&["store", "restore", "backup.tar", "--store", "old"]);
    let pgn = fs::read(fixtures.join("signs.pgn")).unwrap();
    sandbox.write("copy.zst", crate::pzstd(&pgn, 300));
    let ingest = |file, store| {
        let read = sandbox.json(&["ingest", file, "--max-ply", "4", "--store", store]);
        (read["games"].as_u64().unwrap(), read["added"].as_u64().unwrap())
    };
    sandbox.write("signs.pgn", &pgn);
    sandbox.write("others.pgn", String::from_utf8_lossy(&pgn).replace("Club", "Town"));
    assert_eq!(ingest("others.pgn", "old"), (7, 7), "other games with the same rows");
    sandbox.ok(&["sources", "remove", "others.pgn", "--store", "old"]);
    for (store, added) in [("old", 0), ("new", 7)] {
        assert_eq!(ingest("signs.pgn", store), (7, added), "{store}");
        assert_eq!([ingest("signs.pgn", store), ingest("copy.zst", store)], [(7, 0); 2], "{store}");
        sandbox.ok(&["sources", "remove", "1", "--store", store]);
        assert_eq!(games(&sandbox.json(&["query", "--store", store])), 7, "{store}");
        sandbox.ok(&["store", "check", "--store", store]);
    }
}

/// The fixture was written by format version 2, whose searches have no FEN.
#[test]
fn a_store_and_a_backup_of_format_2_open_whole() {
    let sandbox = Sandbox::default();
    let backup = project_root().join("tests/fixtures/store/version-2.tar.zst");
    let backup = zstd::decode_all(&fs::read(backup).unwrap()[..]).unwrap();
    sandbox.write("backup.tar", &backup);
    sandbox.ok(&["store", "restore", "backup.tar", "--store", "restored"]);
    tar::Archive::new(&backup[..]).unpack(sandbox.path("old")).unwrap();
    assert_eq!(sandbox.text("old/format"), "2\n");
    let games = project_root().join("tests/fixtures/store/games.pgn");
    sandbox.ok(&["ingest", games.to_str().unwrap(), "--store", "new"]);
    for store in ["restored", "old"] {
        let exported = sandbox.json(&["analyses", "export", "out.jsonl", "--store", store]);
        assert_eq!(
            (exported["positions"].as_u64(), exported["skipped"].as_u64()),
            (Some(14), Some(0))
        );
        let moves =
            |store| Vec::from_iter(counts(&sandbox, store).iter().map(|one| one["moves"].clone()));
        assert_eq!(moves(store), moves("new"));
        sandbox.ok(&["ingest", "--min-games", "2", "--store", store]);
        assert_eq!(sandbox.text(&format!("{store}/format")), "4\n");
        sandbox.ok(&["store", "check", "--store", store]);
    }
}
