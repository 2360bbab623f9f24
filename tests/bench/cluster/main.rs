//! Benchmarks of the cluster. All of them use a real coordinator and a real Redis server.

mod matches;
mod real;
mod recording;
mod replay;
mod simulated;
mod slots;

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use clap::Parser;
use serde_json::{Value, json};
use shakmaty::{Chess, Position};
use tabiya_shared::position;
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Redis},
};

#[derive(Parser)]
enum Benchmark {
    /// Real Stockfish: two one-slot workers against one, and against two embedded ones
    Real {
        /// Games to build the book from
        games: PathBuf,
        /// Entries in the book
        #[arg(long, default_value = "200")]
        budget: u32,
        /// Builds of each kind, of which the fastest counts
        #[arg(long, default_value = "1")]
        rounds: u32,
    },
    /// Simulated slots with one-second jobs, and then with instant ones for the ceiling
    Slots {
        /// One-slot workers, each with a connection of its own
        #[arg(long, default_value = "1000")]
        workers: u32,
    },
    /// A match on simulated slots
    Match {
        #[arg(long, default_value = "256")]
        slots: u32,
        /// Games with the book, and as many with none
        #[arg(long, default_value = "50000")]
        rounds: u32,
    },
    /// Records a real build's searches, and replays them on simulated slots
    Replay(replay::Replay),
}

fn main() {
    match Benchmark::parse() {
        Benchmark::Real { games, budget, rounds } => real::run(&absolute(&games), budget, rounds),
        Benchmark::Slots { workers } => slots::run(workers),
        Benchmark::Match { slots, rounds } => matches::run(slots, rounds),
        Benchmark::Replay(replay) => replay.run(),
    }
}

fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap().display().to_string()
}

/// A coordinator with Redis and no workers of its own.
fn cluster(sandbox: &Sandbox) -> (Coordinator, Redis) {
    let redis = Redis::start(&sandbox.path("redis"), &[]);
    let url = format!("redis://{}", redis.address);
    (Coordinator::start(sandbox, &["--workers", "0", "--redis", &url]), redis)
}

/// A store that has the games and no analyses.
fn store_with(games: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.ok(&["ingest", games]);
    sandbox
}

/// Builds a book, for the seconds that it took and its bytes.
fn build(sandbox: &Sandbox, budget: u32, args: &[&str]) -> (f64, Vec<u8>) {
    let began = Instant::now();
    let fixed = ["build", "--strategy", "hybrid", "--out", "book", "--budget", &budget.to_string()];
    sandbox.ok(&[&fixed, args].concat());
    (began.elapsed().as_secs_f64(), sandbox.read("book/book.bin"))
}

/// Searches of `count` positions, nearly all different, from random openings.
fn searches(count: usize, rng: &mut fastrand::Rng) -> Value {
    let mut search = || {
        let mut position = Chess::default();
        for _ in 0..12 {
            if let Some(m) = rng.choice(position.legal_moves()) {
                position.play_unchecked(m);
            }
        }
        json!({"position": position::fen(&position), "effort": {"nodes": 1}, "lines": 1, "only": []})
    };
    json!({"searches": (0..count).map(|_| search()).collect::<Vec<_>>()})
}
