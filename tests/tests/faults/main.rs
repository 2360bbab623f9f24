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
