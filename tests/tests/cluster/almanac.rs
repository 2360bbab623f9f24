//! The almanac's jobs.

use std::sync::atomic::{AtomicUsize, Ordering};

use tabiya_proto::v1::job_result::Kind;
use tabiya_tests::cluster::{Coordinator, Relay, worker};

use crate::sandbox_with_games;

#[test]
fn remote_workers_cross_validate_and_the_almanac_is_the_same() {
    static FOLDS: AtomicUsize = AtomicUsize::new(0);
    let sandbox = sandbox_with_games();
    let flags = "almanac --games games.pgn --side black --budget 5 --min-games 1 --toward parent";
    let flags: Vec<_> = flags.split(' ').collect();
    let local = sandbox.json(&[&flags[..], &["--workers", "1"]].concat());

    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let relay = Relay::start(coordinator.grpc.trim_start_matches("http://"));
    let _never_caught = relay.catch(|kind| {
        FOLDS.fetch_add(matches!(kind, Kind::Fold(_)).into(), Ordering::Relaxed);
        false
    });
    let _worker = worker(&relay.url, &["--slots", "2"]);
    coordinator.wait_for_workers(1);
    let remote = sandbox.json(&[&flags[..], &["--coordinator", &coordinator.grpc]].concat());
    assert!(remote == local && local["held_out"].is_object());
    assert!(FOLDS.load(Ordering::Relaxed) >= 15 + 5, "to choose the smoothing, and to judge");
    assert_eq!(coordinator.status()["totals"]["failed"], 0);
}
