//! What a study asks of whoever runs it.

use std::{
    panic,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use shakmaty::{Chess, Move};

use super::solver::{Local, Workers};

/// Workers, threads, a watcher, and perhaps an engine. Only [`Runner::bars`] affects results.
pub trait Runner: Workers<Error: Send> + Sync {
    /// How many threads may count and cross-validate.
    fn threads(&self) -> usize {
        1
    }

    /// A stage of `total` units begins.
    fn stage(&self, _name: &str, _unit: &str, _total: Option<u64>) {}

    /// So many more units are done. An error stops the study.
    fn advance(&self, _units: u64) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Whether some moves must not be advised, so that [`Runner::bars`] is worth asking.
    fn vets(&self) -> bool {
        false
    }

    /// For each move, whether it must not be advised.
    fn bars(&self, moves: &[(Chess, Move)]) -> Result<Vec<bool>, Self::Error> {
        Ok(vec![false; moves.len()])
    }
}

impl Runner for Local {}

/// Maps `items` on up to `threads` threads, keeping their order.
pub(super) fn in_parallel<T: Sync, U: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let share = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(share)).collect();
        let mut done = share();
        for other in others {
            done.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
