//! The kinds of book file, and how their names tell them apart.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{BookError, Layout};

/// A kind of book file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// C source with 8-byte rows.
    Array,
    /// C source with a packed bit stream.
    Packed,
    /// The Python editor's JSON.
    Session,
    /// Polyglot's binary format.
    Polyglot,
    /// PGN with variations.
    Pgn,
    /// EPD with `bm` operations.
    Epd,
}

impl Format {
    /// The format of a file so named. C source has the layout that its name ends in, or else the
    /// default; on reading, its content decides.
    pub fn of(path: &Path) -> Result<Format, BookError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "c" | "h" | "cpp")) => {
                let named = Layout::all().find(|layout| stem.ends_with(&layout.to_string()));
                Ok(named.unwrap_or_default().into())
            }
            Some((_, "json")) => Ok(Format::Session),
            Some((_, "bin")) => Ok(Format::Polyglot),
            Some((_, "pgn")) => Ok(Format::Pgn),
            Some((_, "epd" | "fen")) => Ok(Format::Epd),
            _ => Err(BookError::UnknownFormat),
        }
    }

    /// How it lies in flash, if it is C source.
    pub fn layout(self) -> Option<Layout> {
        Layout::all().find(|&layout| Format::from(layout) == self)
    }

    /// Whether it holds the device's 32-bit keys.
    pub fn has_device_keys(self) -> bool {
        self.layout().is_some() || self == Format::Session
    }
}

impl From<Layout> for Format {
    fn from(layout: Layout) -> Format {
        match layout {
            Layout::Array => Format::Array,
            Layout::Packed => Format::Packed,
        }
    }
}
