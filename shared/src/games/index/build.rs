//! Builds an index. The same digests in any order give the same bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Color};

use super::{
    Index,
    layout::{self, Layout, Sizes, put},
    replay::Replay,
};
use crate::games::{Digests, Facts, Tally, digest::unpack, facts::Class};

/// Entries to a bucket. Large buckets keep the table's ends in cache while it is filled, and cost a
/// look-up one wasted replay in a hundred.
const BUCKET_LOAD: usize = 128;

/// The shortest run that may have its sums stored.
pub const SUMMARISED_FROM: usize = 512;

impl Index {
    /// Indexes `digests`.
    ///
    /// # Panics
    /// If there are more than [`MAX_GAMES`](Index::MAX_GAMES).
    pub fn build(digests: &Digests) -> Index {
        assert!(digests.len() <= Index::MAX_GAMES, "too many games for one index");
        let mut order = digests.by_moves();
        order.sort_by_key(|&given| !digests.get(given).counted);
        let digest = |row: usize| digests.get(order[row]);
        let counted = order.partition_point(|&given| digests.get(given).counted);
        let facts: Vec<Facts> = (0..order.len())
            .map(|row| digest(row).facts.with_fold(digest(row).id.fold()))
            .collect();

        // A game opens a run at each ply past those that it shares with the game before.
        let mut shared = vec![0_u8; counted];
        let mut entries = usize::from(counted > 0);
        for (row, shared) in shared.iter_mut().enumerate() {
            let moves = || unpack(digest(row).packed);
            let before = row.checked_sub(1).map_or(&[][..], |before| digest(before).packed);
            *shared = moves().zip(unpack(before)).take_while(|(a, b)| a == b).count() as u8;
            entries += moves().count() - usize::from(*shared);
        }
        let (summaries, cells) = summarise(&shared, &facts);

        let (plies, buckets) = (digests.plies(), entries / BUCKET_LOAD + 1);
        let sizes = Sizes {
            plies,
            rows: order.len(),
            counted,
            buckets,
            entries,
            summaries: summaries.len(),
            cells: cells.len(),
        };
        let layout = Layout::new(sizes);
        let mut bytes = vec![0; layout.cells.end];

        let mut holders: Vec<_> = (0..order.len())
            .map(|row| (digest(row).id, row as u32, digest(row).source.0))
            .collect();
        holders.sort_unstable_by_key(|&(id, row, _)| u128::from(id.0) << 32 | u128::from(row));
        put(&mut bytes[layout.ids.clone()], holders.iter().map(|(id, ..)| id.0.to_le_bytes()));
        put(
            &mut bytes[layout.holders.clone()],
            holders.iter().flat_map(|&(_, row, source)| [row, source]).map(u32::to_le_bytes),
        );
        put(&mut bytes[layout.facts.clone()], facts.iter().map(|facts| facts.0.to_le_bytes()));
        for (row, place) in bytes[layout.moves.clone()].chunks_exact_mut(2 * plies).enumerate() {
            place.copy_from_slice(digest(row).packed);
        }
        put(
            &mut bytes[layout.summaries.clone()],
            summaries.into_iter().flatten().map(u32::to_le_bytes),
        );
        put(&mut bytes[layout.cells.clone()], cells.into_iter().flatten().map(u32::to_le_bytes));
        fill_table(&mut bytes, &layout, &shared);
        layout::seal(&mut bytes, sizes);
        Index::open(bytes).expect("the header was written for these bytes")
    }
}

/// Sums by class for each long run, where they are much fewer than its games.
fn summarise(shared: &[u8], facts: &[Facts]) -> (Vec<[u32; 5]>, Vec<[u32; 7]>) {
    let mut runs: Vec<(usize, usize, u32)> = Vec::new();
    let mut level: Vec<Range<usize>> = std::iter::once(0..shared.len()).collect();
    for ply in 0..Digests::MAX_PLIES as u8 {
        let mut next = Vec::new();
        for run in level {
            let mut start = run.start;
            for child in shared[run].chunk_by(|_, &shared| shared > ply) {
                next.extend((child.len() >= SUMMARISED_FROM).then_some(start..start + child.len()));
                start += child.len();
            }
        }
        runs.extend(next.iter().map(|run| (run.start, run.end, u32::from(ply % 2))));
        level = next;
    }
    runs.sort_unstable();
    runs.dedup();

    let (mut summaries, mut cells) = (Vec::new(), Vec::new());
    let mut sums = FxHashMap::<Class, Tally>::default();
    for (start, end, turn) in runs {
        sums.clear();
        for facts in &facts[start..end] {
            *sums.entry(facts.class()).or_default() += facts.tally(Color::from_white(turn == 0));
        }
        if 3 * sums.len() <= end - start {
            let first = cells.len();
            cells.extend(sums.iter().map(|(class, sum)| {
                [
                    u64::from(class.0),
                    sum.white,
                    sum.draws,
                    sum.black,
                    sum.rated,
                    sum.rating_sum,
                    sum.expected_milli,
                ]
                .map(|field| field as u32)
            }));
            cells[first..].sort_unstable();
            summaries.push([start as u32, end as u32, turn, first as u32, cells.len() as u32]);
        }
    }
    (summaries, cells)
}

/// A counting sort of the runs into their buckets.
fn fill_table(bytes: &mut [u8], layout: &Layout, shared: &[u8]) {
    let (front, back) = bytes.split_at_mut(layout.entries.start);
    let (moves, entries) =
        (&front[layout.moves.clone()], back[..layout.entries.len()].as_chunks_mut().0);
    let mut next = vec![0_u32; layout.buckets + 1];
    let mut runs = Vec::with_capacity(entries.len());
    each_run(moves, layout.plies, shared, |hash, row| {
        let bucket = layout::bucket(hash, layout.buckets);
        next[bucket + 1] += 1;
        runs.push((bucket as u32, layout::entry(hash, row)));
    });
    for bucket in 0..layout.buckets {
        next[bucket + 1] += next[bucket];
    }
    let directory = next.clone();
    for (bucket, entry) in runs {
        let place = &mut next[bucket as usize];
        entries[*place as usize] = entry.to_le_bytes();
        *place += 1;
    }
    put(&mut front[layout.directory.clone()], directory.into_iter().map(u32::to_le_bytes));
}

/// Visits the hash and the first row of every run.
#[inline]
fn each_run(moves: &[u8], plies: usize, shared: &[u8], mut visit: impl FnMut(u64, usize)) {
    let start = Replay::of(&Chess::default());
    if !shared.is_empty() {
        visit(start.hash(), 0);
    }
    for (row, (moves, &shared)) in moves.chunks_exact(2 * plies).zip(shared).enumerate() {
        let mut replay = start;
        for (ply, m) in unpack(moves).enumerate() {
            replay.play(m);
            if ply >= usize::from(shared) {
                visit(replay.hash(), row);
            }
        }
    }
}
