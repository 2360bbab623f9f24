//! The almanac's jobs.

use std::sync::atomic::{AtomicBool, Ordering};

use tabiya_proto::v1::job_result::Kind;
use tabiya_tests::cluster::{Coordinator, Relay, worker};

use crate::sandbox_with_games;

#[test]
fn remote_workers_look_up_and_cross_validate_and_the_almanac_is_the_same() {
    static KINDS: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
    let sandbox = sandbox_with_games();
    let flags = "almanac --games games.pgn --side black --budget 5 --min-games 1 --toward parent";
    let flags: Vec<_> = flags.split(' ').collect();
    let local = sandbox.json(&[&flags[..], &["--workers", "1"]].concat());

    let coordinator = Coordinator::start(&sandbox, &["--workers", "0"]);
    let relay = Relay::start(coordinator.grpc.trim_start_matches("http://"));
    let _never_caught = relay.catch(|kind| {
        KINDS[0].fetch_or(matches!(kind, Kind::LookUp(_)), Ordering::Relaxed);
        KINDS[1].fetch_or(matches!(kind, Kind::Fold(_)), Ordering::Relaxed);
        false
    });
    let _worker = worker(&relay.url, &["--slots", "2"]);
    coordinator.wait_for_workers(1);
    let remote = sandbox.json(&[&flags[..], &["--coordinator", &coordinator.grpc]].concat());
    assert!(remote == local && local["held_out"].is_object());
    assert_eq!(KINDS.each_ref().map(|seen| seen.load(Ordering::Relaxed)), [true; 2]);
    assert_eq!(coordinator.status()["totals"]["failed"], 0);
}
