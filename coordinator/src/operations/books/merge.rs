//! Joins books into one.
//!
//! A position that only one book has keeps its moves. Where books play different moves in one
//! position, that is a conflict, which the first of them wins unless all moves are kept.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tabiya_shared::{
    book::{Book, Entry, Reachable, Roots, StoredKey, label},
    keys::{Keys, PolyglotKey},
    line::Line,
    packed_move::PackedMove,
    position::{self, PositionId},
};

use super::Opened;

/// What each book's weights in a position add up to, where books share it.
const SHARE: u64 = 1000;

#[derive(Serialize)]
pub struct Conflict {
    /// The way to the position, or its key if no book shows what it is.
    pub line: String,
    pub fen: Option<String>,
    /// What each book that has the position plays there.
    pub books: Vec<Offer>,
    /// What the merged book plays.
    pub kept: Vec<String>,
}

#[derive(Serialize)]
pub struct Offer {
    pub book: String,
    pub moves: Vec<String>,
}

pub struct Merged {
    pub book: Book,
    pub conflicts: Vec<Conflict>,
    /// Entries that only a move which lost a conflict led to.
    pub cut_off: usize,
    /// Entries that have no known position, and a key from another table or scheme.
    pub lost: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Position(PositionId),
    Key(StoredKey),
}

/// The entries that each book has for one position, by the book's number.
type Offers = BTreeMap<usize, Vec<Entry>>;

/// Merges `books`, each given with its name, into one that has `keys`. With `all_moves`, each
/// book is followed equally often where they differ.
pub fn merge(books: Vec<(String, Opened)>, keys: &Keys, all_moves: bool) -> Merged {
    let (mut roots, mut lost) = (Roots::default(), 0);
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for (number, (name, opened)) in books.into_iter().enumerate() {
        let mut book = opened.document.book;
        if !opened.keys.is_like(keys) {
            lost += book.forget_keys();
        }
        roots.join(book.roots);
        entries.extend(book.entries.into_iter().map(|entry| (number, entry)));
        names.push(name);
    }
    share_positions(&mut entries, keys);
    let mut book = Book { entries: Vec::new(), roots };
    let before = Reachable::of(entries.iter().map(|(_, entry)| entry), &book.roots);

    let mut conflicts = Vec::new();
    for offers in by_position(entries) {
        let first = offers.values().next().expect("a position has an entry");
        let agree = offers.values().all(|other| moves(other) == moves(first));
        let kept = if agree || !all_moves { first.clone() } else { blended(&offers) };
        conflicts.extend((!agree).then(|| conflict(&offers, &kept, &names)));
        book.entries.extend(kept);
    }
    let cut_off = before.drop_stranded(&mut book).len();
    Merged { book, conflicts, cut_off, lost }
}

/// Gives its position to an entry that has only a key, if another book knows that position.
fn share_positions(entries: &mut [(usize, Entry)], keys: &Keys) {
    let unknown = entries.iter().filter(|(_, entry)| entry.line.is_none());
    let wanted: FxHashSet<StoredKey> = unknown.filter_map(|(_, entry)| entry.key).collect();
    let mut lines = FxHashMap::<StoredKey, Line>::default();
    for line in entries.iter().filter_map(|(_, entry)| entry.line.as_ref()) {
        let end = line.end();
        for key in [StoredKey::Device(keys.key(&end)), StoredKey::Polyglot(PolyglotKey::of(&end))] {
            if wanted.contains(&key) {
                lines.entry(key).or_insert_with(|| line.clone());
            }
        }
    }
    for (_, entry) in entries.iter_mut().filter(|(_, entry)| entry.line.is_none()) {
        let line = entry.key.and_then(|key| lines.get(&key));
        entry.line = line.filter(|line| entry.code.to_move(&line.end()).is_some()).cloned();
    }
}

/// The offers for each position, in the order in which the positions first appear.
fn by_position(entries: Vec<(usize, Entry)>) -> Vec<Offers> {
    let (mut places, mut all) = (FxHashMap::default(), Vec::<Offers>::new());
    for (number, entry) in entries {
        let position = entry.position().map(|at| Place::Position(PositionId::of(&at)));
        let Some(place) = position.or(entry.key.map(Place::Key)) else { continue };
        let index = *places.entry(place).or_insert(all.len());
        all.resize_with(all.len().max(index + 1), Offers::new);
        all[index].entry(number).or_default().push(entry);
    }
    // A book that plays none of its moves in a position gives way to one that does.
    for offers in &mut all {
        if offers.values().any(|entries| !moves(entries).is_empty()) {
            offers.retain(|_, entries| !moves(entries).is_empty());
        }
    }
    all
}

/// An entry's move, however its file spells castling.
fn code(entry: &Entry) -> PackedMove {
    entry.step().map_or(entry.code, |(_, play)| play.into())
}

/// The moves that are played, each with its weight.
fn weights(entries: &[Entry]) -> BTreeMap<PackedMove, u64> {
    let played = entries.iter().filter(|entry| entry.weight > 0);
    played.map(|entry| (code(entry), entry.weight.into())).collect()
}

fn moves(entries: &[Entry]) -> Vec<PackedMove> {
    weights(entries).into_keys().collect()
}

fn blended(offers: &Offers) -> Vec<Entry> {
    let mut sums = BTreeMap::<PackedMove, u64>::new();
    for weights in offers.values().map(|entries| weights(entries)) {
        let total: u64 = weights.values().sum();
        for (play, weight) in weights {
            *sums.entry(play).or_default() += (weight * SHARE).div_ceil(total);
        }
    }
    let weighed = |entry: &Entry| {
        let weight = u32::try_from(sums.remove(&code(entry))?).unwrap_or(u32::MAX);
        let key = entry.key.filter(|_| entry.line.is_none());
        Some(Entry { weight, key, ..entry.clone() })
    };
    offers.values().flatten().filter_map(weighed).collect()
}

fn conflict(offers: &Offers, kept: &[Entry], names: &[String]) -> Conflict {
    let spelt = |entries: &[Entry]| {
        let mut seen = FxHashSet::default();
        let played = entries.iter().filter(|entry| entry.weight > 0 && seen.insert(code(entry)));
        played.map(|entry| entry.spellings().1).collect()
    };
    let offer = |(&number, entries): (&usize, &Vec<Entry>)| Offer {
        book: names[number].clone(),
        moves: spelt(entries),
    };
    let Entry { line, key, .. } = &kept[0];
    Conflict {
        line: line.as_ref().map(label).or(key.map(|key| format!("key {key}"))).unwrap_or_default(),
        fen: line.as_ref().map(|line| position::fen(&line.end())),
        books: offers.iter().map(offer).collect(),
        kept: spelt(kept),
    }
}
