//! Chooses the entries of a book.
