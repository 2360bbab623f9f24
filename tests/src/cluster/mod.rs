//! Real daemons for tests and benchmarks, and the means to break them. All of it is on loopback.

mod certificate;
mod coordinator;
mod process;
mod proxy;
mod redis;
mod relay;

use std::time::{Duration, Instant};

pub use certificate::certificate;
pub use coordinator::{Coordinator, worker};
pub use process::{Process, is_alive};
pub use proxy::Proxy;
pub use redis::Redis;
pub use relay::Relay;

/// Long enough for anything on a loaded machine. Only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A runtime for a test's own gRPC clients and servers.
pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

/// A small network in Lc0's format, with random weights. It plays no better than chance.
pub const NETWORK: &[u8] = include_bytes!("../../../shared/src/network/tests/random.pb.gz");
