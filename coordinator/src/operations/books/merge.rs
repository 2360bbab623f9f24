//! Joins books into one.
//!
//! A position that only one book has keeps its moves. Where books play different moves in one
//! position, that is a conflict, which the first of them wins unless all moves are kept.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;
use tabiya_shared::{
    book::{Book, Entry, Offers, Reachable, Roots, line_up},
    keys::Keys,
    packed_move::PackedMove,
    position,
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
    let all = line_up(entries, keys);
    let mut book = Book { entries: Vec::new(), roots };
    let before = Reachable::of(all.iter().flat_map(Offers::values).flatten(), &book.roots);

    let mut conflicts = Vec::new();
    for mut offers in all {
        // A book that plays none of its moves in a position gives way to one that does.
        if offers.values().any(|entries| !moves(entries).is_empty()) {
            offers.retain(|_, entries| !moves(entries).is_empty());
        }
        let first = offers.values().next().expect("a position has an entry");
        let agree = offers.values().all(|other| moves(other) == moves(first));
        let kept = if agree || !all_moves { first.clone() } else { blended(&offers) };
        conflicts.extend((!agree).then(|| conflict(&offers, &kept, &names)));
        book.entries.extend(kept);
    }
    let cut_off = before.drop_stranded(&mut book).len();
    Merged { book, conflicts, cut_off, lost }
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
    Conflict {
        line: kept[0].place(),
        fen: kept[0].position().as_ref().map(position::fen),
        books: offers.iter().map(offer).collect(),
        kept: spelt(kept),
    }
}
