//! Going back and forth in a book's edits, saving them, and forgetting them.

use serde::{Deserialize, Serialize};

use super::{
    OpenBooks,
    draft::Draft,
    listing::Summary,
    output::{self, Wrote},
};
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

/// Takes back the last edit.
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

/// Writes the book's own file, or the export called `name` beside it. The folder is the one that
/// the daemon's own user opened the book from, so the request chooses no path.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveBook {
    pub book: String,
    name: Option<String>,
}

impl Operation for SaveBook {
    const NAME: &'static str = "books-save";
    type Output = Wrote;

    fn run(self, context: &Context) -> Result<Wrote> {
        OpenBooks::of(&context.store)?
            .with(&self.book, |draft| output::save(draft, self.name.as_deref()))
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
