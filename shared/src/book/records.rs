//! A book as the sorted rows that key-only formats hold.

use std::{cmp::Reverse, hash::Hash};

use rustc_hash::FxHashMap;

use super::{Book, BookError, Entry, StoredKey, Written};
use crate::{
    keys::{DeviceKey, Keys, PolyglotKey},
    packed_move::PackedMove,
    position::PositionId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Record<K> {
    pub key: K,
    pub code: PackedMove,
    pub weight: u16,
}

impl Record<DeviceKey> {
    pub(super) fn bytes(&self) -> [u8; 8] {
        let Record { key, code, weight } = *self;
        (u64::from(key.0) | u64::from(code.0) << 32 | u64::from(weight) << 48).to_le_bytes()
    }
}

/// Records by key, with a key's heaviest move first.
pub(super) struct Records<K> {
    pub rows: Vec<Record<K>>,
    /// For each row, the index of its entry.
    pub sources: Vec<usize>,
    /// Entries whose key cannot be known.
    pub unplaced: usize,
    /// Entries left out because another position has their key.
    pub collided: usize,
}

impl<K> Records<K> {
    /// The file that `encode` makes of these rows.
    pub(super) fn write<B: Into<Vec<u8>>>(
        &self,
        encode: impl Fn(&Self) -> Result<B, BookError>,
    ) -> Result<Written, BookError> {
        let Records { unplaced, collided, .. } = *self;
        Ok(Written { bytes: encode(self)?.into(), entries: self.rows.len(), unplaced, collided })
    }
}

/// An entry on its way to a record.
struct Draft<K> {
    key: K,
    code: PackedMove,
    weight: u64,
    source: usize,
    /// The entry's own spelling of the move.
    spelling: PackedMove,
    position: Option<PositionId>,
    /// Whether the key was computed, not taken from a file.
    is_fresh: bool,
}

impl Book {
    pub(super) fn device_records(&self, keys: &Keys) -> Records<DeviceKey> {
        let is_polyglot = keys.is_polyglot();
        self.records(|entry, position| {
            let m = position.and_then(|position| entry.code.to_move(position));
            let code = m.map_or(entry.code, |m| keys.code(m));
            match (entry.key, position) {
                (Some(StoredKey::Device(key)), _) => Some((key, entry.code, false)),
                (_, Some(position)) => Some((keys.key(position), code, true)),
                (Some(StoredKey::Polyglot(key)), None) if is_polyglot => {
                    Some((DeviceKey(key.0 as u32), code, false))
                }
                (_, None) => None,
            }
        })
    }

    pub(super) fn polyglot_records(&self) -> Records<PolyglotKey> {
        self.records(|entry, position| {
            let m = position.and_then(|position| entry.code.to_move(position));
            let key = match entry.key {
                Some(StoredKey::Polyglot(key)) => key,
                _ => PolyglotKey::of(position?),
            };
            Some((key, m.map_or(entry.code, PackedMove::from), false))
        })
    }

    fn records<K: Copy + Ord + Hash>(
        &self,
        spell: impl Fn(&Entry, Option<&shakmaty::Chess>) -> Option<(K, PackedMove, bool)>,
    ) -> Records<K> {
        let draft = |(source, entry): (usize, &Entry)| {
            let position = entry.position();
            let (key, code, is_fresh) = spell(entry, position.as_ref())?;
            let (weight, position) = (entry.weight.into(), position.as_ref().map(PositionId::of));
            Some(Draft { key, code, weight, source, spelling: entry.code, position, is_fresh })
        };
        let mut drafts: Vec<Draft<K>> = self.entries.iter().enumerate().filter_map(draft).collect();
        let unplaced = self.entries.len() - drafts.len();

        // A key belongs to the position that a file gave it to, or else to the earliest in a game.
        let depth =
            |d: &Draft<K>| self.entries[d.source].line.as_ref().map(|line| line.moves.len());
        drafts.sort_by_key(|draft| (draft.is_fresh, depth(draft)));
        let mut owners = FxHashMap::default();
        drafts.retain(|draft| {
            *owners.entry(draft.key).or_insert(draft.position) == draft.position || !draft.is_fresh
        });
        let collided = self.entries.len() - unplaced - drafts.len();

        drafts.sort_by_key(|draft| (draft.key, draft.code, draft.source));
        drafts.dedup_by(|later, first| {
            let is_same = (later.key, later.code) == (first.key, first.code);
            // One move by two routes is one entry; e1g1 and e1h1 are two counts of one move.
            if is_same && later.spelling == first.spelling {
                first.weight = first.weight.max(later.weight);
            } else if is_same {
                first.weight += later.weight;
            }
            is_same
        });
        drafts.sort_by_key(|draft| (draft.key, Reverse(draft.weight), draft.source));

        let mut rows = Vec::with_capacity(drafts.len());
        for moves in drafts.chunk_by(|a, b| a.key == b.key) {
            for &Draft { key, code, weight, .. } in moves {
                rows.push(Record { key, code, weight: scale(weight, moves[0].weight) });
            }
        }
        let sources = drafts.iter().map(|draft| draft.source).collect();
        Records { rows, sources, unplaced, collided }
    }
}

/// `weight` in 16 bits, in proportion to the `heaviest` of its position. Only 0 becomes 0.
fn scale(weight: u64, heaviest: u64) -> u16 {
    let most = u64::from(u16::MAX);
    (weight * most).div_ceil(heaviest.max(most)) as u16
}
