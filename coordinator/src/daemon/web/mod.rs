//! The web page, and the JSON API behind it.

pub(super) mod archive;
pub(super) mod editor;
pub(super) mod explore;
mod page;
mod pgn;

/// The longest line that a request may give.
const MAX_PLIES: usize = 1000;
