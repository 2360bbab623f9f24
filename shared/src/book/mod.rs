//! Opening books and their file formats.
//!
//! A [`Book`] is the same whatever file it came from. [`Document`] reads any [`Format`] into one
//! and writes it out again, and [`reduce`] makes a book safe for a device's 32-bit keys.

mod device;
mod diff;
mod entry;
mod error;
mod finding;
mod formats;
mod line_up;
mod lookup;
mod memory;
mod reach;
mod records;
mod recover;
mod reduce;
mod roots;
mod session;
mod verify;
mod written;

pub use device::DeviceBook;
pub use diff::{Change, Choice, Diff};
pub use entry::{Entry, StoredKey, label};
pub use error::BookError;
pub use finding::{Finding, FindingKind};
pub use formats::{Document, EpdRow, Format, FormatInfo, KeyKind, Layout, read_positions};
pub use line_up::{Offers, line_up};
pub use lookup::Lookup;
pub use memory::Memory;
pub use reach::{Reachable, Visit, reachable, reachable_after};
pub use reduce::{AffectedEntry, Cause, Limit, Reduced, Report, reduce};
pub use roots::{DeviceMoves, Roots};
use serde::{Deserialize, Serialize};
pub use session::{BookRow, LineRow, Session};
pub use verify::Verification;
pub use written::Written;

/// The most entries that a file may hold.
pub const MAX_ENTRIES: usize = 4_000_000;
/// Each entry has a copy of the line to it, so a long game takes the square of its length.
const MAX_PLIES_IN_ALL: usize = 64_000_000;

/// Moves to play, by position.
///
/// ```
/// use tabiya_shared::{book::{Book, Entry, Format}, keys::Keys};
///
/// let reply = Entry::ending(&"1. e4 c5".parse().unwrap(), 1).unwrap();
/// let book = Book { entries: vec![reply], ..Book::default() };
/// assert_eq!(book.write(Format::Polyglot, &Keys::default()).unwrap().bytes.len(), 16);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Book {
    /// One for each move. A position with alternatives has several.
    pub entries: Vec<Entry>,
    /// Where games may begin, and the moves that are left to the device.
    pub roots: Roots,
}

impl Book {
    /// The book without the keys that its file gave to known positions, so that it answers by
    /// position and is written with fresh keys.
    pub fn by_position(&self) -> Book {
        let mut book = self.clone();
        for entry in book.entries.iter_mut().filter(|entry| entry.line.is_some()) {
            entry.key = None;
        }
        book
    }

    /// Makes it the book [`by_position`](Book::by_position), to be written with other keys. Entries
    /// that only a device's key places are dropped, and counted.
    pub fn forget_keys(&mut self) -> usize {
        *self = self.by_position();
        self.entries.extract_if(.., |entry| matches!(entry.key, Some(StoredKey::Device(_)))).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A book of the last move of each line.
    pub fn book_of(lines: &[&str]) -> Book {
        let entries = lines.iter().map(|line| Entry::ending(&line.parse().unwrap(), 1).unwrap());
        Book { entries: entries.collect(), ..Book::default() }
    }
}
