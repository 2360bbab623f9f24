//! The one notion of a player, and two ways to put players together.

use shakmaty::Move;

use super::{Dice, History};
use crate::book::DeviceBook;

/// An engine, a network or a model of people: whoever chooses moves.
pub trait Player {
    /// Forgets all earlier games.
    fn begin(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Chooses a legal move. The game is not over, and goes on from that of the last call.
    fn choose(&mut self, history: &History, dice: Dice) -> Result<Choice, Failure>;
}

/// What a player does on its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// It plays a move that it knows, with no search.
    Known(Move),
    /// It plays a move after searching so many nodes, or 0 if it does not say.
    Searched(Move, u64),
    /// It gives up.
    Resigns,
}

/// Why a player made no choice. The text follows the player's name in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It crashed, hung or broke the rules.
    Fault(String),
    /// It was stopped from outside, so another try may succeed.
    Interrupted(String),
}

/// A player that looks in its book at every move, and thinks only where that has none.
pub struct WithBook<'a> {
    /// The book.
    pub book: &'a DeviceBook,
    /// Who thinks.
    pub player: &'a mut dyn Player,
}

impl Player for WithBook<'_> {
    fn begin(&mut self) -> Result<(), Failure> {
        self.player.begin()
    }

    fn choose(&mut self, history: &History, dice: Dice) -> Result<Choice, Failure> {
        let moves = self.book.moves(history.position());
        match dice.pick(moves.into_iter().map(|(m, weight)| (m, weight.into()))) {
            Some(m) => Ok(Choice::Known(m)),
            None => self.player.choose(history, dice),
        }
    }
}

/// A player whose first moves another makes. An engine needs this, or all its games are the same.
pub struct WithOpening<A, B> {
    /// How many moves `opening` makes.
    pub moves: u32,
    /// Who makes them.
    pub opening: A,
    /// Who plays on.
    pub player: B,
}

impl<A: Player, B: Player> Player for WithOpening<A, B> {
    fn begin(&mut self) -> Result<(), Failure> {
        self.opening.begin().and_then(|()| self.player.begin())
    }

    fn choose(&mut self, history: &History, dice: Dice) -> Result<Choice, Failure> {
        if history.moves().len() / 2 < self.moves as usize {
            self.opening.choose(history, dice)
        } else {
            self.player.choose(history, dice)
        }
    }
}

impl<P: Player + ?Sized> Player for Box<P> {
    fn begin(&mut self) -> Result<(), Failure> {
        P::begin(self)
    }

    fn choose(&mut self, history: &History, dice: Dice) -> Result<Choice, Failure> {
        P::choose(self, history, dice)
    }
}
