//! What a player does with a repertoire: studying it, and reviewing games against it.

mod review;
mod study;
