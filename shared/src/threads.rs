//! Threads for work on a large graph.

use rayon::{ThreadPool, ThreadPoolBuilder};

/// So many threads. Rayon's global pool would take every core, whatever the user allows.
pub fn pool(threads: usize) -> ThreadPool {
    let pool = ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
    pool.expect("the system can start threads")
}
