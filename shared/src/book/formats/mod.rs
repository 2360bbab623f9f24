//! The table of book formats. A new one is a file here with its `Codec`, and a row below.

mod abk;
mod array;
mod document;
mod epd;
mod layout;
mod packed;
mod pgn;
mod polyglot;
mod session;

use std::path::Path;

pub use document::Document;
pub use epd::read_positions;
pub use layout::Layout;
use serde::{Deserialize, Serialize};

use super::{Book, BookError, Written};
use crate::keys::Keys;

/// The keys that a format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    /// The device's, of 32 bits.
    Device,
    /// Polyglot's, of 64 bits.
    Polyglot,
}

type Writer = fn(&Book, &Keys) -> Result<Written, BookError>;

/// All that Tabiya must know of a format.
struct Codec {
    /// What people call it.
    label: &'static str,
    /// The extensions of its files, the usual one first.
    endings: &'static [&'static str],
    /// What a build or an export calls its file.
    file_name: &'static str,
    keys: Option<KeyKind>,
    /// Whether it says what its positions are. If not, they are found by playing the book.
    has_positions: bool,
    read: fn(&[u8]) -> Result<Document, BookError>,
    write: Option<Writer>,
}

macro_rules! formats {
    ($($(#[$attribute:meta])* $variant:ident = $codec:path,)+) => {
        /// A kind of book file.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Format { $($(#[$attribute])* $variant,)+ }

        const FORMATS: &[(Format, Codec)] = &[$((Format::$variant, $codec)),+];
    };
}

formats! {
    /// C source with 8-byte rows.
    Array = array::CODEC,
    /// C source with a packed bit stream.
    Packed = packed::CODEC,
    /// The Python editor's JSON.
    #[default]
    Session = session::CODEC,
    /// Polyglot's binary format.
    Polyglot = polyglot::CODEC,
    /// PGN with variations.
    Pgn = pgn::CODEC,
    /// EPD with `bm` operations.
    Epd = epd::CODEC,
    /// Arena's tree of moves.
    Abk = abk::CODEC,
}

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
        FORMATS.iter().map(|(format, _)| format.info()).collect()
    }

    /// Its names, and whether it can be written.
    pub fn info(self) -> FormatInfo {
        let &Codec { label, endings, file_name, write, .. } = self.codec();
        FormatInfo { name: self, label, ending: endings[0], file_name, writable: write.is_some() }
    }

    /// Itself, unless it can only be read.
    pub fn writable(self) -> Result<Format, BookError> {
        self.writer().map(|_| self)
    }

    fn writer(self) -> Result<Writer, BookError> {
        self.codec().write.ok_or(BookError::ReadOnly { format: self.codec().label })
    }

    fn codec(self) -> &'static Codec {
        &FORMATS[self as usize].1
    }

    /// The format of a file so named. C source has the layout that its name ends in, or else the
    /// default; on reading, its content decides.
    pub fn of(path: &Path) -> Result<Format, BookError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
        let found = FORMATS.iter().find(|(_, codec)| codec.endings.contains(&ending));
        let (format, _) = found.ok_or_else(Format::unknown)?;
        let named = Layout::all().find(|layout| stem.ends_with(&layout.to_string()));
        Ok(format.in_layout(named))
    }

    /// What a file that is named as this format turns out to be.
    fn by_content(self, bytes: &[u8]) -> Format {
        self.layout().map_or(self, |_| Layout::of_source(bytes).into())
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
        self.codec().keys
    }

    /// Whether it holds the device's 32-bit keys.
    pub fn has_device_keys(self) -> bool {
        self.keys() == Some(KeyKind::Device)
    }

    /// Whether it says what its positions are, or holds only their keys.
    pub fn has_positions(self) -> bool {
        self.codec().has_positions
    }
}

impl Book {
    /// The book in `format`. Keys that came from a file are kept where the format has their kind,
    /// so entries of unknown position survive; other keys are computed.
    pub fn write(&self, format: Format, keys: &Keys) -> Result<Written, BookError> {
        format.writer()?(self, keys)
    }
}
