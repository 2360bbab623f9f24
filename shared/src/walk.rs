//! Follows a book against an opponent, to find how often each entry is played and where games
//! leave the book.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move, Position};

use crate::{
    book::{Lookup, Roots},
    line::Line,
    position::{PositionId, after},
    side::Side,
};

/// Moves with their weights, on any scale.
type Moves = Vec<(Move, f64)>;
/// The opponent's moves in a position.
pub type Replies<'a> = &'a dyn Fn(&Chess) -> Moves;

/// Why a game leaves the book.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The book has no move.
    Miss,
    /// Nothing is known of the opponent's replies.
    NoReplies,
    /// The position has been on the board before.
    Repetition,
    /// The game is over, or the walk is at its ply limit.
    End,
}

/// A position in which games leave the book.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub cause: Cause,
    pub color: Color,
    /// The share of all games.
    pub reach: f64,
    /// The book moves that they had.
    pub book_moves: usize,
    step: usize,
}

/// A position that the book has no move for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub line: Line,
    /// The share of games that leave the book there.
    pub reach: f64,
}

/// A book move that games reach.
#[derive(Clone, Debug)]
pub struct Played {
    /// The likeliest way to its position.
    pub line: Line,
    pub play: Move,
    /// The share of games in which it is played.
    pub reach: f64,
}

/// A position at one ply, with the likeliest way to it. Boards are kept for one ply at a time.
struct Step {
    id: PositionId,
    from: Option<(usize, Move)>,
    reach: f64,
    likeliest: f64,
    book_moves: usize,
}

/// The steps of one ply.
#[derive(Default)]
struct Layer {
    steps: FxHashMap<PositionId, usize>,
    boards: Vec<Chess>,
}

/// A step, the move made there if any, and the share of games.
type Flow<M> = (usize, M, f64);

/// Where games go. Those that transpose are followed together, so time grows with the book's
/// positions and not with its lines.
#[derive(Default)]
pub struct Walk {
    /// The line to each first step.
    roots: FxHashMap<usize, Line>,
    steps: Vec<Step>,
    played: Vec<Flow<Move>>,
    /// Their reaches add up to 1.
    pub exits: Vec<Exit>,
}

impl Walk {
    /// Plays `book` against `replies` for up to `plies` half-moves from the end of each of `roots`,
    /// or with none from the initial position. Moves that the roots leave to a device are followed,
    /// and are not counted as the book's.
    pub fn new(roots: &Roots, side: Side, book: &Lookup, replies: Replies, plies: u32) -> Walk {
        let device_moves = roots.by_position();
        let initial = [Line::default()];
        let roots = if roots.starts.is_empty() { &initial[..] } else { &roots.starts };
        let book = |position: &Chess| {
            book.moves(position).into_iter().map(|(m, weight)| (m, weight.into())).collect()
        };
        let mut walk = Walk::default();
        let reach = 1.0 / (roots.len() * side.colors().len()) as f64;
        for &color in side.colors() {
            let mut first = walk.steps.len();
            let mut layer = Layer::default();
            for root in roots {
                let step = walk.arrive(&mut layer, root.end(), None, reach, 0);
                walk.roots.entry(step).or_insert_with(|| root.clone());
            }
            for ply in 0..=plies {
                let steps = std::mem::replace(&mut first, walk.steps.len())..;
                for (position, step) in std::mem::take(&mut layer).boards.into_iter().zip(steps) {
                    let Step { reach, book_moves, .. } = walk.steps[step];
                    let ours = position.turn() == color;
                    let player: Replies = if ours { &book } else { replies };
                    let moves = walk.moves((step, &position), ours, player, ply == plies);
                    let (moves, is_book) = match (moves, device_moves.get(&position)) {
                        (Ok(moves), _) => (moves, ours),
                        (Err(Cause::Miss), Some(play)) => (vec![(play, 1.0)], false),
                        (Err(cause), _) => {
                            walk.exits.push(Exit { cause, color, reach, book_moves, step });
                            continue;
                        }
                    };
                    let total: f64 = moves.iter().map(|(_, weight)| weight).sum();
                    for (play, weight) in moves {
                        let next = after(&position, play);
                        let flow = reach * weight / total;
                        walk.played.extend(is_book.then_some((step, play, flow)));
                        let book_moves = book_moves + usize::from(is_book);
                        walk.arrive(&mut layer, next, Some((step, play)), flow, book_moves);
                    }
                }
            }
        }
        walk
    }

    fn moves(
        &self,
        (step, position): (usize, &Chess),
        ours: bool,
        player: Replies,
        last: bool,
    ) -> Result<Moves, Cause> {
        if self.history(step).skip(1).any(|earlier| earlier.id == self.steps[step].id) {
            return Err(Cause::Repetition);
        }
        if last {
            return Err(Cause::End);
        }
        let mut moves = player(position);
        moves.retain(|&(_, weight)| weight > 0.0);
        match (moves.is_empty(), ours) {
            (false, _) => Ok(moves),
            _ if position.is_game_over() => Err(Cause::End),
            (true, true) => Err(Cause::Miss),
            (true, false) => Err(Cause::NoReplies),
        }
    }

    fn arrive(
        &mut self,
        layer: &mut Layer,
        position: Chess,
        from: Option<(usize, Move)>,
        flow: f64,
        book_moves: usize,
    ) -> usize {
        let id = PositionId::of(&position);
        let index = *layer.steps.entry(id).or_insert(self.steps.len());
        if index == self.steps.len() {
            layer.boards.push(position);
            self.steps.push(Step { id, from, reach: 0.0, likeliest: 0.0, book_moves });
        }
        let step = &mut self.steps[index];
        step.reach += flow;
        if flow > step.likeliest {
            (step.likeliest, step.from, step.book_moves) = (flow, from, book_moves);
        }
        index
    }

    /// A step and those before it, latest first.
    fn history(&self, step: usize) -> impl Iterator<Item = &Step> {
        std::iter::successors(Some(&self.steps[step]), |step| Some(&self.steps[step.from?.0]))
    }

    fn line(&self, step: usize) -> Line {
        let back: Vec<(usize, Move)> = self.history(step).filter_map(|step| step.from).collect();
        let mut line = self.roots[&back.last().map_or(step, |first| first.0)].clone();
        line.moves.extend(back.iter().rev().map(|&(_, play)| play));
        line
    }

    /// The position of `exit`, then those before it, latest first.
    pub fn positions(&self, exit: &Exit) -> impl Iterator<Item = Chess> + use<> {
        let (line, count) = (self.line(exit.step), self.history(exit.step).count());
        let boards: Vec<_> =
            line.steps().map(|(position, _)| position).chain([line.end()]).collect();
        boards.into_iter().rev().take(count)
    }

    /// The book moves in a game, on average.
    pub fn book_moves(&self) -> f64 {
        self.played.iter().fold(0.0, |sum, played| sum + played.2)
    }

    /// Each book move that games reach, likeliest first.
    pub fn played(&self) -> Vec<Played> {
        let played = |(step, play, reach)| Played { line: self.line(step), play, reach };
        self.merged(self.played.iter().copied()).into_iter().map(played).collect()
    }

    /// The `limit` likeliest positions that the book has no move for.
    pub fn gaps(&self, limit: usize) -> Vec<Gap> {
        let misses = self.exits.iter().filter(|exit| exit.cause == Cause::Miss);
        let merged = self.merged(misses.map(|exit| (exit.step, (), exit.reach)));
        let gap = |&(step, _, reach): &_| Gap { line: self.line(step), reach };
        merged.iter().take(limit).map(gap).collect()
    }

    /// Adds up the flows that differ only in their ply, and puts the largest first.
    fn merged<M: Copy + Eq + Hash>(&self, flows: impl Iterator<Item = Flow<M>>) -> Vec<Flow<M>> {
        let mut places = FxHashMap::default();
        let mut merged = Vec::new();
        for (step, play, reach) in flows {
            let place = *places.entry((self.steps[step].id, play)).or_insert(merged.len());
            if place == merged.len() {
                merged.push((step, play, 0.0));
            }
            let (likeliest, _, sum) = &mut merged[place];
            *sum += reach;
            if self.steps[step].reach > self.steps[*likeliest].reach {
                *likeliest = step;
            }
        }
        merged.sort_by(|a, b| b.2.total_cmp(&a.2));
        merged
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        book::{Book, Entry},
        keys::Keys,
    };

    fn book(lines: &[&str]) -> Lookup {
        let entries = lines.iter().filter_map(|line| Entry::ending(&line.parse().unwrap(), 1));
        Lookup::new(&Book { entries: entries.collect(), ..Book::default() }, &Keys::default())
    }

    /// Plays the last move of each line, all with one weight.
    fn player(lines: &[&str]) -> impl Fn(&Chess) -> Vec<(Move, f64)> + use<> {
        let last = |line: &&str| line.parse::<Line>().unwrap().steps().last().unwrap();
        let known: Vec<_> = lines.iter().map(last).collect();
        move |position| {
            let here =
                known.iter().filter(|(at, _)| PositionId::of(at) == PositionId::of(position));
            here.map(|&(_, play)| (play, 1.0)).collect()
        }
    }

    #[test]
    fn transpositions_add_up_and_gaps_come_likeliest_first() {
        let book = book(&["d4 d5", "Nf3 d5", "d4 d5 Nf3 Nf6"]);
        let replies = player(&["d4", "Nf3", "d4 d5 Nf3", "d4 d5 c4", "Nf3 d5 d4"]);
        let walk = Walk::new(&Roots::default(), Side::Black, &book, &replies, 30);
        assert_eq!(walk.book_moves(), 1.75);
        let likeliest = &walk.played()[0];
        assert_eq!(
            (likeliest.line.to_string().as_str(), likeliest.reach),
            ("1. Nf3 d5 2. d4", 0.75)
        );
        assert_eq!(walk.gaps(5), [Gap { line: "d4 d5 c4".parse().unwrap(), reach: 0.25 }]);
        assert_eq!(walk.exits.iter().map(|exit| exit.reach).sum::<f64>(), 1.0);
    }

    #[test]
    fn a_repetition_earns_nothing() {
        let (book, replies) =
            (book(&["Nf3 Nf6", "Nf3 Nf6 Ng1 Ng8"]), player(&["Nf3", "Nf3 Nf6 Ng1"]));
        let walk = Walk::new(&Roots::default(), Side::Black, &book, &replies, 30);
        assert_eq!((walk.book_moves(), walk.exits[0].cause), (2.0, Cause::Repetition));
    }
}
