//! The keys under which a device looks positions up.
//!
//! A key is the XOR of values from a [`Table`], chosen by a [`Scheme`]. Both are data, because a
//! book with the wrong keys fails silently and every firmware reads its table in its own way.

mod infer;
mod known;
mod scheme;
mod table;

use std::{collections::BTreeSet, fmt};

pub use infer::{Evidence, NoScheme};
pub use known::{KnownKey, TELLING_LINE};
use scheme::State;
pub use scheme::{CastlingMove, EnPassant, FirstSquare, Player, Scheme, SchemeError};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, EnPassantMode, Move, Position, zobrist::Zobrist64};
pub use table::{Table, TableError};

use crate::{message, message::Message, packed_move::PackedMove};

/// A position's key on the device. Positions can share one, so it is never an identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeviceKey(pub u32);

impl fmt::Display for DeviceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.0)
    }
}

/// A position's key in a Polyglot book. It counts an en passant capture that a pin forbids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PolyglotKey(pub u64);

impl PolyglotKey {
    /// The key of `position`.
    pub fn of(position: &Chess) -> PolyglotKey {
        PolyglotKey(position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0)
    }
}

impl fmt::Display for PolyglotKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:016X}", self.0)
    }
}

/// All that decides a device's keys and move codes. The default is what a file means if it says
/// nothing, and a new book gets [`Keys::computed`].
///
/// ```
/// use tabiya_shared::{keys::{Keys, Scheme}, shakmaty::Chess};
///
/// let keys = Keys { scheme: Scheme::POLYGLOT, ..Keys::default() };
/// assert_eq!(keys.key(&Chess::default()).to_string(), "0x1691FC9C");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    /// The table, or `None` for the Polyglot numbers.
    pub table: Option<Table>,
    /// How the table is read.
    pub scheme: Scheme,
    /// Other schemes that fit the book from which `scheme` was inferred.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<Scheme>,
}

impl Keys {
    /// The keys that need no table in the firmware.
    pub fn computed() -> Keys {
        Keys { table: Some(Table::computed()), scheme: Scheme::POLYGLOT, rivals: Vec::new() }
    }

    /// Whether they are [`Keys::computed`].
    pub fn is_computed(&self) -> bool {
        self.is_like(&Keys::computed())
    }

    /// The table in use.
    pub fn table(&self) -> &Table {
        self.table.as_ref().unwrap_or_else(|| Table::polyglot())
    }

    /// The key of `position`.
    pub fn key(&self, position: &Chess) -> DeviceKey {
        let (table, scheme) = (self.table(), &self.scheme);
        DeviceKey(scheme.pieces(table, position.board()) ^ scheme.rest(table, &State::of(position)))
    }

    /// Whether `other` has the same table and scheme, whatever its rivals.
    pub fn is_like(&self, other: &Keys) -> bool {
        self.table() == other.table() && self.scheme == other.scheme
    }

    /// The code under which the device's book holds `m`.
    pub fn code(&self, m: Move) -> PackedMove {
        self.scheme.castling_move.code(m)
    }

    /// Whether a key is the low half of the position's Polyglot key.
    pub(crate) fn is_polyglot(&self) -> bool {
        self.table() == Table::polyglot()
            && Scheme { castling_move: CastlingMove::Rook, ..self.scheme } == Scheme::POLYGLOT
    }

    /// Whether all the [`rivals`](Keys::rivals) give `position` the same key, and `m` the same code.
    pub fn is_certain(&self, position: &Chess, m: Option<Move>) -> bool {
        let (table, ours, state) = (self.table(), &self.scheme, State::of(position));
        let rest = ours.rest(table, &state);
        self.rivals.iter().all(|rival| {
            rival.layout() == ours.layout()
                && rival.rest(table, &state) == rest
                && m.is_none_or(|m| rival.castling_move.code(m) == self.code(m))
        })
    }

    /// Each setting on which the rivals disagree, with the values that it could have.
    pub fn undetermined(&self) -> Vec<Message> {
        let rivals: Vec<_> = self.rivals.iter().map(Scheme::settings).collect();
        let describe = |(index, (setting, own)): (usize, (&str, String))| {
            let mut values: BTreeSet<&String> = rivals.iter().map(|all| &all[index].1).collect();
            values.insert(&own);
            let or = |one: Message, other: Message| message!("key-either", one, other);
            let values = match values.len() {
                1 => return None,
                2..=4 => values.into_iter().cloned().map(Message::Text).reduce(or)?,
                count => message!("key-orders", count),
            };
            Some(message!("key-undetermined", setting = Message::setting(setting), values))
        };
        self.scheme.settings().into_iter().enumerate().filter_map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    fn end(fen: Option<&str>, moves: &str) -> Chess {
        Line::parse(fen, moves).unwrap().end()
    }

    #[test]
    fn the_polyglot_scheme_gives_the_low_half_of_polyglot_keys() {
        let keys = Keys { scheme: Scheme::POLYGLOT, ..Keys::default() };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let mut position = Chess::default();
            for _ in 0..80 {
                assert_eq!(keys.key(&position).0, PolyglotKey::of(&position).0 as u32);
                let Some(m) = random.choice(position.legal_moves()) else { break };
                position.play_unchecked(m);
            }
        }
    }

    #[test]
    fn a_pinned_pawn_counts_for_polyglot_but_is_no_legal_capture() {
        let pushed = end(Some("8/8/8/8/k2p3R/8/4P3/4K3 w -"), "e4");
        let quiet = end(Some("8/8/8/8/k2pP2R/8/8/4K3 b -"), "");
        assert_ne!(PolyglotKey::of(&pushed), PolyglotKey::of(&quiet));
        let counts = |en_passant| {
            let keys =
                Keys { scheme: Scheme { en_passant, ..Scheme::default() }, ..Keys::default() };
            keys.key(&pushed) != keys.key(&quiet)
        };
        assert_eq!(
            EnPassant::ALL.iter().copied().map(counts).collect::<Vec<_>>(),
            [false, true, true, false]
        );
    }
}
