//! Stores of earlier formats. That of format 3 has a source whose URL is signed with `hush`, an
//! edited book, and four runs: its ingest, a build, a rebuild, and an ingest that failed.

use std::{collections::BTreeMap, fs::File, path::PathBuf};

use serde_json::json;
use tabiya_tests::{Sandbox, cluster::Coordinator, project_root};

fn unpacked(version: u32) -> Sandbox {
    let (sandbox, name) = (Sandbox::default(), format!("format-{version}.tar.zst"));
    let file = File::open(project_root().join("tests/fixtures/store").join(name)).unwrap();
    tar::Archive::new(zstd::Decoder::new(file).unwrap()).unpack(sandbox.path("")).unwrap();
    sandbox
}

fn files(sandbox: &Sandbox, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let top = sandbox.path(folder);
    let entries = walkdir::WalkDir::new(&top).into_iter().flatten();
    let is_data = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && entry.file_name() != "lock" && entry.file_name() != "owner"
    };
    let read = |entry: walkdir::DirEntry| {
        (entry.path().strip_prefix(&top).unwrap().into(), std::fs::read(entry.path()).unwrap())
    };
    entries.filter(is_data).map(read).collect()
}

#[test]
fn reading_changes_nothing_and_an_upgrade_keeps_the_store_as_it_was() {
    for version in [1, 3] {
        let sandbox = unpacked(version);
        let before = files(&sandbox, "store");
        let run = |command: &[&str]| sandbox.json(&[command, &["--store", "store"]].concat());
        let answer = run(&["query"]);
        assert_eq!(run(&["store", "stats"])["format_version"], version);
        for command in [&["sources", "list"][..], &["store", "check"], &["store", "backup", "b"]] {
            run(command);
        }
        assert!(files(&sandbox, "store") == before, "{version}");
        sandbox.ok(&["store", "restore", "b"]);
        assert_eq!(sandbox.json(&["query"]), answer);

        let kept = format!("store/set-aside/format-{version}");
        let output = sandbox.run(&["ingest", "--min-games", "1", "--store", "store"]);
        assert!(String::from_utf8_lossy(&output.stderr).contains(&kept), "{output:?}");
        assert_eq!((sandbox.text("store/format"), run(&["query"])), ("4\n".into(), answer));
        run(&["sources", "remove", "1"]);
        assert!(files(&sandbox, &kept) == before, "{version}");
    }
}

#[test]
fn a_store_and_a_backup_of_format_3_open_whole() {
    let sandbox = unpacked(3);
    sandbox.ok(&["store", "restore", "backup.tar", "--store", "restored"]);
    for store in ["--store=store", "--store=restored"] {
        let daemon = Coordinator::start(&sandbox, &[store, "--workers", "0"]);
        let report = &daemon.json("/api/runs/2/output", None)["report"];
        assert!(report["outlook"].is_object() && report["total_bytes"].is_u64(), "{report}");
        sandbox.ok(&["runs", "fetch", "2", store]);
        sandbox.ok(&["releases", "fetch", "nightly", "--out", "release", store]);
        let book = daemon.json("/api/books", None)[0]["id"].as_str().unwrap().to_owned();
        let entries = daemon.json(&format!("/api/books/{book}/entries"), None);
        assert_eq!(entries["rows"][0]["text"], "1. e4 c5");
        let sources = sandbox.json(&["sources", "list", store]);
        assert!(sources[0]["games"].as_u64() > Some(0), "{sources}");
        let said = json!([sources, daemon.json("/api/runs", None)]).to_string();
        assert!(said.contains("missing.pgn") && !said.contains("hush"), "{said}");
        sandbox.ok(&["store", "check", store]);
    }
}

/// It strikes every 101st call, and with `MIGRATION_STRIDE=1` each one.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_kill_or_a_power_cut_at_any_call_of_an_upgrade_loses_nothing() {
    use std::path::Path;

    use tabiya_tests::{
        binary,
        cluster::PATIENCE,
        faults::{Interruption, Machine, Program, Tree},
    };

    let (sandbox, program) = (unpacked(3), Program { path: binary("tabiya"), patience: PATIENCE });
    let (old, before) = (Tree::read(&sandbox.path("")), files(&sandbox, "store"));
    let upgrade = "ingest --min-games 1";
    let stride = std::env::var("MIGRATION_STRIDE").map_or(101, |stride| stride.parse().unwrap());
    for calls in (0..).step_by(stride) {
        let machine = Machine::new(&program, &old);
        machine.arm(Interruption::Kill, calls);
        machine.run(upgrade).unwrap();
        let Some(struck) = machine.disarm() else {
            assert!(calls > 30);
            break;
        };
        if calls % 2 == 1 {
            machine.cut_power(None);
        }
        for command in ["store check", upgrade, "store check"] {
            let ended = machine.run(command).unwrap();
            assert!(ended.is_done(), "{struck}: {command}: {} {}", ended.json, ended.log);
        }
        let read = |path: &Path| std::fs::read(machine.path(path)).unwrap();
        let output = String::from_utf8(read("store/runs/2.output.json".as_ref())).unwrap();
        assert!(output.contains("\"total_bytes\""), "{struck}");
        for (path, bytes) in &before {
            assert!(read(&Path::new("store/set-aside/format-3").join(path)) == *bytes, "{struck}");
        }
    }
}
