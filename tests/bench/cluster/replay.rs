//! A real build, run again with each search answered from a recording after its recorded time.
//! The coordinator does all its real work, so the job graph and its serial parts are the true ones.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use tabiya_proto::v1::{self, outcome};
use tabiya_tests::cluster::{Relay, worker};

use crate::{build, cluster, simulated::Fleet, store_with};

const SLOTS_A_WORKER: u32 = 8;

type Recording = HashMap<String, (Duration, v1::JobResult)>;

pub fn run(games: &str, budget: u32, stretches: &[u32]) {
    let (recording, engine, book) = record(games, budget);
    for &stretch in stretches {
        for slots in [64, 256] {
            let sandbox = store_with(games);
            let (coordinator, _redis) = cluster(&sandbox);
            let recording = recording.clone();
            let answer = Box::new(move |job: &v1::Assignment| {
                let (took, result) = &recording[&job.id];
                (*took * stretch, result.clone())
            });
            let shape = (slots / SLOTS_A_WORKER, SLOTS_A_WORKER);
            let fleet = Fleet::join(&coordinator, shape, engine.clone(), answer);
            let (seconds, replayed) =
                build(&sandbox, budget, &["--coordinator", &coordinator.grpc]);
            assert!(replayed == book, "the books differ");

            let Batches { count, work, searching, longest } = batches(&fleet.worked());
            let serial = seconds - searching;
            println!(
                "simulated, {slots} slots, searches stretched {stretch} times: {seconds:.1} s, {:.1} \
                 times as fast as one slot; {serial:.1} s with no search running, and {longest:.1} s \
                 for the longest search of each of {count} batches",
                (work + serial) / seconds,
            );
        }
    }
}

fn record(games: &str, budget: u32) -> (Arc<Recording>, v1::Engine, Vec<u8>) {
    let sandbox = store_with(games);
    let (coordinator, _redis) = cluster(&sandbox);
    let relay = Relay::start(coordinator.grpc.trim_start_matches("http://"));
    let cores = std::thread::available_parallelism().unwrap().to_string();
    let _worker = worker(&relay.url, &["--slots", &cores]);
    let (seconds, book) = build(&sandbox, budget, &["--coordinator", &coordinator.grpc]);

    let entry = |outcome: v1::Outcome| match outcome.kind? {
        outcome::Kind::Result(result) => {
            Some((outcome.id, (Duration::from_micros(outcome.micros), result)))
        }
        outcome::Kind::Failure(_) => None,
    };
    let recording: Recording = relay.searches().into_iter().filter_map(entry).collect();
    let work: f64 = recording.values().map(|(took, _)| took.as_secs_f64()).sum();
    println!("real, {cores} slots: {seconds:.1} s; {} searches took {work:.1} s", recording.len());

    let status = coordinator.status();
    let (name, fingerprint) =
        status["engine"].as_str().unwrap().split_once(" (fingerprint ").unwrap();
    let fingerprint = u64::from_str_radix(fingerprint.trim_end_matches(')'), 16).unwrap();
    (Arc::new(recording), v1::Engine { name: name.into(), fingerprint }, book)
}

/// Stretches of time in which some search runs, in seconds.
#[derive(Default)]
struct Batches {
    count: usize,
    work: f64,
    searching: f64,
    /// The sum of each one's longest search: what no number of slots would shorten.
    longest: f64,
}

fn batches(worked: &[(Instant, Duration)]) -> Batches {
    let mut totals = Batches::default();
    let (mut end, mut longest) = (None::<Instant>, Duration::ZERO);
    for &(began, takes) in worked {
        // Timers are good to a millisecond.
        if end.is_none_or(|end| began > end + Duration::from_millis(2)) {
            (totals.count, longest) = (totals.count + 1, Duration::ZERO);
        }
        let from = end.unwrap_or(began).max(began);
        totals.work += takes.as_secs_f64();
        totals.searching += (began + takes).saturating_duration_since(from).as_secs_f64();
        totals.longest += takes.saturating_sub(longest).as_secs_f64();
        (end, longest) = (Some(from.max(began + takes)), longest.max(takes));
    }
    totals
}
