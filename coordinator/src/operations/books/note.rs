//! `book_keys.json`: what a file of bare keys cannot say of itself, so that it is read with no flags.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    book::{Format, Roots},
    json,
    keys::Keys,
    message,
    message::Message,
    text,
};

use super::{BookName, Platform};
use crate::{error::Result, files};

pub const KEYS_NOTE: &str = "book_keys.json";
/// The settings that built the folder's book.
pub const RECIPE: &str = "recipe.toml";
pub const VERSION: u32 = 1;
/// Enough for the keys and the most roots that a build takes.
const MAX_VALUES: usize = 500_000;

#[derive(Serialize, Deserialize)]
pub struct KeysNote {
    pub version: u32,
    pub keys: Keys,
    pub roots: Roots,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<BookName>,
    /// What the folder's firmware files were written for.
    #[serde(default)]
    pub platform: Platform,
}

impl KeysNote {
    pub fn beside(book: &Path) -> Result<Option<KeysNote>> {
        let path = book.with_file_name(KEYS_NOTE);
        let Some(bytes) = files::read_if_present(&path)? else { return Ok(None) };
        KeysNote::parse(&text::decode(&bytes))
            .map(Some)
            .map_err(|cause| error!(Invalid, "note-unreadable", place = path.display(), cause))
    }

    fn parse(source: &str) -> Result<KeysNote, Message> {
        if json::count_values(source.as_bytes()) > MAX_VALUES {
            return Err(message!("note-too-large", limit = MAX_VALUES));
        }
        let malformed = |cause: serde_json::Error| Message::Text(cause.to_string());
        let value: serde_json::Value = source.parse().map_err(malformed)?;
        if value["version"] != VERSION {
            return Err(message!("note-version", version = value["version"], VERSION));
        }
        let note: KeysNote = serde_json::from_value(value).map_err(malformed)?;
        note.keys.scheme.check()?;
        Ok(note)
    }
}

/// The name that the book at `path` was written with. C source holds its own, and any other file
/// has that of the build which wrote its folder.
pub fn name_of(path: &Path) -> Result<Option<BookName>> {
    if Format::of(path).is_ok_and(|format| format.layout().is_some()) {
        return Ok(BookName::in_source(&text::decode(&files::read(path)?)));
    }
    Ok(KeysNote::beside(path)?.and_then(|note| note.name))
}

/// What the folder of the book at `path` was written for.
pub fn platform_of(path: &Path) -> Option<Platform> {
    Some(KeysNote::beside(path).ok()??.platform)
}

/// Where the recipe of the book at `path` is. A named book that a later one has joined in its
/// folder has a file of its own.
pub fn recipe_path(path: &Path, name: Option<&BookName>) -> PathBuf {
    let own = name.map(|name| path.with_file_name(name.recipe_name()));
    own.filter(|own| own.exists()).unwrap_or_else(|| path.with_file_name(RECIPE))
}
