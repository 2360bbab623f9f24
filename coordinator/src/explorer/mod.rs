//! Answers questions about a position.
