//! Builds the hash table that leads from a position to the first game of each of its runs.
//!
//! Most positions are reached by one game alone, and would be most of the index. Where such a game
//! stays in a pawn structure that few others have, it gets one entry under that structure.

use super::{
    layout::{self, Layout, put},
    replay::START,
};
use crate::games::{GameRows, row::unpack};

/// Entries to a bucket. Large buckets keep the table's ends in cache while it is filled, and cost a
/// look-up one wasted replay in a hundred.
const BUCKET_LOAD: usize = 128;
/// The most games under one pawn structure, and so the most that a look-up replays in vain.
const RARE: u8 = 6;

/// For each entry, the high half of its hash and its word.
pub struct Table(pub Vec<(u32, u32)>);

impl Table {
    /// The table of sorted `games`, each of which has `shared` moves in common with the one before.
    pub fn new(games: &[&[u8]], shared: &[u8]) -> Table {
        let mut table = Table(Vec::with_capacity(games.iter().map(|game| game.len() / 4).sum()));
        // Structures that share a counter only seem commoner than they are.
        let mut counters = vec![0_u8; 8 * games.len() + 1];
        let counter = |pawns: u64| layout::bucket(pawns, 8 * games.len() + 1);
        each_stretch(games, shared, |_, stretch| {
            if let [(_, pawns), _, ..] = *stretch {
                counters[counter(pawns)] = counters[counter(pawns)].saturating_add(1);
            }
        });
        games.first().into_iter().for_each(|_| table.add(START.hash(), 0));
        each_stretch(games, shared, |row, stretch| match *stretch {
            [(_, pawns), _, ..] if counters[counter(pawns)] <= RARE => table.add(pawns, row),
            _ => stretch.iter().for_each(|&(hash, _)| table.add(hash, row)),
        });
        table
    }

    #[inline]
    fn add(&mut self, hash: u64, row: usize) {
        self.0.push(((hash >> 32) as u32, layout::entry(hash, row)));
    }

    pub fn buckets(&self) -> usize {
        self.0.len() / BUCKET_LOAD + 1
    }

    /// Fills the directory and the entries, by a counting sort that keeps the rows in order.
    pub fn write(self, bytes: &mut [u8], layout: &Layout) {
        let bucket = |high: u32| layout::bucket(u64::from(high) << 32, layout.sizes.buckets);
        let mut next = vec![0_u32; layout.sizes.buckets + 1];
        self.0.iter().for_each(|&(high, _)| next[bucket(high) + 1] += 1);
        (0..layout.sizes.buckets).for_each(|bucket| next[bucket + 1] += next[bucket]);
        put(&mut bytes[layout.directory.clone()], next.iter().map(|place| place.to_le_bytes()));
        let entries = bytes[layout.entries.clone()].as_chunks_mut().0;
        for (high, entry) in self.0 {
            let place = &mut next[bucket(high)];
            entries[*place as usize] = entry.to_le_bytes();
            *place += 1;
        }
    }
}

/// Visits the positions at which each game opens a run, as hashes of the position and of its pawns.
/// Those that it has to itself come together while the pawns stay; the others come one by one.
#[inline]
fn each_stretch(games: &[&[u8]], shared: &[u8], mut visit: impl FnMut(usize, &[(u64, u64)])) {
    let (start, mut hashes) = (*START, [(0, 0); GameRows::MAX_PLIES]);
    for (row, game) in games.iter().enumerate() {
        let (mut replay, mut plies) = (start, 0);
        for (m, hashes) in unpack(game).zip(&mut hashes) {
            replay.play(m);
            (*hashes, plies) = ((replay.hash(), replay.pawns()), plies + 1);
        }
        let first = usize::from(shared[row]);
        let alone = shared.get(row + 1).map_or(0, |&next| usize::from(next)).max(first);
        hashes[first..alone].chunks(1).for_each(|position| visit(row, position));
        hashes[alone..plies].chunk_by(|a, b| a.1 == b.1).for_each(|stretch| visit(row, stretch));
    }
}
