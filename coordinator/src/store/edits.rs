//! What the editor leaves for builds.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tabiya_shared::{line::Line, preferences::Preferences};

/// One book's pins, bans and weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BookEdits {
    #[serde(flatten)]
    pub preferences: Preferences,
    /// Each line's last move has this weight, if the book plays it.
    pub weights: Vec<(Line, u32)>,
    pub owner: Owner,
}

/// The book that edits belong to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub id: String,
    pub name: String,
    pub path: Option<PathBuf>,
    /// Its name among the other books of its firmware.
    pub symbol: Option<String>,
    /// The identity that it had when the editor last read it.
    pub identity: Option<String>,
}
