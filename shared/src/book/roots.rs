//! What a book's roots say: where games begin, and which moves are left to the device.

use rustc_hash::{FxHashMap, FxHashSet};
use shakmaty::{Chess, Move};

use crate::{line::Line, position::PositionId};

/// The line that parts the two kinds. It leads back to the initial position, where games begin
/// anyway, so it means nothing to a program that takes it for a root.
const DIVIDER: &str = "1. Nf3 Nf6 2. Ng1 Ng8";

/// The meaning of [`Book::roots`](super::Book::roots).
///
/// A book that was built for a device has no entry where the device's own move will do, and goes on
/// behind that move. Its roots list those moves after a divider, so that every file that keeps
/// roots keeps them too.
///
/// ```
/// use tabiya_shared::book::Roots;
///
/// let roots = Roots { starts: vec![], device_moves: vec!["1. e4 Nc6".parse().unwrap()] };
/// assert_eq!(Roots::of(&roots.lines()), roots);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// Reads a book's roots.
    pub fn of(lines: &[Line]) -> Roots {
        let divider = divider();
        let mut parts = lines.splitn(2, |line| *line == divider).map(<[Line]>::to_vec);
        let starts = parts.next().unwrap_or_default();
        Roots { starts, device_moves: parts.next().unwrap_or_default() }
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

    /// The roots as a book holds them.
    pub fn lines(&self) -> Vec<Line> {
        let divider = (!self.device_moves.is_empty()).then(divider);
        self.starts
            .iter()
            .cloned()
            .chain(divider)
            .chain(self.device_moves.iter().cloned())
            .collect()
    }

    /// The device's moves, to be looked up.
    pub fn by_position(&self) -> DeviceMoves {
        let steps = self.device_moves.iter().filter_map(|line| line.steps().last());
        DeviceMoves(steps.map(|(position, play)| (PositionId::of(&position), play)).collect())
    }
}

impl DeviceMoves {
    /// What the device is expected to play in `position`, if the book goes on behind it.
    pub fn get(&self, position: &Chess) -> Option<Move> {
        // Most books have none, and most visits of a walk come here.
        (!self.0.is_empty()).then(|| self.0.get(&PositionId::of(position)).copied())?
    }
}

fn divider() -> Line {
    DIVIDER.parse().expect("the divider is a legal line")
}
