//! The positions that people reach after so many half-moves, the commonest first.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashSet;
use shakmaty::Position;
use tabiya_shared::{games::GameCounts, line::Line, position::PositionId};

/// Gives each position once, by its commonest move order. A line is as common as its rarest move.
pub(super) struct Popular<'a, G> {
    games: &'a G,
    plies: usize,
    lines: Vec<Line>,
    /// The games of each line that has not been followed, and its place in `lines`.
    waiting: BinaryHeap<(u64, Reverse<usize>)>,
    seen: FxHashSet<PositionId>,
}

impl<'a, G> Popular<'a, G> {
    pub fn new(games: &'a G, plies: usize) -> Popular<'a, G> {
        let waiting = BinaryHeap::from([(u64::MAX, Reverse(0))]);
        Popular { games, plies, lines: vec![Line::default()], waiting, seen: FxHashSet::default() }
    }
}

impl<G: GameCounts> Iterator for Popular<'_, G> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        while let Some((games, Reverse(place))) = self.waiting.pop() {
            let line = std::mem::take(&mut self.lines[place]);
            let position = line.end();
            if !self.seen.insert(PositionId::of(&position)) || position.is_game_over() {
                continue;
            }
            if line.moves.len() == self.plies {
                return Some(line);
            }
            for next in self.games.counts(&position).moves {
                self.waiting
                    .push((games.min(next.games.total().games()), Reverse(self.lines.len())));
                self.lines.push(line.then(next.play));
            }
        }
        None
    }
}
