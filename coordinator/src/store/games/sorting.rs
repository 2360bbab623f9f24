//! Sorts the games of many indexes by their moves, so that a position lies in few of them.
//!
//! An ingest indexes games as they come, which puts every common position in every index. Sorted,
//! each index holds one stretch of the openings. A look-up then passes over most indexes unread,
//! and adds up each move order once. Counts never depend on whether games are sorted.

use std::{
    collections::BTreeMap,
    panic,
    sync::Arc,
    thread::{self, ScopedJoinHandle},
};

use tabiya_shared::games::Digests;

use super::{Writer, shard::Shard};
use crate::{error::Result, progress::Progress};

/// Sorting begins once the unsorted games would fill so many indexes.
const FEWEST_INDEXES: usize = 8;
/// The most indexes in one series. Each pass goes through all of them, and the disk holds their
/// games twice until the end.
const MOST_INDEXES: usize = 512;
/// How many games of each pass are sampled to find where it ends.
const SAMPLES_A_PASS: usize = 1000;

/// The room that a sort has.
#[derive(Clone, Copy)]
pub struct Sorting {
    /// The most games in an index.
    pub index_games: usize,
    /// About how many games one pass holds in memory.
    pub pass_games: usize,
    /// How many indexes are built at once.
    pub jobs: usize,
}

impl Writer<'_> {
    /// Sorts the games that have come since the last sort, if they are many. Each series is
    /// committed when it is whole, and then gets its guides.
    pub fn sort(&mut self, sorting: Sorting, progress: &Progress) -> Result<()> {
        while let chosen @ [_, ..] = &to_sort(&self.draft.shards, sorting.index_games)[..] {
            let sorted = self.sorted(chosen, sorting, progress)?;
            let stays = |shard: &&Arc<Shard>| !chosen.iter().any(|one| Arc::ptr_eq(one, shard));
            // The last indexes stay the last, for the next small batch to merge with.
            let others = self.draft.shards.iter().filter(stays).cloned();
            self.draft.shards = sorted.into_iter().chain(others).collect();
            self.commit()?;
        }
        self.guide(progress)
    }

    fn sorted(
        &self,
        shards: &[Arc<Shard>],
        sorting: Sorting,
        progress: &Progress,
    ) -> Result<Vec<Arc<Shard>>> {
        progress.stage("Sorting the games by opening", "games", Some(rows(shards) as u64));
        let (series, mut sorted) = (fastrand::u64(..1 << 48), Vec::new());
        for bounds in bounds(shards, sorting.pass_games)?.windows(2) {
            let mut pass = Digests::new(self.draft.max_ply() as usize);
            pass.reserve(sorting.pass_games.min(rows(shards)) * 9 / 8);
            for shard in shards {
                progress.check()?;
                let moves = &bounds[0][..]..&bounds[1][..];
                shard.scan(|index| index.digests_between(moves).for_each(|row| pass.add(row)))?;
            }
            let order = pass.by_moves();
            let indexes = order.len().div_ceil(sorting.index_games).max(1);
            let parts: Vec<_> = order.chunks(order.len().div_ceil(indexes).max(1)).collect();
            let create = |part: &[usize]| {
                let mut rows = Digests::new(pass.plies());
                rows.reserve(part.len());
                part.iter().for_each(|&row| rows.add(pass.get(row)));
                self.create_in(Some(series), rows).inspect(|_| progress.advance(part.len() as u64))
            };
            for parts in parts.chunks(sorting.jobs) {
                sorted.extend(thread::scope(|scope| {
                    let threads: Vec<_> =
                        parts.iter().map(|part| scope.spawn(|| create(part))).collect();
                    threads.into_iter().map(join).collect::<Result<Vec<_>>>()
                })?);
            }
        }
        Ok(sorted)
    }
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

fn rows(shards: &[Arc<Shard>]) -> usize {
    shards.iter().map(|shard| shard.rows()).sum()
}

/// The indexes that make the next series, or none. A series of like size joins the unsorted
/// indexes, so series are few and a game is rewritten only a few times.
fn to_sort(shards: &[Arc<Shard>], index_games: usize) -> Vec<Arc<Shard>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    shards
        .iter()
        .filter(|shard| !shard.is_guide())
        .for_each(|shard| groups.entry(shard.record.series).or_default().push(shard.clone()));
    let mut chosen = groups.remove(&None).unwrap_or_default();
    if rows(&chosen) < FEWEST_INDEXES * index_games {
        return Vec::new();
    }
    chosen.truncate(MOST_INDEXES);
    let mut all_series: Vec<_> = groups.into_values().collect();
    all_series.sort_by_key(|series| rows(series));
    for series in all_series {
        if rows(&series) <= 2 * rows(&chosen) && chosen.len() + series.len() <= MOST_INDEXES {
            chosen.extend(series);
        }
    }
    chosen
}

/// Packed moves that part the games into passes. The first sorts before all games, and the last
/// after them.
fn bounds(shards: &[Arc<Shard>], pass_games: usize) -> Result<Vec<Vec<u8>>> {
    let (step, mut samples) = (pass_games.div_ceil(SAMPLES_A_PASS), Vec::new());
    for shard in shards {
        shard.scan(|index| samples.extend(index.sample_moves(step).map(<[u8]>::to_vec)))?;
    }
    samples.sort_unstable();
    let between = samples.into_iter().step_by(pass_games / step).skip(1);
    let last = vec![u8::MAX; 2 * Digests::MAX_PLIES + 1];
    Ok([Vec::new()].into_iter().chain(between).chain([last]).collect())
}

#[cfg(test)]
mod tests;
