//! Playing one game, and playing it again from its record.

use std::cell::RefCell;

use shakmaty::{Color, Move, Position};

use super::{
    Choice, Failure, History, Owner, Player, Rng,
    referee::{self, Termination},
};
use crate::{book::DeviceBook, line::Line, message, packed_move::PackedMove, position};

/// All that decides a game, besides the two who think.
#[derive(Clone, Copy)]
pub struct Pairing<'a> {
    /// The device's book, which may be empty.
    pub book: &'a DeviceBook,
    pub color: Color,
    /// The luck of the book and of the opponent.
    pub rng: Rng,
    /// The half-moves after which to stop without a result.
    pub stop_after: Option<u32>,
    /// What the opponent and the device remember, if the one owns the other. A game adds to it.
    pub owner: Option<&'a RefCell<Owner>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub color: Color,
    /// The moves, from the initial position.
    pub line: Line,
    /// The nodes that the device searched for each of its moves: 0 just for a move from the book.
    pub nodes: Vec<u64>,
    pub termination: Termination,
    pub winner: Option<Color>,
}

/// A player's failure, and where in a game it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    /// Whose it was.
    pub color: Color,
    pub failure: Failure,
}

impl Pairing<'_> {
    /// Plays the game. The device looks in its book at every move, and thinks only if that has none.
    pub fn play(
        &self,
        device: &mut dyn Player,
        opponent: &mut dyn Player,
    ) -> Result<Game, Incident> {
        let (mut history, mut nodes) = (History::default(), Vec::new());

        device.begin().map_err(|failure| Incident::new(self.color, &history, failure))?;
        opponent.begin().map_err(|failure| Incident::new(!self.color, &history, failure))?;
        let (termination, winner) = loop {
            let (ply, turn) = (history.moves().len() as u32, history.position().turn());
            if let Some(end) = referee::judge(&history) {
                break end;
            }
            if self.stop_after == Some(ply) {
                break (Termination::Unfinished, None);
            }
            let rng = self.rng.split(ply.into());
            let choice = if turn != self.color {
                match self.owner {
                    Some(owner) => owner.borrow().choose(opponent, &history, rng),
                    None => opponent.choose(&history, rng),
                }
            } else if let Some(m) = self.book_move(&history, rng) {
                Ok(Choice::Known(m))
            } else {
                device.choose(&history, rng)
            };
            let (m, searched) =
                match choice.map_err(|failure| Incident::new(turn, &history, failure))? {
                    Choice::Known(m) => (m, 0),
                    Choice::Searched(m, nodes) => (m, nodes.max(1)),
                    Choice::Resigns => break (Termination::Resignation, Some(!turn)),
                };
            nodes.extend((turn == self.color).then_some(searched));
            history.push(m);
        };
        if let Some(owner) = self.owner {
            owner.borrow_mut().game_over(history.moves(), winner == Some(!self.color));
        }
        Ok(Game { color: self.color, line: history.line(), nodes, termination, winner })
    }

    /// An owner's device picks as the probe does. Any other picks with the same odds, in a way that
    /// lets different books share their luck.
    fn book_move(&self, history: &History, rng: Rng) -> Option<Move> {
        if let Some(owner) = self.owner {
            let random = (rng.unit() * f64::from(u32::MAX)) as u32;
            return owner.borrow_mut().memory.choose(self.book, history.position(), random);
        }
        let moves = self.book.moves(history.position());
        rng.pick(moves.into_iter().map(|(m, weight)| (m, weight.into())))
    }

    /// The game that has these moves and nodes, if the rules and the book allow one. Where the
    /// moves run out before the end, the side to move has resigned.
    pub fn restore(&self, moves: &[PackedMove], nodes: &[u64]) -> Option<Game> {
        let game = self.play(&mut Script { moves, nodes }, &mut Script { moves, nodes }).ok()?;
        (game.packed_moves() == moves && game.nodes == nodes).then_some(game)
    }
}

impl Game {
    /// The device's points: 1 for a win, and a half if nobody has won.
    pub fn points(&self) -> f64 {
        self.winner.map_or(0.5, |winner| f64::from(winner == self.color))
    }

    /// The moves as they are stored.
    pub fn packed_moves(&self) -> Vec<PackedMove> {
        self.line.moves.iter().map(|&m| m.into()).collect()
    }
}

/// Plays what a record says.
struct Script<'a> {
    moves: &'a [PackedMove],
    nodes: &'a [u64],
}

impl Player for Script<'_> {
    fn choose(&mut self, history: &History, _: Rng) -> Result<Choice, Failure> {
        let ply = history.moves().len();
        let m = self.moves.get(ply).and_then(|m| m.to_move(history.position()));
        let nodes = self.nodes.get(ply / 2).copied().unwrap_or(0);
        Ok(m.map_or(Choice::Resigns, |m| Choice::Searched(m, nodes)))
    }
}

impl Incident {
    fn new(color: Color, history: &History, Failure { cause, is_fault }: Failure) -> Incident {
        let mut cause = message!("device-incident", cause, fen = position::fen(history.position()));
        if !history.moves().is_empty() {
            cause = message!("device-incident-after", message = cause, line = history.line());
        }
        Incident { color, failure: Failure { cause, is_fault } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        book::{Book, Entry},
        keys::Keys,
    };

    fn packed(moves: &str) -> Vec<PackedMove> {
        moves.parse::<Line>().unwrap().moves.into_iter().map(Into::into).collect()
    }

    fn pairing(book: &DeviceBook) -> Pairing<'_> {
        Pairing { book, color: Color::Black, rng: Rng::new(0, 0), stop_after: None, owner: None }
    }

    #[test]
    fn a_record_must_agree_with_the_rules_and_the_book() {
        let mate = Entry::ending(&"f3 e5 g4 Qh4".parse().unwrap(), 1).unwrap();
        let book =
            DeviceBook::new(&Book { entries: vec![mate], ..Book::default() }, &Keys::default());
        let restore = |moves: &[PackedMove], nodes: &[u64]| pairing(&book).restore(moves, nodes);

        let game = restore(&packed("f3 e5 g4 Qh4"), &[50, 0]).unwrap();
        assert_eq!((game.termination, game.points()), (Termination::Checkmate, 1.0));
        let game = restore(&packed("e4"), &[]).unwrap();
        assert_eq!((game.termination, game.points()), (Termination::Resignation, 0.0));

        assert_eq!(restore(&packed("f3 e5 g4 a6"), &[50, 50]), None);
        assert_eq!(restore(&packed("f3 e5 g4 Qh4"), &[0, 0]), None);
        assert_eq!(restore(&[packed("e4"), packed("e4")].concat(), &[50]), None);
        assert_eq!(restore(&[packed("f3 e5 g4 Qh4"), packed("a3")].concat(), &[50, 0]), None);
    }
}
