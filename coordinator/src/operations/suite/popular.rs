//! The positions that people reach after so many half-moves, the commonest first.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashSet;
use shakmaty::Position;
use tabiya_shared::{games::GameCounts, line::Line, position::PositionId};

/// Gives each position once, by its commonest move order. A line is as common as its rarest move.
pub fn lines(games: &impl GameCounts, plies: usize) -> impl Iterator<Item = Line> {
    let (mut lines, mut seen) = (vec![Line::default()], FxHashSet::default());
    // The games of each line that has not been followed, and its place in `lines`.
    let mut waiting = BinaryHeap::from([(u64::MAX, Reverse(0))]);
    std::iter::from_fn(move || {
        while let Some((count, Reverse(place))) = waiting.pop() {
            let line = std::mem::take(&mut lines[place]);
            let position = line.end();
            if !seen.insert(PositionId::of(&position)) || position.is_game_over() {
                continue;
            }
            if line.moves.len() == plies {
                return Some(line);
            }
            for next in games.counts(&position).moves {
                waiting.push((count.min(next.games.total().games()), Reverse(lines.len())));
                lines.push(line.then(next.play));
            }
        }
        None
    })
}
