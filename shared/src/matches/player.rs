//! The one notion of a player, and a way to put two together.

use shakmaty::Move;

use super::{History, Rng};
use crate::message::Message;

/// An engine, a network or a model of people: whoever chooses moves.
pub trait Player {
    /// Forgets all earlier games.
    fn begin(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Chooses a legal move. The game is not over, and goes on from that of the last call.
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure>;
}

/// What a player does on its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// It plays a move that it knows, with no search.
    Known(Move),
    /// It plays a move after searching so many nodes, or 0 if it does not say.
    Searched(Move, u64),
    Resigns,
}

/// Why a player made no choice. The message follows the player's name in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It crashed, hung or broke the rules.
    Fault(Message),
    /// It was stopped from outside, so another try may succeed.
    Interrupted(Message),
}

/// A player whose first moves another makes. An engine needs this, or all its games are the same.
pub struct WithOpening<'a> {
    /// How many moves `opening` makes.
    pub moves: u32,
    /// Who makes them.
    pub opening: &'a mut dyn Player,
    /// Who plays on.
    pub player: &'a mut dyn Player,
}

impl Player for WithOpening<'_> {
    fn begin(&mut self) -> Result<(), Failure> {
        self.opening.begin().and_then(|()| self.player.begin())
    }

    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        if history.moves().len() / 2 < self.moves as usize {
            self.opening.choose(history, rng)
        } else {
            self.player.choose(history, rng)
        }
    }
}
