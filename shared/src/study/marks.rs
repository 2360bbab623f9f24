//! The marks in comments by which a study reads back as a book. PGN's own form for them is
//! `[%name]`, which is read too, but Lichess strips every such mark from a study that it imports.

/// Opens a chapter, with a side and perhaps a weight: all of that side's moves are the book's, and
/// have that weight or else 1.
pub const REPERTOIRE: &str = "repertoire";
/// With a weight: this move is the book's.
pub const BOOK: &str = "book";
/// This move only leads to the book's moves, or only ends a chapter's main line.
pub const NOT_BOOK: &str = "nobook";
/// Games may begin here.
pub const ROOT: &str = "root";
/// A device finds this move by itself.
pub const DEVICE: &str = "device";

/// What follows the name of the `mark` in `comment`, if it is there.
pub fn find<'a>(comment: &'a str, mark: &str) -> Option<&'a str> {
    comment.split('[').skip(1).find_map(|text| {
        let operands = text.split(']').next()?.strip_prefix(['#', '%'])?.strip_prefix(mark)?;
        (!operands.starts_with(char::is_alphabetic)).then(|| operands.trim())
    })
}
