//! Games between a device and an opponent, and what their results say about a book.
//!
//! Whoever moves is a [`Player`]. A game depends on its two players and its [`Rng`] alone, so it
//! is the same on any machine, and games with different books can be compared in pairs.

mod club;
mod game;
mod owner;
mod player;
mod referee;
mod rng;
mod sprt;
mod statistics;

pub use club::{Candidate, ClubPlayer, ErrorModel, Repertoire};
pub use game::{Game, Incident, Pairing};
pub use owner::{GAMES_PER_OWNER, Owner};
pub use player::{Choice, Failure, NetworkPlayer, Player, WithOpening};
pub use referee::{History, Termination};
pub use rng::Rng;
pub use sprt::{Hypothesis, Sprt};
pub use statistics::{Comparison, Estimate, expected_score};

/// The version of the referee, the `Rng` and the built-in players. Stored games are kept under it,
/// so whatever changes a game must raise it.
pub const RULES: u32 = 1;
