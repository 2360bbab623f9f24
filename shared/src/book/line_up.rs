//! Lines up the entries of several books, position by position.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, StoredKey};
use crate::{
    keys::{Keys, PolyglotKey},
    position::PositionId,
};

/// The entries that each book has for one position, by the book's number.
pub type Offers = BTreeMap<usize, Vec<Entry>>;

/// Groups `entries`, each with its book's number, in the order in which their positions first appear.
/// One that has only a key gets its position from any book that knows it, or else goes by that key.
pub fn line_up(entries: Vec<(usize, Entry)>, keys: &Keys) -> Vec<Offers> {
    let unknown = entries.iter().filter(|(_, entry)| entry.line.is_none());
    let wanted: FxHashSet<StoredKey> = unknown.filter_map(|(_, entry)| entry.key).collect();
    let mut lines = FxHashMap::default();
    for (_, entry) in &entries {
        let Some(end) = entry.position() else { continue };
        let own = [StoredKey::Device(keys.key(&end)), StoredKey::Polyglot(PolyglotKey::of(&end))];
        for key in own.into_iter().chain(entry.key).filter(|key| wanted.contains(key)) {
            lines.entry(key).or_insert_with(|| entry.line.clone());
        }
    }
    let (mut places, mut all) = (FxHashMap::default(), Vec::<Offers>::new());
    for (number, mut entry) in entries {
        if entry.line.is_none() {
            let line = entry.key.and_then(|key| lines.get(&key)?.clone());
            entry.line = line.filter(|line| entry.code.to_move(&line.end()).is_some());
        }
        let place = entry.position().as_ref().map(PositionId::of).ok_or(entry.key);
        let index = *places.entry(place).or_insert(all.len());
        all.resize_with(all.len().max(index + 1), Offers::new);
        all[index].entry(number).or_default().push(entry);
    }
    all
}
