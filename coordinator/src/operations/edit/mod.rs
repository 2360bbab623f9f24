//! The book editor.
//!
//! The store keeps each book's file as it was opened, and a log of edits. An edit names positions
//! and moves, never places in a list, so the log also applies to a file that was rebuilt since. The
//! book on the screen, its undo history and its pins and bans all follow from those two.

mod change;
mod draft;
mod engine;
mod history;
mod listing;
mod open;
mod open_books;
mod output;
mod plan;
pub mod records;
mod rows;
#[cfg(test)]
mod tests;
mod views;

pub use change::EditBook;
pub use history::{CloseBook, RedoEdit, SaveBook, UndoEdit};
pub use open::{OpenBook, RereadBook, UploadBook, note_page};
pub use open_books::OpenBooks;
pub use views::{ExportBook, ListBooks, ShowBook, View};
