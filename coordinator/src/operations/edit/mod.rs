//! The book editor.
//!
//! A book in the editor is its file as it is now, with the user's marks laid on it: pins, bans and
//! weights (`marks.rs`). The store keeps a copy of the file and a log of edits, from which the marks
//! and the undo history follow. Every request first takes in the file if it has changed.

mod change;
mod draft;
mod engine;
mod file;
mod history;
mod listing;
mod marks;
mod open;
mod open_books;
mod output;
mod plan;
mod players;
mod rebuild;
mod records;
mod rows;
mod save;
mod summary;
#[cfg(test)]
mod tests;
mod trials;
mod views;

pub use change::{CheckBook, EditBook};
pub use history::{CloseBook, ConfigureBook, RedoEdit, UndoEdit};
pub use open::{OpenBook, RereadBook, UploadBook, note_page};
pub use open_books::OpenBooks;
pub use players::installed_devices;
pub use rebuild::BuildBook;
pub use save::SaveBook;
pub use trials::MatchBook;
pub use views::{ExportBook, ExportFirmware, ListBooks, ShowBook, View};
