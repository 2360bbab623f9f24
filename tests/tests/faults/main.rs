//! Faults in the store, and stores of earlier formats.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod harness;
mod migration;

use tabiya_tests::{
    binary,
    cluster::PATIENCE,
    faults::{Program, Reference, Tally},
};

fn tabiya() -> Program {
    Program { path: binary("tabiya"), patience: PATIENCE }
}

/// `bench-faults --seed N --schedules 1` plays one of these again.
#[test]
fn a_sample_of_schedules_breaks_no_promise() {
    let reference = Reference::new(tabiya()).unwrap();
    let tally = Tally::play(&reference, 0..8, 2, |story, _| println!("{story}\n"));
    assert!(tally.failures.is_empty(), "{tally}");
    assert_eq!(tally.schedules, 8, "{tally}");
}

/// In these the disk fills while sled is open, and a kill leaves the copy of an old store.
#[test]
fn sled_survives_a_full_disk_and_a_killed_reader_leaves_no_copy() {
    let reference = Reference::new(tabiya()).unwrap();
    for seed in [191, 255, 394] {
        let tally = Tally::play(&reference, seed..seed + 1, 1, |story, _| println!("{story}\n"));
        assert!(tally.failures.is_empty(), "{tally}");
    }
}
