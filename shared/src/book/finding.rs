//! What verifying a book can find, and how each thing is said.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::StoredKey;
use crate::{error_enum, keys::DeviceKey, message, message::Message};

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

error_enum! {
    #[derive(Clone, Debug)]
    pub(super) enum Problem {
        Empty = "verify-empty",
        Size { size: u64, rows: usize } = "verify-size",
        Alternatives { count: usize } = "verify-alternatives",
        Unsorted = "verify-unsorted",
        Duplicate { number: usize } = "verify-duplicate",
        Collision { number: usize, other: String, key: StoredKey } = "verify-collision",
        Illegal = "verify-illegal",
        IllegalOrCollision = "verify-illegal-or-collision",
        Key { key: StoredKey, right: StoredKey } = "verify-key",
        Spelling { word: String } = "verify-spelling",
        Unreachable = "verify-unreachable",
        SharedKey { line: String } = "verify-shared-key",
        NeverPlayed = "verify-never-played",
        IllegalLine { cause: Message } = "verify-line-illegal",
        Orphan { key: DeviceKey } = "verify-orphan",
        LineCollision { key: DeviceKey } = "verify-line-collision",
        LineKey { key: DeviceKey, right: DeviceKey } = "verify-line-key",
    }
}

/// One thing that is wrong. A book may have millions, so its message is made only on request.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The index of the entry that it concerns.
    pub entry: Option<usize>,
    /// The index of the session's line that it concerns.
    pub line: Option<usize>,
    /// That entry or line, as users read it.
    pub(super) label: String,
    pub(super) problem: Problem,
}

impl Finding {
    pub(super) fn new(problem: Problem) -> Finding {
        let kind = match problem {
            Problem::Empty => FindingKind::Empty,
            Problem::Size { .. } => FindingKind::WrongSize,
            Problem::Alternatives { .. } => FindingKind::Alternatives,
            Problem::Unsorted => FindingKind::Unsorted,
            Problem::Duplicate { .. } => FindingKind::Duplicate,
            Problem::Collision { .. } | Problem::LineCollision { .. } => FindingKind::Collision,
            Problem::Illegal | Problem::IllegalOrCollision => FindingKind::IllegalMove,
            Problem::Key { .. } | Problem::LineKey { .. } => FindingKind::WrongKey,
            Problem::Spelling { .. } => FindingKind::WrongSpelling,
            Problem::Unreachable => FindingKind::Unreachable,
            Problem::SharedKey { .. } => FindingKind::SharedKey,
            Problem::NeverPlayed => FindingKind::NeverPlayed,
            Problem::IllegalLine { .. } => FindingKind::IllegalLine,
            Problem::Orphan { .. } => FindingKind::OrphanLine,
        };
        Finding { kind, entry: None, line: None, label: String::new(), problem }
    }

    /// For the user.
    pub fn message(&self) -> Message {
        let Finding { label, problem, .. } = self;
        let Some(number) = self.entry.or(self.line).map(|index| index + 1) else {
            return problem.to_argument();
        };
        if self.entry.is_some() {
            message!("verify-entry", number, label, problem)
        } else {
            message!("verify-line", number, label, problem)
        }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (Finding { kind, entry, line, .. }, message) = (self, self.message().to_string());
        json!({"kind": kind, "entry": entry, "line": line, "message": message}).serialize(out)
    }
}
