//! Probing a book.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shakmaty::{Chess, Move, Position};

use super::{Book, StoredKey};
use crate::{
    keys::{DeviceKey, Keys, PolyglotKey},
    packed_move::PackedMove,
    position::{PositionId, after},
};

/// An entry as a probe sees it.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub entry: usize,
    pub code: PackedMove,
    pub weight: u32,
}

/// A book, indexed for probing. An entry with a key from its file is found by that key, as a
/// device would find it; any other by its position.
///
/// ```
/// use tabiya_shared::{book::{Book, Entry, Lookup}, keys::Keys, line::Line};
///
/// let entry = Entry::ending(&"1. d4 d5 2. c4 e6".parse().unwrap(), 1).unwrap();
/// let lookup = Lookup::new(&Book { entries: vec![entry], ..Book::default() }, &Keys::default());
/// let transposed: Line = "1. c4 d5 2. d4".parse().unwrap();
/// assert_eq!(lookup.moves(&transposed.end()).len(), 1);
/// ```
#[derive(Default)]
pub struct Lookup {
    keys: Keys,
    by_device_key: FxHashMap<DeviceKey, Vec<Hit>>,
    by_polyglot_key: FxHashMap<PolyglotKey, Vec<Hit>>,
    by_position: FxHashMap<PositionId, Vec<Hit>>,
}

impl Lookup {
    /// Indexes `book`.
    pub fn new(book: &Book, keys: &Keys) -> Lookup {
        let mut lookup = Lookup { keys: keys.clone(), ..Lookup::default() };
        for (index, entry) in book.entries.iter().enumerate() {
            let hits = match (entry.key, &entry.line) {
                (Some(StoredKey::Device(key)), _) => lookup.by_device_key.entry(key).or_default(),
                (Some(StoredKey::Polyglot(key)), _) => {
                    lookup.by_polyglot_key.entry(key).or_default()
                }
                (None, Some(line)) => {
                    lookup.by_position.entry(PositionId::of(&line.end())).or_default()
                }
                (None, None) => continue,
            };
            hits.push(Hit { entry: index, code: entry.code, weight: entry.weight });
        }
        lookup
    }

    /// The moves to play in `position` with their weights, the heaviest first. A move that is
    /// illegal there, or has the weight 0, is left out.
    pub fn moves(&self, position: &Chess) -> Vec<(Move, u32)> {
        let mut moves = playable(position, self.hits(position).map(|hit| (hit.code, hit.weight)));
        moves.sort_by_key(|&(_, weight)| Reverse(weight));
        moves
    }

    /// The indices of all the entries that a probe of `position` finds, playable or not.
    pub fn entries(&self, position: &Chess) -> Vec<usize> {
        self.hits(position).map(|hit| hit.entry).collect()
    }

    /// Whether the book has an answer to any reply to `m`.
    pub(super) fn goes_on(&self, position: &Chess, m: Move) -> bool {
        let next = after(position, m);
        next.legal_moves().iter().any(|&reply| !self.moves(&after(&next, reply)).is_empty())
    }

    pub(super) fn hits(&self, position: &Chess) -> impl Iterator<Item = &Hit> {
        fn find<K: Eq + std::hash::Hash>(
            map: &FxHashMap<K, Vec<Hit>>,
            key: impl Fn() -> K,
        ) -> &[Hit] {
            if map.is_empty() { &[] } else { map.get(&key()).map_or(&[], Vec::as_slice) }
        }
        (find(&self.by_device_key, || self.keys.key(position)).iter())
            .chain(find(&self.by_polyglot_key, || PolyglotKey::of(position)))
            .chain(find(&self.by_position, || PositionId::of(position)))
    }
}

/// The moves of `rows` that are legal in `position` and have a weight, each once.
pub(super) fn playable(
    position: &Chess,
    rows: impl Iterator<Item = (PackedMove, u32)>,
) -> Vec<(Move, u32)> {
    let mut moves: Vec<(Move, u32)> = Vec::new();
    for (code, weight) in rows.filter(|&(_, weight)| weight > 0) {
        let Some(m) = code.to_move(position) else { continue };
        match moves.iter_mut().find(|(known, _)| *known == m) {
            Some((_, sum)) => *sum = sum.saturating_add(weight),
            None => moves.push((m, weight)),
        }
    }
    moves
}
