//! The book editor.
//!
//! The store keeps each book's file as it was opened, and a log of edits. An edit names positions
//! and moves, never places in a list, so the log also applies to a file that was rebuilt since. The
//! book on the screen, its undo history and its pins and bans all follow from those two.

mod draft;
mod editing;
mod engine;
mod http;
mod listing;
mod open;
mod output;
mod plan;
mod reach;
mod records;
mod rows;
mod shelf;
#[cfg(test)]
mod tests;

pub(super) use http::routes;
pub use open::OpenBook;
