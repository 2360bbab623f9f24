//! What a book costs in flash.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Book, MAX_ENTRIES, packed};
use crate::keys::Keys;

const ARRAY_ROW: usize = 8;

/// How a book lies in a device's flash. Sizes count the book with its index and move table, and
/// neither the probe nor the Zobrist table.
///
/// ```
/// use tabiya_shared::book::Layout;
///
/// assert_eq!(Layout::Array.capacity(12_000, false), 1500);
/// assert!(Layout::Packed.capacity(12_000, false) > 2500);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// The 8-byte rows of `debut_book.c`.
    #[default]
    Array,
    /// The bit stream of `debut_book_packed.c`.
    Packed,
}

/// A word that names no layout.
#[derive(Debug, thiserror::Error)]
#[error("a format is array or packed")]
pub struct UnknownLayout;

impl Layout {
    /// The exact bytes of `book`. One that is too large to pack has `usize::MAX`.
    pub fn size(self, book: &Book, keys: &Keys) -> usize {
        let rows = book.device_records(keys).rows;
        match self {
            Layout::Array => rows.len() * ARRAY_ROW,
            Layout::Packed => packed::encode(&rows).map_or(usize::MAX, |bytes| bytes.len()),
        }
    }

    /// How many entries fit in `bytes`, whatever their keys and moves are, and, if `weighted`,
    /// their weights.
    pub fn capacity(self, bytes: usize, weighted: bool) -> usize {
        match self {
            Layout::Array => bytes / ARRAY_ROW,
            Layout::Packed => {
                (1..=MAX_ENTRIES).take_while(|&n| packed::most_bytes(n, weighted) <= bytes).count()
            }
        }
    }

    /// A few more entries than a real book fits in `bytes`: a budget to solve for, before
    /// [`reduce`](super::reduce) trims the book to the byte.
    pub fn likely_capacity(self, bytes: usize) -> usize {
        match self {
            Layout::Array => bytes / ARRAY_ROW,
            Layout::Packed => self.capacity(bytes, false) * 6 / 5,
        }
    }
}

impl FromStr for Layout {
    type Err = UnknownLayout;

    fn from_str(word: &str) -> Result<Layout, UnknownLayout> {
        match word.trim().to_ascii_lowercase().as_str() {
            "array" => Ok(Layout::Array),
            "packed" => Ok(Layout::Packed),
            _ => Err(UnknownLayout),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Layout::Array => "array",
            Layout::Packed => "packed",
        })
    }
}
