//! Sorts the games of many indexes by their moves, so that a position lies in few of them. This is
//! the compaction of an LSM tree, and a series is one of its sorted runs.
//!
//! An ingest indexes games as they come, which puts every common position in every index. Sorted,
//! each index holds one stretch of the openings. A look-up then passes over most indexes unread,
//! and adds up each move order once. Counts never depend on whether games are sorted.

use std::{collections::BTreeMap, sync::Arc};

use rayon::prelude::*;
use tabiya_shared::{
    games::{GameRows, GuideBuilder},
    message,
};

use super::{
    Writer,
    index_file::{IndexFile, IndexRecord},
};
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
}

impl Writer<'_> {
    /// Sorts the games that have come since the last sort, if they are many. Each series is
    /// committed when it is whole, and then gets its guides.
    pub fn sort(&mut self, sorting: Sorting, progress: &Progress) -> Result<()> {
        while let chosen @ [_, ..] = &to_sort(&self.draft.indexes, sorting.index_games)[..] {
            let sorted = self.sorted(chosen, sorting, progress)?;
            let stays = |index: &&Arc<IndexFile>| !chosen.iter().any(|one| Arc::ptr_eq(one, index));
            // The last indexes stay the last, for the next small batch to merge with.
            let others = self.draft.indexes.iter().filter(stays).cloned();
            self.draft.indexes = sorted.into_iter().chain(others).collect();
            self.commit()?;
        }
        self.guide(progress)
    }

    fn sorted(
        &self,
        indexes: &[Arc<IndexFile>],
        sorting: Sorting,
        progress: &Progress,
    ) -> Result<Vec<Arc<IndexFile>>> {
        let stage = message!("stage-sorting-games");
        progress.stage(stage, "games", Some(rows(indexes) as u64));

        let (series, mut sorted) = (fastrand::u64(..1 << 48), Vec::new());
        for bounds in bounds(indexes, sorting.pass_games)?.windows(2) {
            let mut pass = GameRows::new(self.draft.max_ply() as usize);
            pass.reserve(sorting.pass_games.min(rows(indexes)) * 9 / 8);
            for index in indexes {
                progress.check()?;
                let moves = &bounds[0][..]..&bounds[1][..];
                index.scan(|index| index.games_between(moves).for_each(|row| pass.add(row)))?;
            }
            let (order, files) = (pass.by_moves(), pass.len().div_ceil(sorting.index_games).max(1));
            let parts = order.par_chunks(order.len().div_ceil(files).max(1));
            let rows =
                |part: &[usize]| GameRows::of(pass.plies(), part.iter().map(|&at| pass.get(at)));
            sorted.extend(self.create_all(parts.map(rows), Some(series))?);
            progress.advance(pass.len() as u64);
        }
        Ok(sorted)
    }

    /// Makes guides for the sorted indexes that have none, so that a look-up opens only a few of
    /// them. Each is committed when it is whole.
    pub(in crate::store) fn guide(&mut self, progress: &Progress) -> Result<()> {
        let indexes = &self.draft.indexes;
        let unguided = indexes.unguided.iter().map(|&place| indexes[place].clone());
        let sorted: Vec<_> = unguided.filter(|index| index.record.series.is_some()).collect();
        if sorted.is_empty() {
            return Ok(());
        }
        let stage = message!("stage-guides");
        progress.stage(stage, "files", Some(sorted.len() as u64));
        for series in sorted.chunk_by(|a, b| a.record.series == b.record.series) {
            let guides = series.len().div_ceil(GuideBuilder::MAX_MEMBERS);
            for members in series.chunks(series.len().div_ceil(guides)) {
                let guide = self.guide_to(members, progress)?;
                self.draft.indexes = self.draft.indexes.iter().cloned().chain([guide]).collect();
                self.commit()?;
            }
        }
        Ok(())
    }

    fn guide_to(&self, members: &[Arc<IndexFile>], progress: &Progress) -> Result<Arc<IndexFile>> {
        let games = members.iter().map(|member| member.counted()).max().unwrap_or(0);
        let mut builder = GuideBuilder::new(members.len(), games, self.draft.max_ply() as usize);
        for (number, member) in members.iter().enumerate() {
            progress.check()?;
            member.scan(|index| builder.add(number, index))?;
            progress.advance(1);
        }
        let guide =
            builder.finish(|show| members.iter().try_for_each(|member| member.scan(&mut *show)))?;
        let members = members.iter().map(|member| member.record.file.clone()).collect();
        self.save(&guide, IndexRecord { members, ..IndexRecord::default() })
    }
}

fn rows(indexes: &[Arc<IndexFile>]) -> usize {
    indexes.iter().map(|index| index.rows()).sum()
}

/// The indexes that make the next series, or none. A series of like size joins the unsorted
/// indexes, so series are few and a game is rewritten only a few times.
fn to_sort(indexes: &[Arc<IndexFile>], index_games: usize) -> Vec<Arc<IndexFile>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for index in indexes.iter().filter(|index| !index.is_guide()) {
        groups.entry(index.record.series).or_default().push(index.clone());
    }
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
fn bounds(indexes: &[Arc<IndexFile>], pass_games: usize) -> Result<Vec<Vec<u8>>> {
    let (step, mut samples) = (pass_games.div_ceil(SAMPLES_A_PASS), Vec::new());
    for index in indexes {
        index.scan(|index| samples.extend(index.sample_moves(step).map(<[u8]>::to_vec)))?;
    }
    samples.sort_unstable();
    let between = samples.into_iter().step_by(pass_games / step).skip(1);
    let last = vec![u8::MAX; 2 * GameRows::MAX_PLIES + 1];
    Ok([Vec::new()].into_iter().chain(between).chain([last]).collect())
}

#[cfg(test)]
mod tests;
