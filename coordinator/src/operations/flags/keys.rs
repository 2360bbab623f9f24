//! The flags that choose a key table and scheme.

use std::path::{Path, PathBuf};

use tabiya_shared::{
    book::{Layout, Roots},
    keys::{CastlingMove, EnPassant, FirstSquare, Keys, KnownKey, Player, Scheme},
};

use crate::{
    error::Result,
    operations::books::{KeyHints, Opened, Preset, TABLE_HEADER},
};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct KeyArgs {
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
    known_key: Vec<KnownKey>,
    #[command(flatten)]
    scheme: SchemeArgs,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
struct SchemeArgs {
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
    fn adjust(&self, scheme: Scheme) -> Scheme {
        let scheme = self.key_scheme.map_or(scheme, Scheme::from);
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

impl KeyArgs {
    /// The keys for a new book in the folder `out`. What the flags leave out stays as that folder
    /// has it.
    pub fn keys_for(&self, out: Option<&Path>) -> Result<Keys> {
        self.hints().keys_for(out.map(|out| out.join(Layout::default().file_name())).as_deref())
    }

    /// The keys of the book at `path`. What the flags leave out is taken from the files beside it.
    pub fn keys_of(&self, path: &Path) -> Result<Keys> {
        self.hints().keys_of(path)
    }

    /// Reads the book at `path` with [its keys](KeyArgs::keys_of).
    pub fn open(&self, path: &Path) -> Result<Opened> {
        Opened::read(path, self.keys_of(path)?, &Roots::default())
    }

    pub fn hints(&self) -> KeyHints {
        let named = Some(self.scheme.clone()).filter(|named| *named != SchemeArgs::default());
        KeyHints {
            zobrist: self.zobrist.clone(),
            keys_like: self.keys_like.clone(),
            known: self.known_key.clone(),
            working_table: Some(TABLE_HEADER.into()),
            adjust: named.map(|named| Box::new(move |scheme| named.adjust(scheme)) as _),
        }
    }
}
