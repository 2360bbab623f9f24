//! Books, keys and firmware, as users and other programs see them.

mod board;
mod commands;
mod firmware;
mod keys;
mod merging;
mod peers;
mod safety;
mod samples;
mod several;
