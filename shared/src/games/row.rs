//! Games cut down to what counting needs, in rows of one size.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Position};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{FOLDS, GameMeta};
use crate::packed_move::PackedMove;

/// Names a game in every source: its Lichess id, or else a 63-bit hash of what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameId(pub u64);

impl GameId {
    /// The eight letters and digits of a Lichess id, which leave the top bit clear.
    pub(crate) fn lichess(id: &[u8]) -> Option<GameId> {
        let id: [u8; 8] = id.try_into().ok()?;
        id.iter().all(u8::is_ascii_alphanumeric).then(|| GameId(u64::from_be_bytes(id)))
    }

    pub(crate) fn hashed(hash: u64) -> GameId {
        GameId(hash | 1 << 63)
    }

    /// Whether equal games in one source are copies that each count, as they are with no Lichess
    /// id.
    pub fn allows_copies(self) -> bool {
        self.0 >> 63 == 1
    }

    /// The id of the game's `nth` copy within a source, from 0.
    pub fn copy(self, nth: u32) -> GameId {
        if nth == 0 { self } else { GameId::hashed(self.mixed(u64::from(nth))) }
    }

    /// Evenly spread bits that depend on the id and on `seed`.
    pub fn mixed(self, seed: u64) -> u64 {
        xxh3_64_with_seed(&self.0.to_le_bytes(), seed)
    }

    /// Which of the [`FOLDS`] the game falls into.
    pub fn fold(self) -> usize {
        (self.mixed(0) % FOLDS as u64) as usize
    }
}

/// A store's number for one of its sources.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct SourceId(pub u32);

/// One game as one source holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameRow<'a> {
    pub id: GameId,
    /// Who holds it.
    pub source: SourceId,
    /// Whether this is the row that counts, among those of all sources that hold the game.
    pub counted: bool,
    /// Its result, ratings, speed and month.
    pub meta: GameMeta,
    /// Its moves: packed, big-endian, and padded with zeros, so that bytes sort as lines do.
    pub packed: &'a [u8],
}

impl<'a> GameRow<'a> {
    /// What the row says of the game. Where sources disagree, the greatest content counts, which
    /// does not depend on the order in which they were read.
    pub fn content(&self) -> (&'a [u8], GameMeta) {
        (self.packed, self.meta)
    }

    pub fn moves(&self) -> impl Iterator<Item = PackedMove> + 'a {
        unpack(self.packed)
    }

    /// Whether the moves can be played from the initial position.
    pub fn is_legal(&self) -> bool {
        let mut position = Chess::default();
        let mut play = |packed: PackedMove| {
            let legal = packed.to_move(&position).filter(|&m| PackedMove::from(m) == packed);
            legal.map(|m| position.play_unchecked(m)).is_some()
        };
        self.moves().all(&mut play)
    }
}

/// The moves of a row, without its padding.
#[inline]
pub(super) fn unpack(moves: &[u8]) -> impl Iterator<Item = PackedMove> + '_ {
    moves
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| PackedMove(u16::from_be_bytes(bytes)))
        .take_while(|&m| m != PackedMove::NONE)
}

/// How many moves two rows begin with alike.
#[inline]
pub(super) fn shared_moves(a: &[u8], b: &[u8]) -> usize {
    unpack(a).zip(unpack(b)).take_while(|(a, b)| a == b).count()
}

/// A list of [`GameRow`]s whose bytes are also its form on the wire.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameRows {
    plies: usize,
    rows: Vec<u8>,
}

/// The id, the [`GameMeta`], and the source with the flag that is set on a row that does not count.
const HEAD: usize = 20;
const SHADOWED: u32 = 1 << 31;

impl GameRows {
    /// The most half-moves that a row may keep.
    pub const MAX_PLIES: usize = 100;

    /// An empty list of games of at most `plies` half-moves.
    pub fn new(plies: usize) -> GameRows {
        GameRows { plies, rows: Vec::new() }
    }

    /// The list that [`into_bytes`](GameRows::into_bytes) gave, unless the sizes are wrong.
    pub fn from_bytes(plies: usize, rows: Vec<u8>) -> Option<GameRows> {
        ((1..=GameRows::MAX_PLIES).contains(&plies) && rows.len().is_multiple_of(HEAD + 2 * plies))
            .then_some(GameRows { plies, rows })
    }

    /// The rows, end to end.
    pub fn into_bytes(self) -> Vec<u8> {
        self.rows
    }

    /// Half-moves kept of each game.
    pub fn plies(&self) -> usize {
        self.plies
    }

    /// The size of one row.
    pub fn row_bytes(&self) -> usize {
        HEAD + 2 * self.plies
    }

    pub fn len(&self) -> usize {
        self.rows.len() / self.row_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn reserve(&mut self, games: usize) {
        self.rows.reserve(games * self.row_bytes());
    }

    pub fn get(&self, row: usize) -> GameRow<'_> {
        let (head, moves) = self.rows[row * self.row_bytes()..][..self.row_bytes()].split_at(HEAD);
        let (words, rest) = head.as_chunks::<8>();
        let source = u32::from_le_bytes(rest.as_chunks().0[0]);
        let (id, meta) =
            (GameId(u64::from_le_bytes(words[0])), GameMeta(u64::from_le_bytes(words[1])));
        GameRow {
            id,
            source: SourceId(source & !SHADOWED),
            counted: source & SHADOWED == 0,
            meta,
            packed: moves,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = GameRow<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The rows in the order of their games' moves. The order of equal moves does not depend on
    /// the order in which the games were added.
    pub fn by_moves(&self) -> Vec<usize> {
        // The first six moves and the row fit one integer, which sorts fastest.
        let key = |row: usize| {
            let (moves, mut bytes) = (self.get(row).packed, [0; 16]);
            let length = moves.len().min(12);
            bytes[..length].copy_from_slice(&moves[..length]);
            u128::from_be_bytes(bytes) | row as u128
        };
        let mut keys: Vec<u128> = (0..self.len()).map(key).collect();
        keys.sort_unstable();
        let row = |key: u128| key as u32 as usize;
        for equal in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            equal.sort_unstable_by_key(|&key| {
                let game = self.get(row(key));
                (game.packed, game.id, game.source, game.meta)
            });
        }
        keys.into_iter().map(row).collect()
    }

    /// Adds a game from a list or an index with as many plies.
    pub fn add(&mut self, game: GameRow<'_>) {
        assert_eq!(game.packed.len(), 2 * self.plies);
        let flag = if game.counted { 0 } else { SHADOWED };
        self.add_head(game.id, game.meta, game.source.0 | flag);
        self.rows.extend_from_slice(game.packed);
    }

    /// The list of `games`, each of which has `plies` half-moves.
    pub fn of<'a>(plies: usize, games: impl IntoIterator<Item = GameRow<'a>>) -> GameRows {
        let mut list = GameRows::new(plies);
        games.into_iter().for_each(|game| list.add(game));
        list
    }

    /// Adds a game that counts and has no source yet. Moves past the limit are left out.
    pub fn push(&mut self, id: GameId, meta: GameMeta, moves: &[PackedMove]) {
        self.add_head(id, meta, 0);
        let start = self.rows.len();
        self.rows.resize(start + 2 * self.plies, 0);
        for (bytes, m) in self.rows[start..].as_chunks_mut().0.iter_mut().zip(moves) {
            *bytes = m.0.to_be_bytes();
        }
    }

    #[inline]
    fn add_head(&mut self, id: GameId, meta: GameMeta, source: u32) {
        self.rows.extend_from_slice(&id.0.to_le_bytes());
        self.rows.extend_from_slice(&meta.0.to_le_bytes());
        self.rows.extend_from_slice(&source.to_le_bytes());
    }

    /// The rows in so many equal `parts`.
    pub fn split(mut self, parts: usize) -> Vec<GameRows> {
        let (plies, size) = (self.plies, self.len() / parts * self.row_bytes());
        let last = |part| GameRows { plies, rows: self.rows.split_off(part * size) };
        let mut split = Vec::from_iter((1..parts).rev().map(last));
        split.push(self);
        split
    }

    /// Adds all of `other`, which has as many plies.
    pub fn append(&mut self, other: GameRows) {
        assert_eq!(other.plies, self.plies);
        if self.is_empty() { *self = other } else { self.rows.extend_from_slice(&other.rows) }
    }
}
