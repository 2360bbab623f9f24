//! The bytes of an index: a header, then nine sections. Numbers are little-endian.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::words;
use crate::{
    games::{GameRows, Tally, meta::Class},
    message,
    message::Message,
};

const MAGIC: &[u8; 4] = b"TBYI";
const VERSION: u32 = 2;

/// The magic, the version, the checksum of all that follows it, and eight words for [`Sizes`].
const HEADER: usize = 48;
pub const CHECKED_FROM: usize = 16;

/// An entry of the hash table is a row under as much of the hash as fits.
pub const ROW_BITS: u32 = 18;

/// In the word for the plies, the flag for holders of four bytes: a row under its source.
const NARROW: usize = 1 << 16;

/// A run's first row, the row after it, 0 or 1 for White or Black to move, and its cells' range.
pub const SUMMARY: usize = 20;

/// A class, and the six fields of its tally.
pub const CELL: usize = 28;

/// The first bytes of an index. They give its sizes, and tell it from every other index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[u32; 12]", into = "[u32; 12]")]
pub struct Header(pub(super) [u8; HEADER]);

impl From<[u32; 12]> for Header {
    fn from(words: [u32; 12]) -> Header {
        let mut bytes = [0; HEADER];
        put(&mut bytes, words.map(u32::to_le_bytes));
        Header(bytes)
    }
}

impl From<Header> for [u32; 12] {
    fn from(header: Header) -> [u32; 12] {
        words(&header.0)
    }
}

impl Header {
    fn sizes(&self) -> Sizes {
        let [_, _, _, _, plies, rows, counted, buckets, entries, summaries, cells, guide] =
            words::<12>(&self.0).map(|size| size as usize);
        let (plies, is_narrow) = (plies & !NARROW, plies & NARROW != 0);
        Sizes { plies, is_narrow, rows, counted, buckets, entries, summaries, cells, guide }
    }

    /// Half-moves kept of each game.
    pub fn plies(&self) -> usize {
        self.sizes().plies
    }

    /// How many rows count.
    pub fn counted(&self) -> usize {
        self.sizes().counted
    }

    /// The length of the whole index in bytes.
    pub fn index_len(&self) -> usize {
        Layout::new(self.sizes()).guide.end
    }
}

#[derive(Clone, Copy, Default)]
pub struct Sizes {
    pub plies: usize,
    pub is_narrow: bool,
    pub rows: usize,
    /// The rows that count come first, sorted by their moves.
    pub counted: usize,
    pub buckets: usize,
    pub entries: usize,
    pub summaries: usize,
    pub cells: usize,
    pub guide: usize,
}

pub struct Layout {
    pub header: Header,
    pub sizes: Sizes,
    /// Sorted.
    pub ids: Range<usize>,
    /// For each id, its row and its source.
    pub holders: Range<usize>,
    pub meta: Range<usize>,
    pub moves: Range<usize>,
    /// Where each bucket's entries begin, and where the last one's end.
    pub directory: Range<usize>,
    pub entries: Range<usize>,
    /// Sorted.
    pub summaries: Range<usize>,
    pub cells: Range<usize>,
    /// What the index knows of [others](super::guide).
    pub guide: Range<usize>,
}

impl Layout {
    pub fn new(sizes: Sizes) -> Layout {
        let Sizes { plies, is_narrow, rows, buckets, entries, summaries, cells, guide, .. } = sizes;
        let mut end = HEADER;
        let mut next = |length: usize| {
            end += length;
            end - length..end
        };
        Layout {
            header: Header([0; HEADER]),
            sizes,
            ids: next(8 * rows),
            holders: next(if is_narrow { 4 } else { 8 } * rows),
            meta: next(8 * rows),
            moves: next(2 * plies * rows),
            directory: next(4 * (buckets + 1)),
            entries: next(4 * entries),
            summaries: next(SUMMARY * summaries),
            cells: next(CELL * cells),
            guide: next(guide),
        }
    }

    pub fn of(header: &Header, length: usize) -> Result<Layout, Message> {
        if !header.0.starts_with(MAGIC) {
            return Err(message!("index-no-header"));
        }
        let [_, version] = words(&header.0);
        if version > VERSION {
            return Err(message!("index-newer", version));
        }
        let sizes @ Sizes { plies, rows, counted, buckets, entries, summaries, cells, .. } =
            header.sizes();
        let plausible = (1..=GameRows::MAX_PLIES).contains(&plies)
            && counted <= rows
            && buckets > 0
            && [rows, buckets, entries, summaries, cells].iter().all(|&size| size <= length);
        plausible
            .then(|| Layout { header: *header, ..Layout::new(sizes) })
            .filter(|layout| layout.guide.end == length)
            .ok_or_else(|| message!("index-length"))
    }
}

/// Writes the header in front of finished sections.
pub fn seal(bytes: &mut [u8], sizes: Sizes) {
    let Sizes { plies, is_narrow, rows, counted, buckets, entries, summaries, cells, guide } =
        sizes;
    let plies = plies + NARROW * usize::from(is_narrow);
    let words = [plies, rows, counted, buckets, entries, summaries, cells, guide];
    put(&mut bytes[CHECKED_FROM..HEADER], words.map(|size| (size as u32).to_le_bytes()));
    let checksum = xxh3_64(&bytes[CHECKED_FROM..]);
    bytes[..CHECKED_FROM]
        .copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes(), &checksum.to_le_bytes()].concat());
}

/// Fills a section with `items`.
pub fn put<const N: usize>(section: &mut [u8], items: impl IntoIterator<Item = [u8; N]>) {
    section.as_chunks_mut().0.iter_mut().zip(items).for_each(|(place, item)| *place = item);
}

/// The words of a [`CELL`]. The sums must fit them.
pub fn cell(class: Class, sum: &Tally) -> [u32; 7] {
    let Tally { white, draws, black, rated, rating_sum, expected_milli } = *sum;
    [class.0.into(), white, draws, black, rated, rating_sum, expected_milli].map(|sum| sum as u32)
}

/// The reverse of [`cell`].
#[inline]
pub fn read_cell(bytes: &[u8; CELL]) -> (Class, Tally) {
    let [class, sums @ ..] = words::<7>(bytes);
    let [white, draws, black, rated, rating_sum, expected_milli] = sums.map(u64::from);
    (Class(class), Tally { white, draws, black, rated, rating_sum, expected_milli })
}

/// The bucket that the high half of a hash chooses.
#[inline]
pub fn bucket(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

/// The entry for `row`, under bits of the hash that [`bucket`] does not use.
#[inline]
pub fn entry(hash: u64, row: usize) -> u32 {
    (hash as u32) >> ROW_BITS << ROW_BITS | row as u32
}
