//! The faults do to a shell script just what they claim to do to Tabiya.

use std::{collections::BTreeSet, fs};

use fastrand::Rng;
use tabiya_tests::{
    cluster::PATIENCE,
    faults::{Interruption, Machine, Program, Tree},
};

/// A machine with the file `a`, on which `run("script")` runs `script`.
fn machine(script: &str) -> Machine {
    let file = |name: &str, text: &str| (name.into(), Some(text.into()));
    let tree = Tree([file("script", script), file("a", "old\n")].into());
    Machine::new(&Program { path: "/bin/sh".into(), patience: PATIENCE }, &tree)
}

fn read(machine: &Machine, name: &str) -> Option<String> {
    fs::read_to_string(machine.path(name)).ok()
}

#[test]
fn a_power_cut_keeps_just_what_was_synced() {
    for (script, name, left) in [
        ("echo new > a", "a", Some("old\n")),
        ("echo new > a; sync a", "a", Some("new\n")),
        ("echo new > b; sync b; mv b a", "a", Some("old\n")),
        ("echo new > b; mv b a; sync .", "a", Some("")),
        ("echo new > b; sync b; mv b a; sync .", "a", Some("new\n")),
        ("rm a", "a", Some("old\n")),
        ("rm a; sync .", "a", None),
        ("mkdir d; echo new > d/b; sync d/b d", "d/b", None),
        ("mkdir d; echo new > d/b; sync d/b d .", "d/b", Some("new\n")),
    ] {
        let machine = machine(script);
        assert!(machine.run("script").unwrap().is_done(), "{script}");
        machine.cut_power(None);
        assert_eq!(read(&machine, name).as_deref(), left, "{script}");
    }
}

#[test]
fn a_partial_power_cut_never_splits_a_rename() {
    let outcome = |seed| {
        let machine = machine("echo new > b; sync b .; mv b a");
        machine.run("script").unwrap();
        machine.cut_power(Some(&mut Rng::with_seed(seed)));
        (read(&machine, "a").unwrap(), read(&machine, "b"))
    };
    let both = [("new\n".into(), None), ("old\n".into(), Some("new\n".into()))];
    assert_eq!((0..12).map(outcome).collect::<BTreeSet<_>>(), both.into());
}

#[test]
fn each_interruption_strikes_the_call_that_it_was_aimed_at() {
    for (interruption, spared, b, c) in [
        (Interruption::Kill, 1, Some(""), None),
        (Interruption::FailedWrite, 0, None, Some("two\n")),
        (Interruption::FailedWrite, 1, Some("on"), Some("two\n")),
        (Interruption::FullDisk, 2, Some("one\n"), None),
    ] {
        let machine = machine("echo one > b; echo two > c");
        machine.arm(interruption, spared);
        machine.run("script").unwrap();
        assert!(machine.disarm().is_some());
        let left = (read(&machine, "b"), read(&machine, "c"));
        assert_eq!((left.0.as_deref(), left.1.as_deref()), (b, c), "{interruption:?} {spared}");
    }
}
