//! Chess and mathematics for Tabiya. Nothing here touches a socket, a store or an engine.
//!
//! The modules that are documented here are a library for other programs, and keep their names.
//! The hidden ones serve Tabiya's other crates, and change freely.
#![warn(missing_docs)]

pub mod book;
pub mod keys;
pub mod line;
pub mod message;
pub mod packed_move;
pub mod position;
pub mod side;
pub mod solver;

#[doc(hidden)]
pub mod almanac;
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod games;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod matches;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod notation;
#[doc(hidden)]
pub mod optimiser;
#[doc(hidden)]
pub mod people;
#[doc(hidden)]
pub mod pgn;
#[doc(hidden)]
pub mod preferences;
#[doc(hidden)]
pub mod study;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod walk;

mod c_source;
mod threads;

pub use shakmaty;
