//! Builds a book.
