//! The book editor.
//!
//! The store keeps each book's file as it was opened, and a log of edits. An edit names positions
//! and moves, never places in a list, so the log also applies to a file that was rebuilt since. The
//! book on the screen, its undo history and its pins and bans all follow from those two.

pub mod draft;
pub mod listing;
pub mod open;
pub mod output;
pub mod plan;
pub mod records;
mod rows;
pub mod shelf;
#[cfg(test)]
mod tests;

pub use open::{OpenBook, note_page};
