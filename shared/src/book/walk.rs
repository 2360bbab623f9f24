//! Every game that can be played from a book.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use shakmaty::{Chess, Move, Position};

use crate::{line::Line, position::PositionId};

/// No game is followed further from its root, so that a book that is one endless line cannot make
/// its entries' lines take quadratic memory.
pub(super) const MAX_PLY: usize = 1000;

/// A position that a walk has come to.
pub(super) struct Stop<'a> {
    pub position: &'a Chess,
    pub before: &'a Line,
    pub last: &'a [Move],
}

impl Stop<'_> {
    /// The way there. Most stops are misses, so it is put together only on request.
    pub(super) fn line(&self) -> Line {
        Line { start: self.before.start.clone(), moves: [&self.before.moves, self.last].concat() }
    }
}

/// Plays the book's moves for either colour against every legal reply, shortest games first.
/// The replies to a position are tried once, so the time is linear in the book.
#[derive(Default)]
pub(super) struct Walk {
    answered: FxHashSet<PositionId>,
    /// Positions with the opponent to move.
    waiting: VecDeque<(Line, Chess)>,
}

impl Walk {
    /// Walks from the initial position and `roots`. `book` gives the legal moves to play at a
    /// stop, and is asked again for each other way into its position.
    pub(super) fn run(&mut self, roots: &[Line], mut book: impl FnMut(&Stop) -> Vec<Move>) {
        for root in [Line::default()].iter().chain(roots) {
            let stop = Stop { position: &root.end(), before: root, last: &[] };
            self.wait(stop.position.clone(), || root.clone());
            self.play(&stop, book(&stop));
        }
        while let Some((line, position)) = self.waiting.pop_front() {
            for reply in position.legal_moves() {
                let stop =
                    Stop { position: &after(&position, reply), before: &line, last: &[reply] };
                self.play(&stop, book(&stop));
            }
        }
    }

    fn play(&mut self, stop: &Stop, moves: Vec<Move>) {
        for m in moves.into_iter().filter(|_| stop.before.moves.len() < MAX_PLY) {
            self.wait(after(stop.position, m), || stop.line().then(m));
        }
    }

    fn wait(&mut self, position: Chess, line: impl FnOnce() -> Line) {
        if self.answered.insert(PositionId::of(&position)) {
            self.waiting.push_back((line(), position));
        }
    }
}

pub(super) fn after(position: &Chess, m: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(m);
    next
}
