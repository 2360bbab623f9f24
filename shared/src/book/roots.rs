//! What a book's roots say: where games begin, and which moves are left to the device.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};

use crate::{line::Line, position::PositionId};

/// Where a book's games begin, and the moves that it leaves to the device.
///
/// A book that was built for a device has no entry where the device's own move will do, and goes on
/// behind that move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Line>", into = "Vec<Line>")]
pub struct Roots {
    /// Where games may begin, besides the initial position.
    pub starts: Vec<Line>,
    /// Lines whose last move the device is expected to find by itself.
    pub device_moves: Vec<Line>,
}

/// The moves that are left to a device, by position.
#[derive(Clone, Debug, Default)]
pub struct DeviceMoves(FxHashMap<PositionId, Move>);

impl Roots {
    /// Roots that leave no move to the device.
    pub fn at(starts: Vec<Line>) -> Roots {
        Roots { starts, device_moves: Vec::new() }
    }

    /// Whether games begin only at the initial position, and no move is left to the device.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty() && self.device_moves.is_empty()
    }

    /// Adds those of `other` that are new.
    pub fn join(&mut self, other: Roots) {
        let mut known: FxHashSet<_> = self.starts.iter().map(Line::end).collect();
        self.starts.extend(other.starts.into_iter().filter(|start| known.insert(start.end())));
        let step = |line: &Line| line.steps().last();
        let mut known: FxHashSet<_> = self.device_moves.iter().map(step).collect();
        self.device_moves
            .extend(other.device_moves.into_iter().filter(|one| known.insert(step(one))));
    }

    /// Each move that is left to the device, with its position.
    pub fn device_steps(&self) -> impl Iterator<Item = (Chess, Move)> {
        self.device_moves.iter().filter_map(|line| line.steps().last())
    }

    /// The device's moves, to be looked up.
    pub fn by_position(&self) -> DeviceMoves {
        DeviceMoves(self.device_moves.iter().filter_map(Line::last_move).collect())
    }
}

impl DeviceMoves {
    /// What the device is expected to play in `position`, if the book goes on behind it.
    pub fn get(&self, position: &Chess) -> Option<Move> {
        // Most books have none, and most visits of a walk come here.
        (!self.0.is_empty()).then(|| self.0.get(&PositionId::of(position)).copied())?
    }
}

/// JSON holds one list: the starts, this line, and the device's moves. The line leads back to the
/// initial position, where games begin anyway, so it does no harm to a program that takes it for a root.
fn divider() -> Line {
    "1. Nf3 Nf6 2. Ng1 Ng8".parse().expect("the divider is a legal line")
}

impl From<Vec<Line>> for Roots {
    fn from(lines: Vec<Line>) -> Roots {
        let divider = divider();
        let mut parts = lines.splitn(2, |line| *line == divider).map(<[Line]>::to_vec);
        let starts = parts.next().unwrap_or_default();
        Roots { starts, device_moves: parts.next().unwrap_or_default() }
    }
}

impl From<Roots> for Vec<Line> {
    fn from(Roots { mut starts, device_moves }: Roots) -> Vec<Line> {
        // A start that is the divider itself would turn the later ones into moves of the device.
        let divider = divider();
        for start in starts.iter_mut().filter(|start| **start == divider) {
            *start = Line::default();
        }
        starts.extend((!device_moves.is_empty()).then_some(divider));
        starts.extend(device_moves);
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_the_two_kinds_apart() {
        let line = |moves: &str| moves.parse::<Line>().unwrap();
        let roots =
            Roots { starts: vec![divider(), line("d4")], device_moves: vec![line("e4 Nc6")] };
        let read: Roots = serde_json::from_str(&serde_json::to_string(&roots).unwrap()).unwrap();
        assert_eq!(read, Roots { starts: vec![Line::default(), line("d4")], ..roots });
    }
}
