//! What verifying a book finds.

use serde::Serialize;

use super::Entry;

/// What kind of thing was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// The book has no entries.
    Empty,
    /// A key is smaller than the one before it.
    Unsorted,
    /// `debut_book_size` is not the number of rows.
    WrongSize,
    /// A row is there twice.
    Duplicate,
    /// Two positions have one key.
    Collision,
    /// A move is not legal in its position.
    IllegalMove,
    /// A key is not that of its line.
    WrongKey,
    /// A session's row spells a move other than its code.
    WrongSpelling,
    /// No game that follows the book comes to an entry.
    Unreachable,
    /// A session's line has a key that no entry has.
    OrphanLine,
    /// A session's line cannot be played.
    IllegalLine,
    /// A position one reply outside the book has an entry's key.
    SharedKey,
    /// A move has the weight 0.
    NeverPlayed,
    /// A C array has several moves under one key.
    Alternatives,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The index of the entry that it concerns.
    pub entry: Option<usize>,
    /// The index of the session's line that it concerns.
    pub line: Option<usize>,
    /// For the user.
    pub message: String,
}

/// The outcome of [`Document::verify`](super::Document::verify).
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// The entries that a game can come to.
    pub reachable: usize,
    /// What must be mended, by kind.
    pub faults: Vec<Finding>,
    /// What may be meant, or is unlikely to matter.
    pub warnings: Vec<Finding>,
}

impl Finding {
    pub(super) fn of_entry(kind: FindingKind, index: usize, entry: &Entry, what: &str) -> Finding {
        let message = format!("entry {} ({entry}) {what}", index + 1);
        Finding { kind, entry: Some(index), line: None, message }
    }

    pub(super) fn of_book(kind: FindingKind, message: String) -> Finding {
        Finding { kind, entry: None, line: None, message }
    }
}
