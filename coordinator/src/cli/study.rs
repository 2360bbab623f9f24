//! A book as PGN, for the commands that write books.

use tabiya_shared::book::{Book, Written};

use super::Global;
use crate::{
    error::Result,
    operations::study::{WriteStudy, WrittenStudy},
};

/// The book as a study, with the store's names and games if there is a store. None is started.
pub(super) fn pgn(global: &Global, book: &Book) -> Result<Written> {
    let (pgn, chapters, fits_lichess) = if global.target.has_store() {
        let WrittenStudy { pgn, chapters, fits_lichess } =
            global.target.reader()?.ask(WriteStudy { book: book.clone() })?;
        (pgn, chapters, fits_lichess)
    } else {
        let written = book.study().write();
        (written.pgn, written.chapters, written.fits_lichess)
    };
    if !fits_lichess {
        tracing::warn!(
            "the PGN, of {chapters} chapters, is more than one Lichess study imports; \
             `tabiya book trim` makes a smaller book"
        );
    }
    let entries = book.entries.iter().filter(|entry| entry.step().is_some()).count();
    let unplaced = book.entries.len() - entries;
    Ok(Written { bytes: pgn.into_bytes(), entries, unplaced, collided: 0 })
}
