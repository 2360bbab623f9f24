//! Builds the hash table that leads from a position to the first game of each of its runs.
//!
//! Most positions are reached by one game alone, and would be most of the index. Where such a game
//! stays in a pawn structure that few others have, it gets one entry under that structure.

use std::hint::select_unpredictable;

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

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Position,
    /// A pawn structure in which a game is alone for several positions. It is kept if it is rare.
    Structure,
    /// One of those positions, which are kept if it is not.
    Within,
}

#[inline]
fn entry(hash: u64, row: usize) -> (u32, u32) {
    ((hash >> 32) as u32, layout::entry(hash, row))
}

impl Table {
    /// The table of sorted `games`, each of which has `shared` moves in common with the one before.
    pub fn new(games: &[&[u8]], shared: &[u8]) -> Table {
        // Structures that share a counter only seem commoner than they are.
        let mut counters = vec![0_u8; 8 * games.len() + 1];
        let counter = |high: u32| layout::bucket(u64::from(high) << 32, 8 * games.len() + 1);

        // Each game is replayed once, and gets the entries of both kinds.
        let most = games.iter().map(|game| 3 * game.len() / 4).sum::<usize>() + 2;
        let (mut entries, mut kinds) = (vec![(0, 0); most], vec![Kind::Position; most]);
        entries[0] = entry(START.hash(), 0);
        let mut end = usize::from(!games.is_empty());
        let (start, mut hashes) = (*START, [(0, 0); GameRows::MAX_PLIES + 1]);
        for (row, game) in games.iter().enumerate() {
            let (mut replay, mut plies) = (start, 0);
            for (m, hashes) in unpack(game).zip(&mut hashes) {
                replay.play(m);
                (*hashes, plies) = ((replay.hash(), replay.pawns()), plies + 1);
            }
            let alone = shared.get(row + 1).map_or(0, |&next| usize::from(next));
            let mut stayed = false;
            for ply in usize::from(shared[row])..plies {
                let (hash, pawns) = hashes[ply];
                let stays = (alone <= ply) & (ply + 1 < plies) & (hashes[ply + 1].1 == pawns);
                // Whether a pawn moves is unpredictable, so the next entry may overwrite this one.
                (entries[end], kinds[end]) = (entry(pawns, row), Kind::Structure);
                end += usize::from(stays & !stayed);
                entries[end] = entry(hash, row);
                kinds[end] = select_unpredictable(stayed | stays, Kind::Within, Kind::Position);
                (end, stayed) = (end + 1, stays);
            }
        }
        kinds.truncate(end);

        for (&(high, _), &kind) in entries.iter().zip(&kinds) {
            let count = &mut counters[counter(high)];
            *count = count.saturating_add(u8::from(kind == Kind::Structure));
        }
        let (mut kept, mut is_rare) = (0, false);
        for (place, kind) in kinds.into_iter().enumerate() {
            let (entry, is_structure) = (entries[place], kind == Kind::Structure);
            is_rare =
                select_unpredictable(is_structure, counters[counter(entry.0)] <= RARE, is_rare);
            entries[kept] = entry;
            kept += usize::from((kind == Kind::Position) | (is_structure == is_rare));
        }
        entries.truncate(kept);
        Table(entries)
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
