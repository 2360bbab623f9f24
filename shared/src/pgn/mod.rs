//! Portable Game Notation, as people and programs really write it.
