//! Where a game left the book.
//!
//! The book is asked by position, so a game that comes back to it by another move order has not
//! left it, and an almanac need not have a move at every turn.

use shakmaty::{Chess, Move, Position};
use tabiya_shared::{book::Lookup, line::Line, position::after};

use super::games::Game;

/// A game, and how it went against the book. Half-moves are counted from 0.
pub(super) struct Course {
    pub game: Game,
    /// Its main line.
    pub line: Line,
    /// The half-moves at which the player passed over the book's moves, each with those moves, the
    /// heaviest first.
    pub lapses: Vec<(usize, Vec<Move>)>,
    /// The opponent's half-move after which the book never had a move again, unless a lapse led
    /// there, with the moves that it does answer.
    pub gap: Option<(usize, Vec<Move>)>,
}

impl Course {
    /// `None` if the book is not for this game at all: not for its colour, or its first position.
    pub fn of(game: Game, book: &Lookup) -> Option<Course> {
        let line = game.tree.lines().next()?;
        let steps: Vec<_> = line.steps().collect();
        let (mut lapses, mut last_asked) = (Vec::new(), None);
        let turns = steps.iter().enumerate().filter(|(_, (at, _))| at.turn() == game.color);
        for (ply, (position, played)) in turns {
            let due: Vec<Move> = book.moves(position).into_iter().map(|(m, _)| m).collect();
            if !due.is_empty() {
                last_asked = Some(ply);
                lapses.extend((!due.contains(played)).then_some((ply, due)));
            }
        }
        let reply = match last_asked {
            Some(ply) if lapses.last().is_some_and(|(lapse, _)| *lapse == ply) => None,
            Some(ply) => Some(ply + 1),
            None if line.start.turn() == game.color => return None,
            None if answered(book, &line.start).is_empty() => return None,
            None => Some(0),
        };
        let gap = reply.and_then(|ply| {
            let (position, played) = steps.get(ply)?;
            let answered = answered(book, position);
            (!answered.contains(played)).then_some((ply, answered))
        });
        Some(Course { game, line, lapses, gap })
    }

    /// The half-move that first left the book, and the moves that would have stayed in it.
    pub fn departure(&self) -> Option<&(usize, Vec<Move>)> {
        self.lapses.first().or(self.gap.as_ref())
    }

    /// A half-move with its position, if the game lasted so long.
    pub fn step(&self, ply: usize) -> Option<(Chess, Move)> {
        self.line.steps().nth(ply)
    }

    /// Each lapse and the move that was due there; the move into a gap, and the answer to it.
    pub fn moves_to_score(&self) -> Vec<(Chess, Move)> {
        let lapses = self.lapses.iter().filter_map(|(ply, due)| {
            let (position, played) = self.step(*ply)?;
            Some([(position.clone(), played), (position, due[0])])
        });
        let gap = self.gap.iter().flat_map(|&(ply, _)| [ply, ply + 1]);
        lapses.flatten().chain(gap.filter_map(|ply| self.step(ply))).collect()
    }
}

/// The opponent's moves in `position` to which the book has a reply.
pub(super) fn answered(book: &Lookup, position: &Chess) -> Vec<Move> {
    let has_reply = |&m: &Move| !book.moves(&after(position, m)).is_empty();
    position.legal_moves().into_iter().filter(has_reply).collect()
}
