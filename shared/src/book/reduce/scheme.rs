//! What a key scheme asks of a book.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    book::{Book, Entry, Format, Lookup, StoredKey, reach::Traversal},
    keys::{DeviceKey, EnPassant, Keys},
    line::Line,
    message,
    message::Message,
    position::{self, PositionId},
};

impl Book {
    /// The book with each entry repeated for every other key that its position has on the device.
    /// A scheme that counts en passant where no capture is legal tells 1. d4 d5 2. c4 from
    /// 1. c4 d5 2. d4, and the device would miss the one that the book lacks.
    pub fn with_transpositions(mut self, keys: &Keys) -> Book {
        if matches!(keys.scheme.en_passant, EnPassant::Never | EnPassant::Legal) {
            return self;
        }
        let lookup = Lookup::new(&self.by_position(), keys);
        let mut routes: FxHashMap<PositionId, Vec<(DeviceKey, Line)>> = FxHashMap::default();
        Traversal::default().run(&self.roots, |visit| {
            let moves = lookup.moves(visit.position);
            if !moves.is_empty() {
                let key = keys.key(visit.position);
                let known = routes.entry(PositionId::of(visit.position)).or_default();
                if known.iter().all(|route| route.0 != key) {
                    known.push((key, visit.line()));
                }
            }
            moves.into_iter().map(|(m, _)| m).collect()
        });

        let mut done = FxHashSet::default();
        for entry in std::mem::take(&mut self.entries) {
            let position =
                entry.position().filter(|_| !matches!(entry.key, Some(StoredKey::Device(_))));
            let id = position.as_ref().map(PositionId::of);
            let (Some(position), Some(routes)) = (position, id.and_then(|id| routes.get(&id)))
            else {
                self.entries.push(entry);
                continue;
            };
            if done.insert((id, entry.code)) {
                let own = keys.key(&position);
                for (key, line) in routes {
                    let other = || Entry { line: Some(line.clone()), key: None, ..entry };
                    self.entries.push(if *key == own { entry.clone() } else { other() });
                }
            }
        }
        self
    }

    /// The book as `format` needs it: with its transpositions, if that holds the device's keys.
    pub fn keyed_for(self, format: Format, keys: &Keys) -> Book {
        if format.has_device_keys() { self.with_transpositions(keys) } else { self }
    }

    /// Whether most entries have a device's key that `keys` gives to no position of the book.
    pub fn has_foreign_keys(&self, keys: &Keys) -> bool {
        let is_foreign = |entry: &&Entry| {
            matches!(entry.key, Some(StoredKey::Device(_)))
                && (entry.line.is_none() || entry.is_keyed_otherwise(keys))
        };
        self.entries.iter().filter(is_foreign).count() * 2 > self.entries.len()
    }

    /// Fails if an entry's key or move would differ under one of the rivals of `keys`.
    pub fn check_certain(&self, keys: &Keys) -> Result<(), Message> {
        let is_uncertain = |entry: &&Entry| {
            !keys.rivals.is_empty()
                && !matches!(entry.key, Some(StoredKey::Device(_)))
                && entry.step().is_some_and(|(position, m)| !keys.is_certain(&position, Some(m)))
        };
        let Some(entry) = self.entries.iter().find(is_uncertain) else { return Ok(()) };
        let and = |one: Message, other: Message| message!("key-both", one, other);
        let open = keys.undetermined().into_iter().reduce(and);
        match entry.position().filter(|position| !keys.is_certain(position, None)).zip(open) {
            Some((at, open)) => Err(message!("key-open", entry, open, fen = position::fen(&at))),
            None => Err(message!("key-castling-open", entry)),
        }
    }
}
