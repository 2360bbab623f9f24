//! What the reducer did.

use serde::{Deserialize, Serialize};

use crate::{message, message::Message};

/// Why an entry is in a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A more important position of the book has its key.
    Collision,
    /// A likely position outside the book has its key.
    SharedKey,
    /// The only ways to it went through entries that were dropped.
    Stranded,
}

/// An entry that was dropped, or is at risk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AffectedEntry {
    /// Its line and move.
    pub entry: String,
    /// What happened.
    pub cause: Cause,
    /// The other position with its key.
    pub other_fen: Option<String>,
}

/// All that [`reduce`](super::reduce) did, or wants known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Entries dropped for their keys.
    pub dropped: Vec<AffectedEntry>,
    /// Entries kept although a likely position shares their key.
    pub at_risk: Vec<AffectedEntry>,
    /// Entries added because the scheme keys a position by the move that reached it.
    pub transpositions: usize,
    /// Entries cut to meet the limit.
    pub trimmed: usize,
}

impl Report {
    /// What the user should be warned of.
    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = Vec::new();
        let mut warn = |what: Message, entries: Vec<&String>| {
            warnings.extend(
                entries
                    .first()
                    .map(|first| message!("reduce-affected", what, count = entries.len(), first)),
            );
        };
        for cause in [Cause::Collision, Cause::SharedKey, Cause::Stranded] {
            let dropped = self.dropped.iter().filter(|one| one.cause == cause);
            warn(cause.why_dropped(), dropped.map(|one| &one.entry).collect());
        }
        let kept = message!("reduce-at-risk");
        warn(kept, self.at_risk.iter().map(|one| &one.entry).collect());

        warnings
    }
}

impl Cause {
    fn why_dropped(self) -> Message {
        match self {
            Cause::Collision => message!("reduce-collision"),
            Cause::SharedKey => message!("reduce-shared-key"),
            Cause::Stranded => {
                message!("reduce-stranded")
            }
        }
    }
}
