//! A batch of games that can be asked about any position.
//!
//! The games are sorted by their moves, so those that share a move order stand together. A hash
//! table leads from a position to the first game of each such run. It keeps 14 bits of the hash
//! beyond the bucket; replaying the game settles whether it really gets there. A game that is alone
//! in a rare pawn structure has one entry for all its positions there. Long runs also have their sums
//! ready, by class. An index never changes once it is built.

mod blocks;
mod build;
mod guide;
mod layout;
mod lookup;
mod opening;
mod replay;
mod runs;
mod table;

use std::{ops::Range, sync::OnceLock};

use blocks::Verifier;
use bytes::Bytes;
pub use guide::GuideBuilder;
pub use layout::Header;
use layout::Layout;
pub use lookup::Counting;
use opening::Opening;
use shakmaty::Chess;
use xxhash_rust::xxh3::xxh3_64;

use super::{Counts, Filter, GameCounts, GameId, GameMeta, GameRow, SourceId, row::unpack};
use crate::{message, message::Message};

/// An index over bytes in memory or in a mapped file. Damaged bytes give wrong counts, never a
/// panic. [`verify`](Index::verify) looks for them everywhere, and an index that is
/// [opened with its checksums](Index::open_checked) notices them in whatever it reads.
pub struct Index {
    bytes: Bytes,
    layout: Layout,
    verifier: Option<Verifier>,
    opening: OnceLock<Opening>,
}

impl Index {
    /// The most games in one index.
    pub const MAX_GAMES: usize = 1 << layout::ROW_BITS;

    /// Opens the bytes of an index, reading only their header.
    pub fn open(bytes: impl Into<Bytes>) -> Result<Index, Message> {
        let bytes = bytes.into();
        let header = Header(*bytes.first_chunk().unwrap_or(&[0; _]));
        let layout = Layout::of(&header, bytes.len())?;
        Ok(Index { layout, bytes, verifier: None, opening: OnceLock::new() })
    }

    /// The first bytes.
    pub fn header(&self) -> Header {
        self.layout.header
    }

    /// Checks every byte against the checksum.
    pub fn verify(&self) -> Result<(), Message> {
        let (head, rest) = self.bytes.split_at(layout::CHECKED_FROM);
        let is_sound = head.ends_with(&xxh3_64(rest).to_le_bytes());
        is_sound.then_some(()).ok_or_else(|| message!("index-checksum"))
    }

    pub fn into_bytes(self) -> Bytes {
        self.bytes
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Half-moves kept of each game.
    pub fn plies(&self) -> usize {
        self.layout.sizes.plies
    }

    /// How many rows there are, whether they count or not.
    pub fn rows(&self) -> usize {
        self.layout.sizes.rows
    }

    /// How many of them count.
    pub fn counted(&self) -> usize {
        self.layout.sizes.counted
    }

    /// The rows' ids, in ascending order.
    pub fn ids(&self) -> impl Iterator<Item = GameId> + '_ {
        self.items(&self.layout.ids, 0..self.rows())
            .iter()
            .map(|&id| GameId(u64::from_le_bytes(id)))
    }

    /// The rows, in the order of their ids.
    pub fn games(&self) -> impl Iterator<Item = GameRow<'_>> {
        (0..self.rows()).filter_map(|rank| self.game(rank))
    }

    /// The [packed moves](GameRow::packed) of every `step`th row.
    pub fn sample_moves(&self, step: usize) -> impl Iterator<Item = &[u8]> {
        (0..self.rows()).step_by(step).map(|row| self.moves(row))
    }

    /// The rows whose packed moves sort from `moves.start` to just before `moves.end`.
    pub fn games_between(&self, moves: Range<&[u8]>) -> impl Iterator<Item = GameRow<'_>> {
        let parts = [0..self.counted(), self.counted()..self.rows()].map(|rows| {
            let first = |bound| gallop(rows.clone(), |row| self.moves(row) < bound);
            first(moves.start)..first(moves.end)
        });
        let ranks = if parts.iter().all(Range::is_empty) { 0 } else { self.rows() };
        (0..ranks).filter_map(move |rank| {
            let (row, _) = self.holder(rank)?;
            parts.iter().any(|rows| rows.contains(&row)).then(|| self.game(rank))?
        })
    }

    /// Visits the rows of the games in `wanted`, which is sorted.
    pub fn find<'a>(&'a self, wanted: &[GameId], mut found: impl FnMut(GameRow<'a>)) {
        let id = |rank| self.item(&self.layout.ids, rank).map(|&id| GameId(u64::from_le_bytes(id)));
        let mut rank = 0;
        for &wanted in wanted {
            rank = gallop(rank..self.rows(), |rank| id(rank) < Some(wanted));
            let equal = (rank..self.rows()).take_while(|&rank| id(rank) == Some(wanted));
            equal.filter_map(|rank| self.game(rank)).for_each(&mut found);
        }
    }

    /// The row and the source of the id at `rank`.
    #[inline]
    fn holder(&self, rank: usize) -> Option<(usize, SourceId)> {
        let [row, source] = if self.layout.sizes.is_narrow {
            let word = u32::from_le_bytes(*self.item(&self.layout.holders, rank)?);
            [word % Index::MAX_GAMES as u32, word >> layout::ROW_BITS]
        } else {
            words(self.item::<8>(&self.layout.holders, rank)?)
        };
        Some((row as usize, SourceId(source)))
    }

    fn game(&self, rank: usize) -> Option<GameRow<'_>> {
        let (row, source) = self.holder(rank)?;
        Some(GameRow {
            id: GameId(u64::from_le_bytes(*self.item(&self.layout.ids, rank)?)),
            source,
            counted: row < self.counted(),
            meta: GameMeta(u64::from_le_bytes(*self.item(&self.layout.meta, row)?)).with_fold(0),
            packed: Some(self.moves(row)).filter(|moves| !moves.is_empty())?,
        })
    }

    /// What the games that count have in common. They are sorted, so the first and last tell.
    fn opening(&self) -> &Opening {
        self.opening.get_or_init(|| {
            let rows = [0, self.counted().saturating_sub(1)];
            let [first, last] =
                rows.map(|row| unpack(if row < self.counted() { self.moves(row) } else { &[] }));
            Opening::new(first.zip(last).map_while(|(a, b)| (a == b).then_some(a)))
        })
    }

    /// Nothing if the row is damaged.
    #[inline]
    fn moves(&self, row: usize) -> &[u8] {
        let start = self.layout.moves.start + row * 2 * self.plies();
        self.read(start..start + 2 * self.plies())
    }

    #[inline]
    fn item<const N: usize>(&self, section: &Range<usize>, place: usize) -> Option<&[u8; N]> {
        self.items(section, place..place + 1).first()
    }

    /// Nothing if they are damaged, or lie outside the section.
    #[inline]
    fn items<const N: usize>(&self, section: &Range<usize>, places: Range<usize>) -> &[[u8; N]] {
        if places.start > places.end || places.end > section.len() / N {
            return &[];
        }
        self.read(section.start + N * places.start..section.start + N * places.end).as_chunks().0
    }

    /// The one way to the bytes, so that none is used unverified.
    #[inline]
    fn read(&self, range: Range<usize>) -> &[u8] {
        let bytes = &self.bytes;
        let passes = self.verifier.as_ref().is_none_or(|verifier| verifier.passes(bytes, &range));
        if passes { &bytes[range] } else { &[] }
    }
}

impl GameCounts for Index {
    fn counts(&self, position: &Chess) -> Counts {
        let mut counting = Counting::new(position, &Filter::default());
        counting.add(self);
        counting.finish()
    }
}

/// The first `N` little-endian words of `bytes`.
#[inline]
fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]))
}

/// The end of the leading part of `range` for which `holds` is true, found in time that grows with
/// the logarithm of that part's length.
#[inline]
fn gallop(range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut step) = (range.start, 1);
    while low + step <= range.end && holds(low + step - 1) {
        low += step;
        step *= 2;
    }
    let mut high = (low + step - 1).min(range.end);
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { low = middle + 1 } else { high = middle }
    }
    low
}
