//! How busy one coordinator keeps many simulated slots, and the most jobs that it can hand out.

use std::time::{Duration, Instant};

use tabiya_proto::v1;
use tabiya_tests::Sandbox;

use crate::{
    cluster, searches,
    simulated::{Fleet, any_answer},
};

pub fn run(workers: u32) {
    let (jobs, seconds) = measure((workers, 1), workers as usize * 30, Duration::from_secs(1));
    let busy = 100.0 * jobs / (seconds * f64::from(workers));
    println!(
        "simulated, {workers} slots: {jobs} one-second jobs in {seconds:.2} s, {busy:.1}% busy"
    );
    for shape in [(workers, 1), (workers.div_ceil(16), 16)] {
        let (jobs, seconds) = measure(shape, 100_000, Duration::ZERO);
        let ((workers, slots), rate) = (shape, jobs / seconds);
        println!(
            "simulated, {workers} workers of {slots} slots, instant jobs: {rate:.0} jobs a second"
        );
    }
}

/// The jobs done, and the seconds from the run's submission until its output is fetched.
fn measure(shape: (u32, u32), count: usize, takes: Duration) -> (f64, f64) {
    let sandbox = Sandbox::default();
    let (coordinator, _redis) = cluster(&sandbox);
    let engine = v1::Engine { name: "Simulated".into(), fingerprint: 1 };
    let fleet =
        Fleet::join(&coordinator, shape, engine, Box::new(move |job| (takes, any_answer(job))));
    let request = searches(count, &mut fastrand::Rng::with_seed(1));
    let began = Instant::now();
    coordinator.json("/api/operations/analyse", Some(&request));
    sandbox.ok(&["runs", "fetch", "1"]);
    (fleet.worked().len() as f64, began.elapsed().as_secs_f64())
}
