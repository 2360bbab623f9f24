//! Shares the memory setting out among the parts of an ingest.

use crate::store::games::Sorting;

pub const LEAST: u64 = 500_000_000;
pub const MOST: u64 = 1_000_000_000_000;
const DEFAULT: u64 = 2_000_000_000;

/// The batches under way and the index of one take up to this much at 30 plies.
const BATCHES: usize = 250_000_000;

/// A parse job's slice, window and result.
const PER_SLICE: usize = 24 << 20;

/// A slot of a hash table that is doubling.
const PER_COPY_COUNT: usize = 64;

/// A batch's rows, and what indexing them takes.
const PER_COUNT_JOB: usize = 150_000_000;

/// The most batches in one pass of a sort. More would save little reading.
const PASS_BATCHES: usize = 16;

#[derive(Clone, Copy)]
pub struct Memory {
    /// The most parse jobs to have under way.
    pub slices: usize,
    /// Games in a batch.
    pub batch: usize,
    /// For the filter of the store's games.
    pub filter_bytes: usize,
    /// The most games with no Lichess id that one source may have, since their copies are numbered.
    pub unnamed_games: usize,
    /// Once the reading is over and has left its memory: the most count jobs, and the room to sort.
    pub count_jobs: usize,
    pub sorting: Sorting,
}

impl Memory {
    pub fn plan(bytes: Option<u64>, plies: usize) -> Memory {
        let bytes = bytes.unwrap_or(DEFAULT).clamp(LEAST, MOST);
        let spare = usize::try_from(bytes).unwrap_or(usize::MAX) - BATCHES;
        let batch = tabiya_shared::games::Index::MAX_GAMES * 30 / plies.max(30);
        // A batch's rows and their order take a fifth of what its count job does.
        let batches = (spare / 2 / (PER_COUNT_JOB / 5)).min(PASS_BATCHES);
        Memory {
            slices: spare / 4 / PER_SLICE,
            batch,
            filter_bytes: spare / 4,
            unnamed_games: spare / 2 / PER_COPY_COUNT,
            count_jobs: 1 + spare / 4 / PER_COUNT_JOB,
            // Passes are found by sampling, and one that is a little over would need another index.
            sorting: Sorting { index_games: batch, pass_games: batch * batches * 15 / 16 },
        }
    }
}
