//! A book as PGN, for the commands that write books.

use tabiya_shared::{
    book::{Book, Written},
    study::Chapters,
};

use super::Global;
use crate::{error::Result, operations::study::WriteStudy};

/// The book as a study, with the store's names and games if there is a store. None is started.
pub(super) fn pgn(global: &Global, book: &Book) -> Result<Written> {
    let Chapters { pgn, chapters, fits_lichess } = if global.target.has_store() {
        global.target.reader()?.ask(WriteStudy { book: book.clone() })?
    } else {
        book.study().write()
    };
    if !fits_lichess {
        tracing::warn!(
            "the PGN, of {chapters} chapters, is more than one Lichess study imports; \
             `tabiya book trim` makes a smaller book"
        );
    }
    Ok(Written::of_positions(book, pgn))
}
