//! Books, keys and firmware, as users and other programs see them.

mod board;
mod commands;
mod firmware;
mod keys;
mod kits;
mod merging;
mod micromax;
mod peers;
mod safety;
mod samples;
mod several;
