//! The ways in which a book can lie in flash, and what each costs.

use super::{Format, array::ROW_BYTES, packed};
use crate::{
    book::{Book, BookError, records::Record},
    c_source,
    keys::Keys,
    message, text,
    text::choice,
};

choice! {
    /// How a book lies in a device's flash. Sizes count the book with its index and move table, and
    /// neither the probe nor the Zobrist table.
    ///
    /// ```
    /// use tabiya_shared::book::Layout;
    ///
    /// assert_eq!(Layout::Array.capacity(12_000, false), 1500);
    /// assert!(Layout::Packed.capacity(12_000, false) > 2500);
    /// ```
    #[derive(Default)]
    Layout {
        /// The 8-byte rows of `debut_book.c`.
        #[default]
        Array = "array",
        /// The bit stream of `debut_book_packed.c`.
        Packed = "packed",
    } else message!("unknown-layout")
}

impl From<Layout> for Format {
    fn from(layout: Layout) -> Format {
        match layout {
            Layout::Array => Format::Array,
            Layout::Packed => Format::Packed,
        }
    }
}

impl Layout {
    /// Every layout.
    pub fn all() -> impl Iterator<Item = Layout> {
        Layout::ALL.iter().copied()
    }

    /// What a build calls the book's C source.
    pub fn file_name(self) -> &'static str {
        Format::from(self).info().file_name
    }

    /// `book` as it lies in the flash of a little-endian chip.
    pub fn encode(self, book: &Book, keys: &Keys) -> Result<Vec<u8>, BookError> {
        let rows = book.device_records(keys).rows;
        match self {
            Layout::Array => Ok(rows.iter().flat_map(Record::bytes).collect()),
            Layout::Packed => packed::encode(&rows),
        }
    }

    /// The exact bytes of `book`. One that is too large for the layout has `usize::MAX`.
    pub fn size(self, book: &Book, keys: &Keys) -> usize {
        self.encode(book, keys).map_or(usize::MAX, |bytes| bytes.len())
    }

    /// Whether C source says that it has computed keys.
    pub fn has_computed_keys(source: &[u8]) -> bool {
        text::decode(source).contains(c_source::COMPUTED_KEYS)
    }

    /// How many entries fit in `bytes`, whatever their keys and moves are, and, if `weighted`,
    /// their weights.
    pub fn capacity(self, bytes: usize, weighted: bool) -> usize {
        match self {
            Layout::Array => bytes / ROW_BYTES,
            Layout::Packed => packed::capacity(bytes, weighted),
        }
    }

    /// A few more entries than a real book fits in `bytes`: a budget to solve for, before
    /// [`reduce`](crate::book::reduce) trims the book to the byte.
    pub fn likely_capacity(self, bytes: usize) -> usize {
        let sure = self.capacity(bytes, false);
        if self == Layout::Packed { sure * 6 / 5 } else { sure }
    }

    /// The layout whose array C source defines.
    pub(super) fn of_source(bytes: &[u8]) -> Layout {
        let source = text::decode(bytes);
        let is_packed = source.contains(packed::SYMBOL_END) && {
            let tokens = c_source::tokens(&source).unwrap_or_default();
            c_source::definitions(&tokens).iter().any(|one| one.name.ends_with(packed::SYMBOL_END))
        };
        if is_packed { Layout::Packed } else { Layout::Array }
    }
}
