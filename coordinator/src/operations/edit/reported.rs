//! The figures that a build's report gives for its book.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use tabiya_shared::{book::Layout, side::Side};

pub const REPORT: &str = "report.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pub side: Side,
    pub format: Layout,
    pub entries: usize,
    pub book_moves_per_game: f64,
    #[serde(default)]
    pub outlook: Option<Forecast>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub elo: f64,
}

impl Reported {
    /// A report that cannot be read only leaves its figures out.
    pub fn beside(book: &Path) -> Option<Reported> {
        serde_json::from_slice(&fs::read(book.with_file_name(REPORT)).ok()?).ok()
    }
}
