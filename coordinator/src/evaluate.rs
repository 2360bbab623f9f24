//! Scores a book against games.
