//! A book as the bytes of a file.

use super::{Book, Entry};
use crate::{message, message::Message};

/// The content of a file, and what did not get into it.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The file.
    pub bytes: Vec<u8>,
    /// The entries in it.
    pub entries: usize,
    /// Entries that this format cannot hold: their position is unknown, or their move illegal.
    pub unplaced: usize,
    /// Entries left out because another position has their 32-bit key.
    pub collided: usize,
}

impl Written {
    /// The `text` of `book` in a format that holds each entry with a position and a legal move.
    pub fn of_positions(book: &Book, text: String) -> Written {
        let entries = book.entries.iter().filter_map(Entry::step).count();
        Written { bytes: text.into(), entries, unplaced: book.entries.len() - entries, collided: 0 }
    }

    /// What the file lacks and why, to follow its name in a sentence.
    pub fn loss(&self) -> Option<Message> {
        let unplaced = message!("lost-unplaced", count = self.unplaced);
        let collided = message!("lost-collided", count = self.collided);
        let causes = match (self.unplaced, self.collided) {
            (0, 0) => return None,
            (_, 0) => unplaced,
            (0, _) => collided,
            _ => message!("lost-both", unplaced, collided),
        };
        Some(message!("lost-entries", causes))
    }
}
