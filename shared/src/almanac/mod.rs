//! The best few moves to know against the replies that people really choose.

pub mod solver;
