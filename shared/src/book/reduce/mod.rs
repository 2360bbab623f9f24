//! Makes a book safe for 32-bit keys, and cuts it to size.

mod scheme;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};

use super::{Book, Entry, Layout, Lookup, Reachable, StoredKey};
use crate::{
    keys::{DeviceKey, Keys},
    message,
    message::Message,
    position,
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

/// A book that is ready to be written.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// What is left, in the order given.
    pub book: Book,
    /// What was done to it.
    pub report: Report,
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
pub struct AffectedEntry {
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
    pub dropped: Vec<AffectedEntry>,
    /// Entries kept although a likely position shares their key.
    pub at_risk: Vec<AffectedEntry>,
    /// Entries added because the scheme keys a position by the move that reached it.
    pub transpositions: usize,
    /// Entries cut to meet the limit.
    pub trimmed: usize,
}

impl Report {
    /// What the user should be warned of.
    pub fn warnings(&self) -> Vec<Message> {
        let dropped = |cause: Cause| self.dropped.iter().filter(|one| one.cause == cause).collect();
        let kinds: [(Message, Vec<&AffectedEntry>); 4] = [
            (message!("reduce-collision"), dropped(Cause::Collision)),
            (message!("reduce-shared-key"), dropped(Cause::SharedKey)),
            (message!("reduce-stranded"), dropped(Cause::Stranded)),
            (message!("reduce-at-risk"), self.at_risk.iter().collect()),
        ];
        let warning = |(what, entries): (Message, Vec<&AffectedEntry>)| {
            let first = &entries.first()?.entry;
            Some(message!("reduce-affected", what, count = entries.len(), first))
        };
        kinds.into_iter().filter_map(warning).collect()
    }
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
    let reached = Reachable::of(&book.entries, &book.roots);

    let mut owners: FxHashMap<DeviceKey, Option<Chess>> = FxHashMap::default();
    book.entries.retain(|entry| {
        let (Some(key), position) = (device_key(entry, keys), entry.position()) else {
            return true;
        };
        let owner = owners.entry(key).or_insert_with(|| position.clone());
        let is_owner = *owner == position;
        if !is_owner {
            report.dropped.push(affected(entry, Cause::Collision, owner.as_ref()));
        }
        is_owner
    });
    if !report.dropped.is_empty() {
        for entry in reached.drop_stranded(&mut book) {
            report.dropped.push(affected(&entry, Cause::Stranded, None));
        }
    }

    drop_false_hits(&mut book, keys, likely, &mut report);

    let before = book.entries.len();
    // Fewer keys can be coded in a way that happens to take a byte more, hence the loop.
    while trim(&mut book, keys, limit) {
        reached.drop_stranded(&mut book);
    }
    report.trimmed = before - book.entries.len();

    Reduced { book, report }
}

fn affected(entry: &Entry, cause: Cause, other: Option<&Chess>) -> AffectedEntry {
    AffectedEntry { entry: entry.to_string(), cause, other_fen: other.map(position::fen) }
}

fn device_key(entry: &Entry, keys: &Keys) -> Option<DeviceKey> {
    match entry.key {
        Some(StoredKey::Device(key)) => Some(key),
        _ => Some(keys.key(&entry.position()?)),
    }
}

/// Drops or reports the entries whose key one of the `likely` positions shares.
fn drop_false_hits(book: &mut Book, keys: &Keys, likely: &[Chess], report: &mut Report) {
    let mut outsiders: FxHashMap<DeviceKey, Vec<&Chess>> = FxHashMap::default();
    for position in likely {
        outsiders.entry(keys.key(position)).or_default().push(position);
    }
    let lookup = Lookup::new(&book.by_position(), keys);
    book.entries.retain(|entry| {
        let Some((position, m)) = entry.step() else { return true };
        let sharing = outsiders.get(&keys.key(&position)).map_or(&[][..], Vec::as_slice);
        let Some(&outsider) = sharing.iter().find(|&&other| *other != position) else {
            return true;
        };
        // The same board with another en passant square is one that the scheme chose to ignore.
        let misleads =
            outsider.board() != position.board() && entry.code.to_move(outsider).is_some();
        let drops = misleads && !lookup.goes_on(&position, m);
        let list = if drops { &mut report.dropped } else { &mut report.at_risk };
        list.push(affected(entry, Cause::SharedKey, Some(outsider)));
        !drops
    });
}

/// Keeps the longest head of the book that meets `limit`, and says whether that cut anything.
fn trim(book: &mut Book, keys: &Keys, limit: Limit) -> bool {
    let all = book.entries.len();
    let keep = match limit {
        Limit::Entries(most) => most,
        Limit::Bytes(layout, bytes) => {
            let fits = |&count: &usize| {
                let head = Book { entries: book.entries[..count].to_vec(), ..Book::default() };
                layout.size(&head, keys) <= bytes
            };
            if fits(&all) { all } else { (1..all).collect::<Vec<_>>().partition_point(fits) }
        }
    };
    book.entries.truncate(keep);
    keep < all
}
