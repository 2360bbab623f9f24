//! One move of a book.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};

use crate::{
    keys::{DeviceKey, Keys, PolyglotKey},
    line::Line,
    notation,
    packed_move::PackedMove,
};

/// "In this position, play this move." An entry from a file is kept as it was found, so its
/// position may be unknown, its key wrong or its move illegal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// A way to the position, if one is known.
    pub line: Option<Line>,
    /// The move.
    pub code: PackedMove,
    /// Its share among the position's moves. A move of weight 0 is never played.
    pub weight: u32,
    /// The key that its file gave it. It is written back as it is to formats with such keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<StoredKey>,
}

/// A key as a file holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredKey {
    /// From a C array, a packed book or a session.
    Device(DeviceKey),
    /// From a Polyglot book.
    Polyglot(PolyglotKey),
}

impl StoredKey {
    /// The key that a file of the same kind gives to `position`.
    pub(super) fn alike(self, position: &Chess, keys: &Keys) -> StoredKey {
        match self {
            StoredKey::Device(_) => StoredKey::Device(keys.key(position)),
            StoredKey::Polyglot(_) => StoredKey::Polyglot(PolyglotKey::of(position)),
        }
    }
}

impl fmt::Display for StoredKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            StoredKey::Device(key) => key.fmt(f),
            StoredKey::Polyglot(key) => key.fmt(f),
        }
    }
}

impl Entry {
    /// Play `m` at the end of `line`.
    pub fn new(line: Line, m: Move, weight: u32) -> Entry {
        Entry { line: Some(line), code: m.into(), weight, key: None }
    }

    /// Play the last move of `line`, if it has one.
    pub fn ending(line: &Line, weight: u32) -> Option<Entry> {
        let (&m, before) = line.moves.split_last()?;
        Some(Entry::new(line.prefix(before.len()), m, weight))
    }

    /// A row of a file that holds no positions.
    pub(super) fn stored(key: StoredKey, code: PackedMove, weight: u16) -> Entry {
        Entry { line: None, code, weight: weight.into(), key: Some(key) }
    }

    /// The position, if it is known.
    pub fn position(&self) -> Option<Chess> {
        self.line.as_ref().map(Line::end)
    }

    /// The position and the move, if the one is known and the other legal.
    pub fn step(&self) -> Option<(Chess, Move)> {
        let position = self.position()?;
        self.code.to_move(&position).map(|m| (position, m))
    }

    /// The line with the move at its end, if the one is known and the other legal.
    pub fn played(&self) -> Option<Line> {
        Some(self.line.as_ref()?.then(self.step()?.1))
    }

    /// The move in UCI and in SAN. Without a position to play it in, both are its bare squares.
    pub fn spellings(&self) -> (String, String) {
        match self.step() {
            Some((position, m)) => (notation::uci(m), notation::san(&position, m)),
            None => (self.code.to_uci().to_string(), self.code.to_uci().to_string()),
        }
    }

    /// The way to its position, or else its key.
    pub fn place(&self) -> String {
        self.line.as_ref().map(label).or(self.key.map(|key| key.to_string())).unwrap_or_default()
    }

    /// Whether its file gave it a device key that `keys` does not give its position.
    pub fn is_keyed_otherwise(&self, keys: &Keys) -> bool {
        matches!((self.key, self.position()), (Some(StoredKey::Device(key)), Some(at)) if keys.key(&at) != key)
    }

    /// The key that its file gave it, or else the device's key of its position.
    pub fn shown_key(&self, keys: &Keys) -> Option<StoredKey> {
        self.key.or_else(|| Some(StoredKey::Device(keys.key(&self.position()?))))
    }
}

/// A line as users read it, with its FEN first unless it starts from the initial position.
pub fn label(line: &Line) -> String {
    if line.start == Chess::default() {
        return line.to_string();
    }
    format!("[FEN \"{}\"] {line}", crate::position::fen(&line.start)).trim_end().to_owned()
}

/// The line and the move, or the key and the move's squares.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let squares = self.code.to_uci();
        match (self.played(), &self.line, self.key) {
            (Some(played), ..) => f.write_str(&label(&played)),
            (None, Some(line), _) if !label(line).is_empty() => {
                write!(f, "{squares} after {}", label(line))
            }
            (None, _, Some(key)) => write!(f, "{squares} under {key}"),
            (None, _, None) => write!(f, "{squares}"),
        }
    }
}
