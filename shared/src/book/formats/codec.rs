//! All that Tabiya must know of a format. Each fills in one [`Codec`] in its own file.

use super::Document;
use crate::{
    book::{Book, BookError, Written, records::Record},
    keys::{DeviceKey, Keys},
};

/// The keys that a format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// The device's, of 32 bits.
    Device,
    /// Polyglot's, of 64 bits.
    Polyglot,
}

pub(super) type Writer = fn(&Book, &Keys) -> Result<Written, BookError>;

pub(super) struct Codec {
    /// What people call it.
    pub label: &'static str,
    /// The extensions of its files, the usual one first.
    pub endings: &'static [&'static str],
    /// What a build or an export calls its file.
    pub file_name: &'static str,
    pub keys: Option<KeyKind>,
    /// Whether it says what its positions are. If not, they are found by playing the book.
    pub has_positions: bool,
    pub read: fn(&[u8]) -> Result<Document, BookError>,
    pub write: Option<Writer>,
    /// How it lies in flash, if it is C source.
    pub flash: Option<Flash>,
}

pub(super) struct Flash {
    /// How the name of its array ends. Source with no such array has the default layout.
    pub symbol: Option<&'static str>,
    /// The bytes that the records take, if it can hold them.
    pub size: fn(&[Record<DeviceKey>]) -> Option<usize>,
    /// The entries that are sure to fit in so many bytes, with weights or without.
    pub capacity: fn(usize, bool) -> usize,
    /// A few more entries than a real book fits in so many bytes.
    pub likely_capacity: fn(usize) -> usize,
}
