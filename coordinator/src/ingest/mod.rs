//! Adds games to the store.
