//! Going back and forth in a book's edits, saying which side it plays, and forgetting them.

use serde::{Deserialize, Serialize};
use tabiya_shared::side::Side;

use super::{OpenBooks, draft::Draft, summary::Summary};
use crate::{context::Context, error::Result, operations::Operation};

/// A book, and the revision of it that the client has seen.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seen {
    pub book: String,
    revision: Option<u64>,
}

impl Seen {
    fn step(self, context: &Context, step: fn(&mut Draft) -> Result<()>) -> Result<Summary> {
        OpenBooks::of(&context.store)?.with(&self.book, |draft| {
            draft.expect(self.revision)?;
            step(draft).map(|()| Summary::of(draft))
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct UndoEdit(pub Seen);

impl Operation for UndoEdit {
    const NAME: &'static str = "books-undo";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        self.0.step(context, Draft::undo)
    }
}

/// Makes again the edit that was last taken back.
#[derive(Serialize, Deserialize)]
pub struct RedoEdit(pub Seen);

impl Operation for RedoEdit {
    const NAME: &'static str = "books-redo";
    type Output = Summary;

    fn run(self, context: &Context) -> Result<Summary> {
        self.0.step(context, Draft::redo)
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
        OpenBooks::of(&context.store)?.with(&self.book, |draft| {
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
        OpenBooks::of(&context.store)?.close(&self.book)
    }
}
