//! What verifying a book can find.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{message, message::Message};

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
    /// A position has several moves. The editor lists these, and they are no warning.
    Alternatives,
}

/// Says what is wrong.
pub(super) trait Problem: Fn() -> Message + Send + Sync + 'static {}

impl<F: Fn() -> Message + Send + Sync + 'static> Problem for F {}

/// One thing that is wrong. A book may have millions, so its message is made only on request.
#[derive(Clone)]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The index of the entry that it concerns.
    pub entry: Option<usize>,
    /// The index of the session's line that it concerns.
    pub line: Option<usize>,
    /// That entry or line, as users read it.
    pub(super) label: String,
    pub(super) problem: Arc<dyn Problem>,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, problem: impl Problem) -> Finding {
        Finding { kind, entry: None, line: None, label: String::new(), problem: Arc::new(problem) }
    }

    /// For the user.
    pub fn message(&self) -> Message {
        let (label, problem) = (&self.label, (self.problem)());
        match (self.entry, self.line) {
            (Some(index), _) => message!("verify-entry", number = index + 1, label, problem),
            (None, Some(index)) => message!("verify-line", number = index + 1, label, problem),
            (None, None) => problem,
        }
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message())
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (Finding { kind, entry, line, .. }, message) = (self, self.message().to_string());
        json!({"kind": kind, "entry": entry, "line": line, "message": message}).serialize(out)
    }
}
