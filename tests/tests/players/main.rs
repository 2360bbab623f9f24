//! What a player does with a repertoire: studying it, and reviewing games against it.

mod ordinary_files;
mod review;
mod study;
