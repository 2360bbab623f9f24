//! A game so far.

use shakmaty::{Chess, Move, Position};

use crate::{line::Line, position::PositionId};

/// The moves from the initial position, and every position on the way.
#[derive(Clone, Debug)]
pub struct History {
    moves: Vec<Move>,
    positions: Vec<Chess>,
    ids: Vec<PositionId>,
}

impl Default for History {
    fn default() -> History {
        let start = Chess::default();
        History { moves: Vec::new(), ids: vec![PositionId::of(&start)], positions: vec![start] }
    }
}

impl History {
    pub fn push(&mut self, m: Move) {
        let mut next = self.position().clone();
        next.play_unchecked(m);
        self.moves.push(m);
        self.ids.push(PositionId::of(&next));
        self.positions.push(next);
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// All positions, from the initial one to the present.
    pub fn positions(&self) -> &[Chess] {
        &self.positions
    }

    pub fn position(&self) -> &Chess {
        &self.positions[self.moves.len()]
    }

    /// How often `position` has been on the board.
    pub fn occurrences(&self, position: &Chess) -> usize {
        let id = PositionId::of(position);
        self.ids.iter().filter(|&&other| other == id).count()
    }

    pub fn line(&self) -> Line {
        Line { start: Chess::default(), moves: self.moves.clone() }
    }
}

impl FromIterator<Move> for History {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> History {
        let mut history = History::default();
        moves.into_iter().for_each(|m| history.push(m));
        history
    }
}
