//! A game so far, when it is over, and who has won it.
//!
//! Small engines are slow to mate, so a game is also decided by material. That needs no engine,
//! and is the same for every device.

use std::fmt;

use shakmaty::{Chess, Color, Move, Position};

use crate::{
    line::Line,
    position::{PositionId, after},
};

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
        let next = after(self.position(), m);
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

/// A lead of this many pawns wins, once it has lasted for `LASTING` positions.
const WINNING_LEAD: i32 = 8;
const LASTING: usize = 6;
/// No game has more half-moves. After the last, a lead of `FINAL_LEAD` pawns wins.
const LONGEST: usize = 160;
const FINAL_LEAD: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Checkmate,
    Stalemate,
    InsufficientMaterial,
    /// A position came for the third time.
    Repetition,
    /// Fifty moves had no capture and no pawn move.
    FiftyMoves,
    /// One side stayed far ahead in material.
    Material,
    /// It grew too long, and material decided.
    Length,
    Resignation,
    /// It was stopped early, and has no result.
    Unfinished,
}

/// How the game has ended and who has won, unless it goes on.
pub fn judge(history: &History) -> Option<(Termination, Option<Color>)> {
    let position = history.position();
    let leader = |position: &Chess, pawns| match lead(position) {
        lead if lead.abs() >= pawns => Some(Color::from_white(lead > 0)),
        _ => None,
    };
    let recent = history.positions().iter().rev().take(LASTING);
    let lasts =
        |&color: &Color| recent.clone().all(|then| leader(then, WINNING_LEAD) == Some(color));
    Some(if position.is_checkmate() {
        (Termination::Checkmate, Some(!position.turn()))
    } else if position.is_stalemate() {
        (Termination::Stalemate, None)
    } else if position.is_insufficient_material() {
        (Termination::InsufficientMaterial, None)
    } else if let Some(winner) = leader(position, WINNING_LEAD).filter(lasts) {
        (Termination::Material, Some(winner))
    } else if history.occurrences(position) >= 3 {
        (Termination::Repetition, None)
    } else if position.halfmoves() >= 100 {
        (Termination::FiftyMoves, None)
    } else if history.moves().len() >= LONGEST {
        (Termination::Length, leader(position, FINAL_LEAD))
    } else {
        return None;
    })
}

/// White's material less Black's, in pawns.
fn lead(position: &Chess) -> i32 {
    let pawns = |color| {
        let men = position.board().material_side(color);
        i32::from(men.pawn + 3 * (men.knight + men.bishop) + 5 * men.rook + 9 * men.queen)
    };
    pawns(Color::White) - pawns(Color::Black)
}

impl fmt::Display for Termination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Termination::Checkmate => "checkmate",
            Termination::Stalemate => "stalemate",
            Termination::InsufficientMaterial => "insufficient material",
            Termination::Repetition => "threefold repetition",
            Termination::FiftyMoves => "the fifty-move rule",
            Termination::Material => "a lasting lead in material",
            Termination::Length => "the material at the move limit",
            Termination::Resignation => "resignation",
            Termination::Unfinished => "stopped early",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    #[test]
    fn a_game_ends_on_its_last_move_and_no_sooner() {
        let stalemate = "e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7 Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 \
                         Kg6 Qe6";
        for (moves, termination, winner) in [
            ("f3 e5 g4 Qh4", Termination::Checkmate, Some(Color::Black)),
            ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", Termination::Repetition, None),
            ("e4 e5 Nf3 Qh4 Nxh4 a6 a3 b6 b3 c6", Termination::Material, Some(Color::White)),
            (stalemate, Termination::Stalemate, None),
        ] {
            let mut history = History::default();
            for m in moves.parse::<Line>().unwrap().moves {
                assert_eq!(judge(&history), None, "{moves}");
                history.push(m);
            }
            assert_eq!(judge(&history), Some((termination, winner)));
        }
    }
}
