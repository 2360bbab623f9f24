//! Finds the name of a book on disk.

use std::path::Path;

use tabiya_shared::{book::Format, text};

use super::{
    BookName,
    open::{folder_of, read_note},
};
use crate::{error::Result, files};

/// The name that the book at `path` was written with. C source holds its own, and any other file
/// has that of the build which wrote its folder.
pub(crate) fn name_of(path: &Path) -> Result<Option<BookName>> {
    if Format::of(path).is_ok_and(|format| format.layout().is_some()) {
        return Ok(BookName::in_source(&text::decode(&files::read(path)?)));
    }
    Ok(read_note(folder_of(path))?.and_then(|note| note.name))
}
