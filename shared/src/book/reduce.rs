//! Makes a book safe for 32-bit keys, and cuts it to size.

use std::collections::hash_map::Entry as Slot;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use super::{Book, Entry, Layout, Lookup, StoredKey, walk::Walk};
use crate::{
    keys::{DeviceKey, EnPassant, Keys},
    position::{self, PositionId},
};

/// How large a book may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// In entries.
    Entries(usize),
    /// In bytes of flash.
    Bytes(Layout, usize),
}

/// Why an entry is in a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A more important position of the book has its key.
    Collision,
    /// A likely position outside the book has its key.
    SharedKey,
    /// The only ways to it went through entries that were dropped.
    Stranded,
}

/// An entry that was dropped, or is at risk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Casualty {
    /// Its line and move.
    pub entry: String,
    /// What happened.
    pub cause: Cause,
    /// The other position with its key.
    pub other_fen: Option<String>,
}

/// All that [`reduce`] did, or wants known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Entries dropped for their keys.
    pub dropped: Vec<Casualty>,
    /// Entries kept although a likely position shares their key.
    pub at_risk: Vec<Casualty>,
    /// Entries added because the scheme keys a position by the move that reached it.
    pub transpositions: usize,
    /// Entries cut to meet the limit.
    pub trimmed: usize,
    /// What `--keys-like` left open.
    pub undetermined: Vec<String>,
    /// The entries whose key or move depends on that.
    pub uncertain: Vec<String>,
}

/// A book that is ready to be written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reduced {
    /// What is left, in the order given.
    pub book: Book,
    /// What was done to it.
    pub report: Report,
}

/// Reduces `book`, whose most important entries come first, to one that a device can trust.
///
/// No two positions keep one key. An entry whose key one of the `likely` positions outside the
/// book shares is dropped if its move would be played there and nothing depends on it, and is
/// otherwise reported. Entries are then cut from the end to meet `limit`. Whatever could be
/// reached before and cannot be after is dropped too, and reported.
pub fn reduce(book: Book, keys: &Keys, likely: &[Chess], limit: Limit) -> Reduced {
    let given = book.entries.len();
    let mut book = book.with_transpositions(keys);
    let mut report = Report { transpositions: book.entries.len() - given, ..Report::default() };
    let mut reached = reachable(&book);

    let mut owners: FxHashMap<DeviceKey, Option<Chess>> = FxHashMap::default();
    book.entries.retain(|entry| {
        let (Some(key), position) = (device_key(entry, keys), entry.position()) else {
            return true;
        };
        let owner = owners.entry(key).or_insert_with(|| position.clone());
        let is_owner = *owner == position;
        report
            .dropped
            .extend((!is_owner).then(|| casualty(entry, Cause::Collision, owner.as_ref())));
        is_owner
    });
    if !report.dropped.is_empty() {
        let stranded = strand(&mut book, &mut reached);
        report.dropped.extend(stranded.iter().map(|entry| casualty(entry, Cause::Stranded, None)));
    }

    let mut seen = FxHashSet::default();
    let is_shared = |outsider: &&Chess| {
        owners
            .get(&keys.key(outsider))
            .is_some_and(|owner| owner.as_ref().is_some_and(|owner| owner != *outsider))
    };
    for outsider in likely.iter().filter(is_shared).filter(|p| seen.insert(PositionId::of(p))) {
        shield(&mut book, keys, outsider, &mut report);
    }

    let before = book.entries.len();
    if trim(&mut book, keys, limit) {
        strand(&mut book, &mut reached);
        // Fewer keys can be coded in a way that happens to take a byte more.
        while trim(&mut book, keys, limit) {
            strand(&mut book, &mut reached);
        }
    }
    report.trimmed = before - book.entries.len();
    report.undetermined = keys.undetermined();
    report.uncertain = book.uncertain(keys);
    Reduced { book, report }
}

fn casualty(entry: &Entry, cause: Cause, other: Option<&Chess>) -> Casualty {
    Casualty { entry: entry.to_string(), cause, other_fen: other.map(position::fen) }
}

fn device_key(entry: &Entry, keys: &Keys) -> Option<DeviceKey> {
    match entry.key {
        Some(StoredKey::Device(key)) => Some(key),
        _ => Some(keys.key(&entry.position()?)),
    }
}

/// The positions of the book that its own moves lead to.
fn reachable(book: &Book) -> FxHashSet<PositionId> {
    let lookup = Lookup::new(&book.by_position(), &Keys::default());
    let mut reached = FxHashSet::default();
    Walk::default().run(&book.roots, |stop| {
        let moves = lookup.moves(stop.position);
        reached.extend((!moves.is_empty()).then(|| PositionId::of(stop.position)));
        moves.into_iter().map(|(m, _)| m).collect()
    });
    reached
}

/// Takes out the entries that were `reached` and no longer are.
fn strand(book: &mut Book, reached: &mut FxHashSet<PositionId>) -> Vec<Entry> {
    let before = std::mem::replace(reached, reachable(book));
    let is_stranded = |entry: &mut Entry| {
        let id = entry.position().as_ref().map(PositionId::of);
        id.is_some_and(|id| before.contains(&id) && !reached.contains(&id))
    };
    book.entries.extract_if(.., is_stranded).collect()
}

/// Deals with the entries under the key of `outsider`.
fn shield(book: &mut Book, keys: &Keys, outsider: &Chess, report: &mut Report) {
    let key = Some(keys.key(outsider));
    let (sharing, others): (Vec<Entry>, Vec<Entry>) =
        book.entries.iter().cloned().partition(|entry| device_key(entry, keys) == key);
    let rest = Book { entries: others, roots: book.roots.clone() };
    let misleads = sharing.iter().any(|entry| entry.code.to_move(outsider).is_some());
    let casualties = sharing.iter().map(|entry| casualty(entry, Cause::SharedKey, Some(outsider)));
    if misleads && reachable(&rest).len() + 1 >= reachable(book).len() {
        report.dropped.extend(casualties);
        *book = rest;
    } else {
        report.at_risk.extend(casualties);
    }
}

/// Keeps the longest head of the book that meets `limit`, and says whether that cut anything.
fn trim(book: &mut Book, keys: &Keys, limit: Limit) -> bool {
    let all = book.entries.len();
    let keep = match limit {
        Limit::Entries(most) => most,
        Limit::Bytes(layout, bytes) => {
            let fits = |&count: &usize| {
                let head = Book { entries: book.entries[..count].to_vec(), roots: vec![] };
                layout.size(&head, keys) <= bytes
            };
            if fits(&all) { all } else { (1..all).collect::<Vec<_>>().partition_point(fits) }
        }
    };
    book.entries.truncate(keep);
    keep < all
}

impl Book {
    /// The book with each entry repeated for every other key that its position has on the device.
    /// A scheme that counts en passant where no capture is legal tells 1. d4 d5 2. c4 from
    /// 1. c4 d5 2. d4, and the device would miss the one that the book lacks.
    pub fn with_transpositions(mut self, keys: &Keys) -> Book {
        if matches!(keys.scheme.en_passant, EnPassant::Never | EnPassant::Legal) {
            return self;
        }
        let lookup = Lookup::new(&self.by_position(), keys);
        let mut ways: FxHashMap<PositionId, Vec<(DeviceKey, crate::line::Line)>> =
            FxHashMap::default();
        Walk::default().run(&self.roots, |stop| {
            let moves = lookup.moves(stop.position);
            if !moves.is_empty() {
                let (key, known) = (
                    keys.key(stop.position),
                    ways.entry(PositionId::of(stop.position)).or_default(),
                );
                if known.iter().all(|way| way.0 != key) {
                    known.push((key, stop.line()));
                }
            }
            moves.into_iter().map(|(m, _)| m).collect()
        });

        let mut done = FxHashMap::default();
        for entry in std::mem::take(&mut self.entries) {
            let position =
                entry.position().filter(|_| !matches!(entry.key, Some(StoredKey::Device(_))));
            let Some((position, ways)) =
                position.and_then(|p| ways.get(&PositionId::of(&p)).map(|ways| (p, ways)))
            else {
                self.entries.push(entry);
                continue;
            };
            if let Slot::Vacant(slot) = done.entry((PositionId::of(&position), entry.code)) {
                slot.insert(());
                self.entries.extend(ways.iter().map(|(key, line)| {
                    match *key == keys.key(&position) {
                        true => entry.clone(),
                        false => Entry { line: Some(line.clone()), key: None, ..entry.clone() },
                    }
                }));
            }
        }
        self
    }

    /// The entries whose key or move would differ under one of the rivals of `keys`.
    pub fn uncertain(&self, keys: &Keys) -> Vec<String> {
        let is_uncertain = |entry: &&Entry| {
            !keys.rivals.is_empty()
                && !matches!(entry.key, Some(StoredKey::Device(_)))
                && entry.step().is_some_and(|(position, m)| !keys.is_certain(&position, Some(m)))
        };
        self.entries.iter().filter(is_uncertain).map(Entry::to_string).collect()
    }
}

impl Report {
    /// What the user should be warned of, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let note = |what: &str, entries: Vec<&String>| {
            let first = entries.first()?;
            Some(format!("{what}: {} of the entries, the first being {first}", entries.len()))
        };
        let dropped =
            |cause| self.dropped.iter().filter(|c| c.cause == cause).map(|c| &c.entry).collect();
        let open = format!("uncertain until you settle {}", self.undetermined.join(", "));
        [
            note(
                "dropped, as another position of the book has the same 32-bit key",
                dropped(Cause::Collision),
            ),
            note(
                "dropped, as a likely position outside the book has the same key",
                dropped(Cause::SharedKey),
            ),
            note("dropped, as only dropped entries led there", dropped(Cause::Stranded)),
            note(
                "kept, though a likely position outside the book has the same key",
                self.at_risk.iter().map(|casualty| &casualty.entry).collect(),
            ),
            note(&open, self.uncertain.iter().collect()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
