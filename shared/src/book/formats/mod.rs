//! The book formats. A new one is a file here, a variant of `Format` and a row of `NAMES`.

mod abk;
mod array;
mod document;
mod epd;
mod layout;
mod packed;
mod pgn;
mod polyglot;

use std::path::Path;

pub use document::Document;
pub use epd::{EpdRow, read_positions};
pub use layout::Layout;
use serde::{Deserialize, Serialize};

use super::{Book, BookError, Session, Written};
use crate::keys::Keys;

/// The keys that a format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// The device's, of 32 bits.
    Device,
    /// Polyglot's, of 64 bits.
    Polyglot,
}

/// A kind of book file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// C source with 8-byte rows.
    Array,
    /// C source with a packed bit stream.
    Packed,
    /// The Python editor's JSON.
    #[default]
    Session,
    /// Polyglot's binary format.
    Polyglot,
    /// PGN with variations.
    Pgn,
    /// EPD with `bm` operations.
    Epd,
    /// Arena's tree of moves.
    Abk,
}

/// In the order of the variants: what people call each format, what a build or an export calls its
/// file, and the extensions of its files, the usual one first.
const NAMES: [(Format, &str, &str, &[&str]); 7] = [
    (Format::Array, "C array", "debut_book.c", &["c", "h", "cpp"]),
    (Format::Packed, "Packed C array", "debut_book_packed.c", &["c", "h", "cpp"]),
    (Format::Session, "Session", "book_session.json", &["json"]),
    (Format::Polyglot, "Polyglot", "book.bin", &["bin"]),
    (Format::Pgn, "PGN", "book.pgn", &["pgn"]),
    (Format::Epd, "EPD", "book.epd", &["epd", "fen"]),
    (Format::Abk, "Arena", "book.abk", &["abk"]),
];

/// A format as it is offered to users.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct FormatInfo {
    /// Which it is.
    pub name: Format,
    /// What people call it.
    pub label: &'static str,
    /// Its usual extension, with no dot.
    pub ending: &'static str,
    /// What a build or an export calls its file.
    pub file_name: &'static str,
    /// Whether books can be written in it.
    pub writable: bool,
}

impl Format {
    /// Every format.
    pub fn list() -> Vec<FormatInfo> {
        NAMES.iter().map(|(format, ..)| format.info()).collect()
    }

    /// Its names, and whether it can be written.
    pub fn info(self) -> FormatInfo {
        let (name, label, file_name, endings) = NAMES[self as usize];
        FormatInfo { name, label, ending: endings[0], file_name, writable: self != Format::Abk }
    }

    /// Itself, unless it can only be read.
    pub fn writable(self) -> Result<Format, BookError> {
        let FormatInfo { label, writable, .. } = self.info();
        writable.then_some(self).ok_or(BookError::ReadOnly { format: label })
    }

    /// The format of a file so named. C source has the layout that its name ends in, or else the
    /// default; on reading, its content decides.
    pub fn of(path: &Path) -> Result<Format, BookError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
        let found = NAMES.iter().find(|(.., endings)| endings.contains(&ending));
        let (format, ..) = found.ok_or_else(Format::unknown)?;
        let named = Layout::all().find(|layout| stem.ends_with(&layout.to_string()));
        Ok(format.in_layout(named))
    }

    /// The usual extensions, for a sentence: all but the last, parted by commas, and the last.
    pub fn endings() -> (String, String) {
        let mut all: Vec<_> = Format::list().iter().map(|one| format!(".{}", one.ending)).collect();
        all.dedup();
        let last = all.pop().unwrap_or_default();
        (all.join(", "), last)
    }

    /// The error for a file whose format nothing tells.
    pub fn unknown() -> BookError {
        let (endings, last) = Format::endings();
        BookError::UnknownFormat { endings, last }
    }

    /// How it lies in flash, if it is C source.
    pub fn layout(self) -> Option<Layout> {
        Layout::all().find(|&layout| Format::from(layout) == self)
    }

    /// The format of `layout`, if one is given and this is C source.
    pub fn in_layout(self, layout: Option<Layout>) -> Format {
        self.layout().and(layout).map_or(self, Format::from)
    }

    /// The keys that it holds, if any.
    pub fn keys(self) -> Option<KeyKind> {
        match self {
            Format::Array | Format::Packed | Format::Session => Some(KeyKind::Device),
            Format::Polyglot => Some(KeyKind::Polyglot),
            Format::Pgn | Format::Epd | Format::Abk => None,
        }
    }

    /// Whether it holds the device's 32-bit keys.
    pub fn has_device_keys(self) -> bool {
        self.keys() == Some(KeyKind::Device)
    }

    /// Whether it says what its positions are, or holds only their keys.
    pub fn has_positions(self) -> bool {
        self == Format::Session || self.keys().is_none()
    }
}

impl Book {
    /// The book in `format`. Keys that came from a file are kept where the format has their kind,
    /// so entries of unknown position survive; other keys are computed.
    pub fn write(&self, format: Format, keys: &Keys) -> Result<Written, BookError> {
        let records = || self.device_records(keys);
        Ok(match format {
            Format::Array => records().write(|all| Ok(array::write(&all.rows, keys)))?,
            Format::Packed => records().write(|all| packed::write(&all.rows, keys))?,
            Format::Session => records().write(|all| Ok(Session::of(self, all).write()))?,
            Format::Polyglot => {
                self.polyglot_records().write(|all| Ok(polyglot::write(&all.rows)))?
            }
            Format::Pgn => Written::of_positions(self, self.study().write().pgn),
            Format::Epd => Written::of_positions(self, epd::write(self)),
            Format::Abk => return Err(BookError::ReadOnly { format: format.info().label }),
        })
    }
}
