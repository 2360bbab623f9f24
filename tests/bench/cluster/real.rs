//! The same build by real Stockfish, on one remote slot, on two, and on two embedded ones.

use tabiya_tests::cluster::worker;

use crate::{build, cluster, store_with};

pub fn run(games: &str, budget: u32, rounds: u32) {
    let remote = |count: usize| {
        let sandbox = store_with(games);
        let (coordinator, _redis) = cluster(&sandbox);
        let _workers: Vec<_> = (0..count).map(|_| worker(&coordinator.grpc, &[])).collect();
        coordinator.wait_for_workers(count);
        build(&sandbox, budget, &["--coordinator", &coordinator.grpc])
    };
    let embedded = || {
        let sandbox = store_with(games);
        // Remote workers identify their engine before the clock starts, so this one does too.
        let warm_up = "build --strategy engine --budget 1 --nodes 1 --out warm-up";
        sandbox.ok(&warm_up.split(' ').collect::<Vec<_>>());
        build(&sandbox, budget, &["--workers", "2"])
    };
    let mut best = [f64::MAX; 3];
    for _ in 0..rounds {
        let builds = [remote(1), remote(2), embedded()];
        assert!(builds.iter().all(|(_, book)| *book == builds[0].1), "the books differ");
        let seconds = builds.map(|(seconds, _)| seconds);
        eprintln!("{seconds:.2?}");
        best = std::array::from_fn(|index| best[index].min(seconds[index]));
    }
    let [one, two, embedded] = best;
    println!("one worker {one:.2} s, two {two:.2} s: {:.2} times as fast", one / two);
    println!(
        "two embedded {embedded:.2} s: gRPC and Redis cost {:+.1}%",
        100.0 * (two / embedded - 1.0)
    );
}
