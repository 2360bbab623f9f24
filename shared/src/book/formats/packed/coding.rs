//! Chooses the widths of a packed book's fields.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{PLAIN_MOVE, WIDEST};
use crate::{book::records::Record, keys::DeviceKey, packed_move::PackedMove};

/// How the keys of a book are coded. It depends on their number alone.
pub(super) struct KeyCoding {
    /// A key's bucket is `key >> shift`.
    pub shift: u32,
    pub gap_bits: u32,
}

impl KeyCoding {
    /// From 16 to 32 keys a bucket.
    pub(super) fn new(keys: usize) -> KeyCoding {
        let log = keys.max(1).ilog2();
        KeyCoding { shift: 32 - log.saturating_sub(4).max(1), gap_bits: (31 - log).min(WIDEST) }
    }

    pub(super) fn buckets(&self) -> usize {
        1 << (32 - self.shift)
    }
}

/// How the moves of a book are coded.
pub(super) struct MoveCoding {
    pub table: Vec<PackedMove>,
    pub index_bits: u32,
    pub spelt_bits: u32,
}

impl MoveCoding {
    /// The smallest of all codings.
    pub(super) fn new(records: &[Record<DeviceKey>]) -> MoveCoding {
        let counts = tally(records.iter().map(|record| record.code));
        let coding = |index_bits: u32, spelt_bits: u32| {
            let (mut table, others): (Vec<_>, Vec<_>) =
                counts.iter().partition(|(code, _)| u32::from(code.0) >> spelt_bits != 0);
            let room = (1usize << index_bits).checked_sub(table.len())?;
            let saving = (spelt_bits - index_bits) as usize;
            table.extend(others.into_iter().take(room).filter(|(_, count)| count * saving > 16));
            let listed: usize = table.iter().map(|&(_, count): &(PackedMove, usize)| count).sum();
            let bits = table.len() * 16 + records.len() * spelt_bits as usize - listed * saving;
            let table = table.into_iter().map(|(code, _)| code).collect();
            Some((bits, MoveCoding { table, index_bits, spelt_bits }))
        };
        let codings = (0..=10).flat_map(|bits| [coding(bits, PLAIN_MOVE), coding(bits, 16)]);
        codings.flatten().min_by_key(|(bits, _)| *bits).expect("16 bits spell any move").1
    }
}

/// The distinct items with their counts, the most common first.
pub(super) fn tally<T: Copy + Ord + std::hash::Hash>(
    items: impl Iterator<Item = T>,
) -> Vec<(T, usize)> {
    let mut counts = FxHashMap::default();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(item, count)| (Reverse(count), item));
    counts
}
