//! A book as a device holds it and probes it.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};

use super::{Book, Document, Format, KeyKind, StoredKey, lookup::playable};
use crate::{
    keys::{DeviceKey, Keys, Scheme},
    packed_move::PackedMove,
};

const MAGIC: &[u8; 8] = b"TABIYAD\x01";
/// The firmware's `TABIYA_MAX_MOVES`.
const MAX_MOVES: usize = 32;

/// Rows of a 32-bit key, a move and a weight, with no positions. It answers as the firmware's
/// probe does, so also where two positions share a key.
///
/// ```
/// use tabiya_shared::{book::{Book, DeviceBook, Entry}, keys::Keys, line::Line};
///
/// let entry = Entry::ending(&"1. e4 c5".parse().unwrap(), 3).unwrap();
/// let book = DeviceBook::new(&Book { entries: vec![entry], ..Book::default() }, &Keys::default());
/// assert_eq!(book.moves(&"1. e4".parse::<Line>().unwrap().end())[0].1, 3);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceBook {
    keys: Keys,
    rows: Vec<(DeviceKey, PackedMove, u16)>,
}

impl DeviceBook {
    /// The rows that `book` would be written as.
    pub fn new(book: &Book, keys: &Keys) -> DeviceBook {
        let rows = book.device_records(keys).rows.into_iter();
        DeviceBook {
            keys: Keys { rivals: Vec::new(), ..keys.clone() },
            rows: rows.map(|row| (row.key, row.code, row.weight)).collect(),
        }
    }

    /// The rows of a file, whose positions need not be known.
    pub fn of(document: &Document, keys: &Keys) -> DeviceBook {
        let book = &document.book;
        if document.format.keys() == Some(KeyKind::Polyglot) {
            // The low half of its own keys reaches even the entries that no known line leads to.
            DeviceBook::new(book, &Keys { scheme: Scheme::POLYGLOT, ..Keys::default() })
        } else if document.format == Format::Array {
            // It is compiled as it stands, even if it is out of order or longer than it says.
            let size = document.declared_size.map_or(usize::MAX, |size| size as usize);
            let rows = book.entries.iter().take(size).filter_map(|entry| match entry.key? {
                StoredKey::Device(key) => Some((key, entry.code, entry.weight as u16)),
                StoredKey::Polyglot(_) => None,
            });
            DeviceBook { rows: rows.collect(), ..DeviceBook::new(&Book::default(), keys) }
        } else if book.entries.iter().all(|e| e.line.is_none() || e.is_keyed_otherwise(keys)) {
            // A session that has come without its table still has its positions.
            DeviceBook::new(&book.by_position(), keys)
        } else {
            DeviceBook::new(book, keys)
        }
    }

    /// How the rows are keyed.
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// How many rows there are.
    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    /// The legal moves under the key of `position`, with their weights.
    pub fn moves(&self, position: &Chess) -> Vec<(Move, u32)> {
        playable(position, self.find(self.keys.key(position)))
    }

    /// The moves and weights of the rows under `key`.
    pub(super) fn find(&self, key: DeviceKey) -> impl Iterator<Item = (PackedMove, u32)> {
        // The firmware's own bisection, since another would find other rows in an unsorted array.
        let (mut low, mut high) = (0, self.rows.len());
        while low < high {
            let middle = low + (high - low) / 2;
            (low, high) =
                if self.rows[middle].0 < key { (middle + 1, high) } else { (low, middle) };
        }
        let found = self.rows[low..].iter().take_while(move |row| row.0 == key).take(MAX_MOVES);
        found.map(|&(_, code, weight)| (code, weight.into()))
    }

    /// The keys as one line of JSON, and then eight bytes a row.
    pub fn to_bytes(&self) -> Vec<u8> {
        let keys = serde_json::to_vec(&self.keys).expect("keys are plain data");
        let mut bytes = [&MAGIC[..], &keys, b"\n"].concat();
        for &(key, code, weight) in &self.rows {
            bytes.extend(key.0.to_le_bytes());
            bytes.extend([code.0, weight].map(u16::to_le_bytes).as_flattened());
        }
        bytes
    }

    /// The reverse of [`to_bytes`](DeviceBook::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Option<DeviceBook> {
        let bytes = bytes.strip_prefix(MAGIC)?;
        let (keys, rows) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
        let keys: Keys = serde_json::from_slice(keys).ok()?;
        keys.scheme.check().ok()?;
        let (rows, []) = rows.as_chunks::<8>() else { return None };
        let rows = rows.iter().map(|&[key @ .., a, b, c, d]| {
            let [code, weight] = [[a, b], [c, d]].map(u16::from_le_bytes);
            (DeviceKey(u32::from_le_bytes(key)), PackedMove(code), weight)
        });
        Some(DeviceBook { keys, rows: rows.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{book::tests::book_of, keys::Table, line::Line, notation::uci};

    fn answers(book: &DeviceBook, line: &str) -> Vec<String> {
        book.moves(&line.parse::<Line>().unwrap().end()).into_iter().map(|(m, _)| uci(m)).collect()
    }

    #[test]
    fn every_format_answers_alike_even_where_no_book_move_leads() {
        let (book, keys) = (book_of(&["e4 c5", "e4 e5 Nf3 Nf6 Bc4 Bc5 d3 O-O"]), Keys::default());
        for format in [Format::Array, Format::Packed, Format::Session, Format::Polyglot] {
            let document = Document::parse(format, &book.write(format, &keys).unwrap().bytes);
            let device = DeviceBook::of(&document.unwrap(), &keys);
            assert_eq!(answers(&device, "e4"), ["c7c5"], "{format:?}");
            assert_eq!(answers(&device, "e4 e5 Bc4 Bc5 d3 Nf6 Nf3"), ["e8g8"], "{format:?}");
            assert!(answers(&device, "d4").is_empty());
            assert_eq!(DeviceBook::from_bytes(&device.to_bytes()), Some(device));
        }
    }

    #[test]
    fn a_shared_key_gives_the_move_wherever_it_is_legal() {
        // Only the side to move and the black men count.
        let mut values = Table::polyglot().values().to_vec();
        (0..6).for_each(|role| values[role * 128..][..64].fill(0));
        let keys = Keys { table: Some(values.try_into().unwrap()), ..Keys::default() };
        let device = DeviceBook::new(&book_of(&["e3 f6"]), &keys);
        assert_eq!(answers(&device, "d3"), ["f7f6"]);
        assert!(answers(&device, "").is_empty());
    }
}
