//! The commands in comments by which a study reads back as a book. Lichess keeps them.

/// Opens a chapter, with a side and perhaps a weight: all of that side's moves are the book's, and
/// have that weight or else 1.
pub const REPERTOIRE: &str = "[%repertoire";
/// With a weight: this move is the book's.
pub const BOOK: &str = "[%book";
/// This move of the chapter's side only leads to the book's moves.
pub const NOT_BOOK: &str = "[%nobook]";
/// Games may begin here.
pub const ROOT: &str = "[%root]";
/// A device finds this move by itself.
pub const DEVICE: &str = "[%device]";
