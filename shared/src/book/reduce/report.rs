//! What the reducer did.

use serde::{Deserialize, Serialize};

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
    /// What `--keys-like` left open.
    pub undetermined: Vec<String>,
    /// The entries whose key or move depends on that.
    pub uncertain: Vec<String>,
}

impl Report {
    /// What the user should be warned of, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let note = |what: &str, entries: Vec<&String>| {
            let first = entries.first()?;
            Some(format!("{what}: {} of the entries, the first being {first}", entries.len()))
        };
        let dropped =
            |cause| self.dropped.iter().filter(|c| c.cause == cause).map(|c| &c.entry).collect();
        let open = format!("uncertain until you settle {}", self.undetermined.join(", "));
        [
            note(
                "dropped, as another position of the book has the same 32-bit key",
                dropped(Cause::Collision),
            ),
            note(
                "dropped, as a likely position outside the book has the same key",
                dropped(Cause::SharedKey),
            ),
            note("dropped, as only dropped entries led there", dropped(Cause::Stranded)),
            note(
                "kept, though a likely position outside the book has the same key",
                self.at_risk.iter().map(|affected| &affected.entry).collect(),
            ),
            note(&open, self.uncertain.iter().collect()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
