//! Has remote workers do the look-ups by which a large almanac's graph grows.
//!
//! Each worker is sent the indexes once. So that pays only while they are small beside the work;
//! a larger store is read by the coordinator's threads, which costs less than sending it.

use std::sync::OnceLock;

use shakmaty::Chess;
use tabiya_proto::{look_up::LookUp, v1::Attachment};
use tabiya_shared::games::{Counts, GameCounts};

use crate::{jobs::Jobs, store::games::Counter};

/// About a million games, and half of what a worker keeps.
const MAX_INDEX_BYTES: usize = 128 << 20;
/// So many positions still travel within the order for their job, which spares a round trip.
const POSITIONS_A_JOB: usize = 1_500;

pub(super) struct LookUps<'a> {
    counter: Counter<'a>,
    jobs: &'a Jobs,
    indexes: OnceLock<Option<Vec<Attachment>>>,
}

impl<'a> LookUps<'a> {
    pub fn new(counter: Counter<'a>, jobs: &'a Jobs) -> LookUps<'a> {
        LookUps { counter, jobs, indexes: OnceLock::new() }
    }
}

impl GameCounts for LookUps<'_> {
    fn counts(&self, position: &Chess) -> Counts {
        self.counter.counts(position)
    }

    fn counts_of_all(&self, positions: &[&Chess]) -> Option<Vec<Counts>> {
        if positions.len() < POSITIONS_A_JOB || !self.jobs.has_remote_workers() {
            return None;
        }
        let attach = || {
            let indexes = self.counter.indexes(MAX_INDEX_BYTES)?.into_iter();
            Some(indexes.map(|bytes| Attachment::new(bytes.to_vec())).collect())
        };
        let indexes = self.indexes.get_or_init(attach).as_ref()?;
        let task = |positions: &[&Chess]| LookUp {
            indexes: indexes.clone(),
            filter: self.counter.filter.clone(),
            positions: positions.iter().copied().cloned().collect(),
        };
        // What the workers fail at is left to the threads.
        let parts = self.jobs.run_all(positions.chunks(POSITIONS_A_JOB).map(task)).ok()?;
        Some(parts.into_iter().flatten().collect())
    }
}
