//! The store and the backup that release 9ec8d97 wrote, in format 1.

use std::{
    env, fs,
    path::{Path, PathBuf},
    thread,
};

use fastrand::Rng;
use serde_json::Value;
use tabiya_tests::faults::{Daemon, Fixture, Interruption, Item, Machine, Tree};

use crate::tabiya;

/// Whether `new` has all that `old` has. Later releases may add fields.
fn agrees(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => {
            old.iter().all(|(key, old)| agrees(&new[key], old))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| agrees(new, old))
        }
        _ => new == old,
    }
}

/// Asks all that format 1 answered, and gives the errors. Any other answer must be the same.
fn errors(machine: &Machine, fixture: &Fixture, case: &str) -> Vec<String> {
    let daemon = match Daemon::start(machine, "store").expect(case) {
        Ok(daemon) => daemon,
        Err(ended) => return vec![ended.log],
    };
    let answers = daemon.ask_all(fixture.answers.keys().map(String::as_str)).expect(case);
    daemon.stop().expect(case);
    for (request, old) in &fixture.answers {
        if let Ok(new) = &answers[request.as_str()] {
            assert!(agrees(new, old), "{case}: {request} gives {new} for {old}");
        }
    }
    answers.into_values().filter_map(Result::err).collect()
}

#[track_caller]
fn succeeds(machine: &Machine, line: &str) -> Value {
    let ended = machine.run(line).unwrap();
    assert!(ended.is_done(), "{line}: {} {}", ended.json, ended.log);
    ended.json
}

#[track_caller]
fn assert_whole(machine: &Machine, fixture: &Fixture, case: &str) {
    assert_eq!(errors(machine, fixture, case), [""; 0], "{case}");
    succeeds(machine, "store check");
    let build = succeeds(machine, &Item::Analyses(0).command().unwrap());
    assert_eq!(build["nodes"], 0, "{case}: analyses were lost");
}

#[test]
fn the_store_opens_whole() {
    let fixture = Fixture::read();
    let machine = Machine::new(&tabiya(), &fixture.tree);
    succeeds(&machine, "store check");
    assert_whole(&machine, &fixture, "the store");
    assert_eq!(succeeds(&machine, "store stats")["format_version"], 4);
    assert_eq!(succeeds(&machine, &Item::Games(1).command().unwrap())["added"], 0);
}

#[test]
fn the_backup_restores_whole() {
    let mut fixture = Fixture::read();
    fixture.tree.0.retain(|path, _| !path.starts_with("store"));
    fixture.answers.remove("/api/runs/1/output").expect("format 1 left it out of backups");
    let machine = Machine::new(&tabiya(), &fixture.tree);
    succeeds(&machine, "store restore backup.tar");
    assert_whole(&machine, &fixture, "the backup");
}

#[test]
fn the_store_opens_whole_after_format_3_too_whichever_copy_of_its_records_is_damaged() {
    let mut fixture = Fixture::read();
    fixture.tree = fixture.in_format_3();
    for path in ["store/journal", "store/db/db"] {
        assert_whole(&damaged(&fixture, Path::new(path), |bytes| bytes[900] ^= 1), &fixture, path);
    }
}

/// It strikes every 101st call, and with `MIGRATION_STRIDE=1` each one.
#[test]
fn a_kill_or_a_power_cut_at_any_call_of_the_migration_loses_nothing() {
    let fixture = Fixture::read();
    let interrupt = |calls: usize, seen: &mut Vec<Tree>| {
        let machine = Machine::new(&tabiya(), &fixture.tree);
        machine.arm(Interruption::Kill, calls);
        let ended = machine.run("ingest --min-games 1").unwrap();
        let struck = machine.disarm()?;
        assert_eq!(ended.status, None, "{struck}");
        let killed = machine.tree();
        machine.cut_power((calls % 4 < 2).then_some(&mut Rng::with_seed(calls as u64)));
        for (fault, mut tree) in [("a kill", killed), ("a power cut", machine.tree())] {
            // It holds a process's id, which would make equal states look different.
            tree.0.remove(Path::new("store/owner"));
            if !seen.contains(&tree) {
                let (case, copy) = (format!("{fault} at {struck}"), Machine::new(&tabiya(), &tree));
                assert_eq!(errors(&copy, &fixture, &case), [""; 0], "{case}");
                seen.push(tree);
            }
        }
        Some(())
    };
    let stride = env::var("MIGRATION_STRIDE").map_or(101, |stride| stride.parse().unwrap());
    let every_other = |first: usize| {
        let mut seen = Vec::new();
        (first..).step_by(2 * stride).map_while(|calls| interrupt(calls, &mut seen)).count()
    };
    let struck = thread::scope(|scope| {
        let odd = scope.spawn(|| every_other(stride));
        every_other(0) + odd.join().unwrap()
    });
    println!("{struck} calls were struck");
    assert!(struck * stride > 40, "{struck}");
}

/// The larger index, which holds the games of source `a`.
fn index(tree: &Tree) -> PathBuf {
    let indexes = tree.files().filter(|(path, _)| path.starts_with("store/indexes"));
    indexes.max_by_key(|(_, bytes)| bytes.len()).unwrap().0.into()
}

/// A machine with the fixture, of whose file `path` the bytes have had `harm` done to them.
fn damaged(fixture: &Fixture, path: &Path, harm: impl FnOnce(&mut Vec<u8>)) -> Machine {
    let mut tree = fixture.tree.clone();
    harm(tree.0.get_mut(path).unwrap().as_mut().unwrap());
    Machine::new(&tabiya(), &tree)
}

/// The damage must be named, and must lead to no wrong answer. Gives the report of its repair.
#[track_caller]
fn repair(machine: &Machine, fixture: &Fixture, case: &str) -> Value {
    assert_eq!(machine.run("store check").unwrap().status, Some(1), "{case}");
    let errors = errors(machine, fixture, case);
    assert!(errors.iter().all(|error| error.contains("store repair")), "{case}: {errors:?}");
    assert_eq!(machine.run("store check").unwrap().status, Some(1), "{case}, once opened");
    succeeds(machine, "store repair")
}

#[test]
fn a_damaged_index_is_not_migrated_as_sound_and_all_else_is_rescued() {
    let fixture = Fixture::read();
    let index = index(&fixture.tree);
    let missing = damaged(&fixture, &index, |_| {});
    fs::remove_file(missing.path(&index)).unwrap();
    for (case, machine) in [
        ("a flipped bit", damaged(&fixture, &index, |bytes| bytes[5000] ^= 1)),
        ("a cut index", damaged(&fixture, &index, |bytes| bytes.truncate(5000))),
        ("a missing index", missing),
    ] {
        let report = repair(&machine, &fixture, case);
        assert_eq!(report["ingest_again"], serde_json::json!(["a"]), "{case}");
        succeeds(&machine, &Item::Games(0).command().unwrap());
        assert_whole(&machine, &fixture, case);
    }
}

#[track_caller]
fn assert_no_index_is_deleted(machine: &Machine, fixture: &Fixture) {
    let now = machine.tree();
    for (path, bytes) in fixture.tree.files().filter(|(path, _)| path.starts_with("store/indexes"))
    {
        assert!(now.files().any(|file| file.1 == bytes), "{} is gone", path.display());
    }
}

#[test]
fn a_log_that_sled_rolls_back_is_noticed() {
    let fixture = Fixture::read();
    let machine = damaged(&fixture, Path::new("store/db/db"), |bytes| {
        // The catalog's last version, which the last ingest wrote.
        let at = bytes.windows(6).rposition(|word| word == b"shards").unwrap();
        bytes[at] ^= 1;
    });
    repair(&machine, &fixture, "a rolled-back log");
    assert_no_index_is_deleted(&machine, &fixture);
    succeeds(&machine, &Item::Games(1).command().unwrap());
    assert_whole(&machine, &fixture, "a rolled-back log");
}

#[test]
fn a_store_that_lost_its_records_is_not_taken_for_an_empty_one() {
    let fixture = Fixture::read();
    let machine = Machine::new(&tabiya(), &fixture.tree);
    fs::remove_dir_all(machine.path("store/db")).unwrap();
    repair(&machine, &fixture, "no db");
    assert_no_index_is_deleted(&machine, &fixture);
    succeeds(&machine, "store check");
}
