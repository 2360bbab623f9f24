//! Which of a table's values make up a position's key.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{Board, CastlingMode, Chess, Color, Move, Position, Square, uci::UciMove};

use super::Table;
use crate::{error_enum, message, message::Message, packed_move::PackedMove, text::choice};

error_enum! {
    /// A setting of a scheme that cannot be.
    #[derive(Debug)]
    pub enum SchemeError {
        Castling = "key-castling-range",
        EnPassant = "key-en-passant-range",
    }
}

fn choose_from(choices: &[impl ToString]) -> Message {
    let words: Vec<String> = choices.iter().map(ToString::to_string).collect();
    message!("key-choices", words = words.join(", "))
}

choice! {
    /// A colour.
    Player {
        /// White.
        White = "white",
        /// Black.
        Black = "black",
    } else choose_from(Player::ALL)
}

choice! {
    /// The square that is numbered 0 in keys. Moves always count from a1.
    FirstSquare {
        /// a1, b1, … h8.
        A1 = "a1",
        /// a8, b8, … h1.
        A8 = "a8",
    } else choose_from(FirstSquare::ALL)
}

choice! {
    /// When the file of a double pawn push is part of the key.
    EnPassant {
        /// Never.
        Never = "never",
        /// After every double push.
        Always = "always",
        /// When an enemy pawn stands beside the pawn, as in Polyglot.
        Adjacent = "adjacent",
        /// When the capture is legal.
        Legal = "legal",
    } else choose_from(EnPassant::ALL)
}

choice! {
    /// The target square of a castling move.
    CastlingMove {
        /// The rook's square, as in Polyglot.
        Rook = "e8h8",
        /// The king's new square.
        King = "e8g8",
    } else choose_from(CastlingMove::ALL)
}

/// A reading of a [`Table`]. A piece's value is at `(2 × type + colour) × 64 + square`, with pawns
/// as type 0, and the value of the turn is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scheme {
    /// The colour that is numbered 0.
    pub first_color: Player,
    /// The square that is numbered 0.
    pub first_square: FirstSquare,
    /// Whose turn adds the last value.
    pub turn: Player,
    /// Where the values of the rights K, Q, k and q are.
    pub castling: [u16; 4],
    /// When en passant counts.
    pub en_passant: EnPassant,
    /// Where the value of the a-file is, with the other seven after it.
    pub en_passant_index: u16,
    /// How castling is written.
    pub castling_move: CastlingMove,
}

/// The literal reading of the Python tools' manual.
impl Default for Scheme {
    fn default() -> Scheme {
        Scheme {
            first_color: Player::White,
            first_square: FirstSquare::A1,
            turn: Player::Black,
            castling: [777, 778, 779, 780],
            en_passant: EnPassant::Never,
            en_passant_index: 768,
            castling_move: CastlingMove::Rook,
        }
    }
}

/// What a key can depend on besides the pieces.
pub(super) struct State {
    turn: Color,
    rights: [bool; 4],
    /// The en passant square under each of [`EnPassant::ALL`].
    passed: [Option<Square>; 4],
}

impl State {
    pub(super) fn of(position: &Chess) -> State {
        let rooks = position.castles().castling_rights();
        State {
            turn: position.turn(),
            rights: [Square::H1, Square::A1, Square::H8, Square::A8].map(|at| rooks.contains(at)),
            passed: [
                None,
                position.maybe_ep_square(),
                position.pseudo_legal_ep_square(),
                position.legal_ep_square(),
            ],
        }
    }
}

impl Scheme {
    /// The reading of the Polyglot format.
    pub const POLYGLOT: Scheme = Scheme {
        first_color: Player::Black,
        first_square: FirstSquare::A1,
        turn: Player::White,
        castling: [768, 769, 770, 771],
        en_passant: EnPassant::Adjacent,
        en_passant_index: 772,
        castling_move: CastlingMove::Rook,
    };

    /// Refuses indices that lie among the pieces' values or past the table.
    pub fn check(&self) -> Result<(), SchemeError> {
        if !self.castling.iter().all(|index| (768..=780).contains(index)) {
            return Err(SchemeError::Castling);
        }
        if !(768..=773).contains(&self.en_passant_index) {
            return Err(SchemeError::EnPassant);
        }
        Ok(())
    }

    /// The settings that choose this scheme whole, by their flags' names, with their values.
    pub fn settings(&self) -> [(&'static str, String); 7] {
        let castling = self.castling.map(|index| index.to_string()).join(",");
        [
            ("key-first-color", self.first_color.to_string()),
            ("key-first-square", self.first_square.to_string()),
            ("key-turn", self.turn.to_string()),
            ("key-castling", castling),
            ("key-en-passant", self.en_passant.to_string()),
            ("key-en-passant-index", self.en_passant_index.to_string()),
            ("castling-move", self.castling_move.to_string()),
        ]
    }

    /// Which of the four numberings of the pieces this is.
    pub(super) fn layout(&self) -> usize {
        self.first_color as usize * 2 + self.first_square as usize
    }

    /// The pieces' part of a key.
    pub(super) fn pieces(&self, table: &Table, board: &Board) -> u32 {
        let flip = if self.first_square == FirstSquare::A8 { 56 } else { 0 };
        let first = board.by_color(Color::from_white(self.first_color == Player::White));
        let mut key = 0;
        for (kind, role) in shakmaty::Role::ALL.into_iter().enumerate() {
            for square in board.by_role(role) {
                let piece = 2 * kind + usize::from(!first.contains(square));
                key ^= table.value(piece * 64 + (usize::from(square) ^ flip));
            }
        }
        key
    }

    /// The part of a key that is not the pieces'.
    pub(super) fn rest(&self, table: &Table, state: &State) -> u32 {
        let mut key = 0;
        if state.turn.is_white() == (self.turn == Player::White) {
            key ^= table.value(Table::LEN - 1);
        }
        for right in (0..4).filter(|&right| state.rights[right]) {
            key ^= table.value(self.castling[right].into());
        }
        if let Some(square) = state.passed[self.en_passant as usize] {
            key ^= table.value(usize::from(self.en_passant_index) + usize::from(square.file()));
        }
        key
    }
}

impl CastlingMove {
    pub(crate) fn code(self, m: Move) -> PackedMove {
        match (self, m.to_uci(CastlingMode::Standard)) {
            (CastlingMove::King, UciMove::Normal { from, to, promotion }) => {
                PackedMove::new(from, to, promotion)
            }
            _ => m.into(),
        }
    }
}

/// The flags that choose the scheme.
impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags =
            self.settings().map(|(name, value)| format!("{} {value}", Message::setting(name)));
        f.write_str(&flags.join(" "))
    }
}
