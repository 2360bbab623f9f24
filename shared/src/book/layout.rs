//! The ways in which a book can lie in flash, and what each costs.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{
    Book, BookError, Written, array,
    flash::{Contents, FlashFormat},
    packed,
};
use crate::{c_source, keys::Keys};

/// In the order of the variants.
const LAYOUTS: [(Layout, FlashFormat); 2] =
    [(Layout::Array, array::FORMAT), (Layout::Packed, packed::FORMAT)];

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
    /// Every layout.
    pub fn all() -> impl Iterator<Item = Layout> {
        LAYOUTS.iter().map(|(layout, _)| *layout)
    }

    fn format(self) -> &'static FlashFormat {
        &LAYOUTS[self as usize].1
    }

    /// What a build calls the book's C source.
    pub fn file_name(self) -> &'static str {
        self.format().file_name
    }

    /// The lines of `tabiya_config.h` that make the probe read this layout.
    pub fn probe_config(self) -> String {
        packed::probe_switch(self == Layout::Packed)
    }

    /// The exact bytes of `book`. One that is too large for the layout has `usize::MAX`.
    pub fn size(self, book: &Book, keys: &Keys) -> usize {
        (self.format().size)(&book.device_records(keys).rows).unwrap_or(usize::MAX)
    }

    /// How many entries fit in `bytes`, whatever their keys and moves are, and, if `weighted`,
    /// their weights.
    pub fn capacity(self, bytes: usize, weighted: bool) -> usize {
        (self.format().capacity)(bytes, weighted)
    }

    /// A few more entries than a real book fits in `bytes`: a budget to solve for, before
    /// [`reduce`](super::reduce) trims the book to the byte.
    pub fn likely_capacity(self, bytes: usize) -> usize {
        (self.format().likely_capacity)(bytes)
    }

    /// The layout that C source turns out to have, and what it holds.
    pub(super) fn read(source: &str) -> Result<(Layout, Contents), BookError> {
        let tokens = c_source::tokens(source)?;
        let definitions = c_source::definitions(&tokens);
        let is_defined =
            |symbol| definitions.iter().any(|definition| definition.name.ends_with(symbol));
        let layout = Layout::all().find(|layout| layout.format().symbol.is_some_and(is_defined));
        let layout = layout.unwrap_or_default();
        Ok((layout, (layout.format().read)(&definitions)?))
    }

    pub(super) fn write(self, book: &Book, keys: &Keys) -> Result<Written, BookError> {
        book.device_records(keys).written(|all| Ok((self.format().write)(&all.rows)?.into()))
    }
}

impl FromStr for Layout {
    type Err = UnknownLayout;

    fn from_str(word: &str) -> Result<Layout, UnknownLayout> {
        let is_named = |layout: &Layout| word.trim().eq_ignore_ascii_case(layout.format().name);
        Layout::all().find(is_named).ok_or(UnknownLayout)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.format().name)
    }
}
