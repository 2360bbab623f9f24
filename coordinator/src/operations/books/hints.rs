//! What the user says of a device's keys: the flags that choose a key table and scheme.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tabiya_shared::keys::{CastlingMove, EnPassant, FirstSquare, KnownKey, Player, Scheme};

use super::firmware::TABLE_HEADER;

/// A scheme that has a name.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Literal,
    Polyglot,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct KeyHints {
    /// The firmware's zobrist_table.h, `polyglot` for the Polyglot numbers, or `computed` for keys
    /// that need no table [default: the table of the book's folder or of the working folder, or else
    /// computed; with another key flag, polyglot]
    #[arg(long, value_name = "FILE", help_heading = "Keys")]
    pub zobrist: Option<PathBuf>,
    /// Use the key scheme of this book_session.json
    #[arg(long, value_name = "FILE", help_heading = "Keys")]
    pub keys_like: Option<PathBuf>,
    /// Find the key scheme from a key that the firmware computes, such as "1. e4 e6 2. Ke2 d5=0x1234ABCD"
    #[arg(long, value_name = "POSITION=KEY", help_heading = "Keys")]
    pub known_key: Vec<KnownKey>,
    #[command(flatten)]
    pub scheme: SchemeArgs,
    /// Where the firmware's table would lie in the user's working folder. A request has none.
    #[arg(skip = Some(PathBuf::from(TABLE_HEADER)))]
    pub working_table: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct SchemeArgs {
    /// The scheme that the flags below adjust [default: that of the book's folder, or else literal]
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Keys")]
    key_scheme: Option<Preset>,
    /// The colour numbered 0 in the table: white or black
    #[arg(long, value_name = "COLOR", help_heading = "Keys")]
    key_first_color: Option<Player>,
    /// The square numbered 0 in the table: a1 or a8
    #[arg(long, value_name = "SQUARE", help_heading = "Keys")]
    key_first_square: Option<FirstSquare>,
    /// Whose turn adds the table's last value: white or black
    #[arg(long, value_name = "COLOR", help_heading = "Keys")]
    key_turn: Option<Player>,
    /// The indices of the rights K, Q, k and q, such as 777,778,779,780
    #[arg(long, value_name = "K,Q,k,q", value_parser = four_indices, help_heading = "Keys")]
    key_castling: Option<[u16; 4]>,
    /// When a double push counts: never, always, adjacent or legal
    #[arg(long, value_name = "WHEN", help_heading = "Keys")]
    key_en_passant: Option<EnPassant>,
    /// The index of the a-file's en passant value
    #[arg(long, value_name = "N", help_heading = "Keys")]
    key_en_passant_index: Option<u16>,
    /// How the book spells castling: e8h8 or e8g8
    #[arg(long, value_name = "MOVE", help_heading = "Keys")]
    castling_move: Option<CastlingMove>,
}

fn four_indices(text: &str) -> Result<[u16; 4], &'static str> {
    let words = text.split([',', ';', ' ']).filter(|word| !word.is_empty());
    let indices: Option<Vec<u16>> = words.map(|word| word.parse::<u16>().ok()).collect();
    indices.and_then(|all| all.try_into().ok()).ok_or("give four indices, such as 777,778,779,780")
}

impl SchemeArgs {
    pub fn of(key_scheme: Option<Preset>) -> SchemeArgs {
        SchemeArgs { key_scheme, ..SchemeArgs::default() }
    }

    pub(super) fn is_named(&self) -> bool {
        *self != SchemeArgs::default()
    }

    /// `scheme` with the parts that the user has named.
    pub(super) fn adjust(&self, scheme: Scheme) -> Scheme {
        let scheme = match self.key_scheme {
            Some(Preset::Literal) => Scheme::default(),
            Some(Preset::Polyglot) => Scheme::POLYGLOT,
            None => scheme,
        };
        Scheme {
            first_color: self.key_first_color.unwrap_or(scheme.first_color),
            first_square: self.key_first_square.unwrap_or(scheme.first_square),
            turn: self.key_turn.unwrap_or(scheme.turn),
            castling: self.key_castling.unwrap_or(scheme.castling),
            en_passant: self.key_en_passant.unwrap_or(scheme.en_passant),
            en_passant_index: self.key_en_passant_index.unwrap_or(scheme.en_passant_index),
            castling_move: self.castling_move.unwrap_or(scheme.castling_move),
        }
    }
}
