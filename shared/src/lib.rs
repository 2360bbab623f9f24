//! Chess and mathematics for Tabiya: positions, keys, PGN, the budget solver, neural networks, and
//! books with their formats. Nothing here touches a socket, a store or an engine.

pub mod almanac;
pub mod analysis;
pub mod book;
mod c_source;
pub mod games;
pub mod json;
pub mod keys;
pub mod line;
pub mod matches;
pub mod message;
pub mod network;
pub mod notation;
pub mod optimiser;
pub mod packed_move;
pub mod pgn;
pub mod position;
mod position_graph;
pub mod preferences;
pub mod side;
pub mod solver;
pub mod study;
pub mod text;
mod threads;

pub use shakmaty;
