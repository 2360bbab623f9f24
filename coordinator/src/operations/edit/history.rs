//! Going back and forth in a book's edits, saying which side it plays, and forgetting them.

use serde::{Deserialize, Serialize};
use tabiya_shared::side::Side;

use super::{OpenBooks, summary::Summary};
use crate::{context::Context, error::Result, operations::Operation};

/// A book, and the revision of it that the client has seen.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seen {
    pub book: String,
    revision: Option<u64>,
}

/// Takes the last edit back, or going `FORWARD`, makes again the one that was last taken back.
#[derive(Serialize, Deserialize)]
pub struct Travel<const FORWARD: bool>(pub Seen);
pub type UndoEdit = Travel<false>;
pub type RedoEdit = Travel<true>;

impl<const FORWARD: bool> Operation for Travel<FORWARD> {
    const NAME: &'static str = if FORWARD { "books-redo" } else { "books-undo" };
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        OpenBooks::of(&context.store).with(&self.0.book, |draft| {
            draft.expect(self.0.revision)?;
            let moved = if FORWARD { draft.redo() } else { draft.undo() };
            moved.map(|()| Summary::of(draft))
        })
    }
}

/// Sets what the user has to say of a book as a whole. What is left out stays as it is.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigureBook {
    pub book: String,
    /// The side whose moves it holds.
    side: Option<Side>,
}

impl Operation for ConfigureBook {
    const NAME: &'static str = "books-configure";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        OpenBooks::of(&context.store).with(&self.book, |draft| {
            draft.head.side = self.side.or(draft.head.side);
            draft.changed().map(|()| Summary::of(draft))
        })
    }
}

/// Forgets a book with its edits, pins and bans. Its file stays.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CloseBook {
    pub book: String,
}

impl Operation for CloseBook {
    const NAME: &'static str = "books-close";
    type Output = ();

    fn run(self, context: &Context) -> Result<()> {
        OpenBooks::of(&context.store).close(&self.book)
    }
}
