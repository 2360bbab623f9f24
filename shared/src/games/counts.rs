//! What the games that reach a position add up to. Every figure is an integer, so sums do not
//! depend on their order.

use std::{cmp::Reverse, iter::Sum, ops::AddAssign};

use shakmaty::{Chess, Color, Move};

use crate::packed_move::PackedMove;

/// The games that no book is built on, so that any book can be judged by them.
/// A game's fold follows from its id, so the same games are held out in every store.
pub const HELD_OUT_FOLD: usize = 0;

/// Each game falls by its hash into one of this many folds, for cross-validation.
pub const FOLDS: usize = 5;

/// Sums over some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// Games in which the rating of the side to move is known.
    pub rated: u64,
    /// The sum of those ratings.
    pub rating_sum: u64,
    /// The points that Elo's formula predicts for White, in thousandths. A game that lacks a
    /// rating adds 500.
    pub expected_milli: u64,
}

impl Tally {
    pub fn games(&self) -> u64 {
        self.white + self.draws + self.black
    }

    /// The points that `color` took: 1 for a win and a half for a draw.
    pub fn points(&self, color: Color) -> f64 {
        color.fold_wb(self.white, self.black) as f64 + self.draws as f64 / 2.0
    }

    /// The points that the ratings predict for `color`.
    pub fn expected_points(&self, color: Color) -> f64 {
        let white = self.expected_milli as f64 / 1000.0;
        color.fold_wb(white, self.games() as f64 - white)
    }

    /// Points a game for `color`, if there are games.
    pub fn score(&self, color: Color) -> Option<f64> {
        (self.games() > 0).then(|| self.points(color) / self.games() as f64)
    }

    /// The mean rating of the side to move, if any is known.
    pub fn average_rating(&self) -> Option<u64> {
        (self.rating_sum + self.rated / 2).checked_div(self.rated)
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Tally) {
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        self.rated += other.rated;
        self.rating_sum += other.rating_sum;
        self.expected_milli += other.expected_milli;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        let mut total = Tally::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Folded(pub [Tally; FOLDS]);

impl Folded {
    pub fn total(&self) -> Tally {
        self.0.into_iter().sum()
    }
}

impl AddAssign<&Folded> for Folded {
    fn add_assign(&mut self, other: &Folded) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
    }
}

/// The games that left a position by one move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MoveCounts {
    pub play: Move,
    pub games: Folded,
}

impl MoveCounts {
    /// Its place among the moves of [`Counts`].
    pub fn rank(&self) -> (Reverse<u64>, PackedMove) {
        (Reverse(self.games.total().games()), self.play.into())
    }
}

/// The games that reach a position, by any move order. A game that repeats the position counts
/// once, with the move that it played the first time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All of them, including those that end here or reach the ply limit here.
    pub games: Folded,
    /// Most played first; ties in the order of their packed moves.
    pub moves: Vec<MoveCounts>,
}

impl Counts {
    /// Leaves out the games of some folds. The moves keep their order.
    pub fn without(mut self, is_left_out: impl Fn(usize) -> bool) -> Counts {
        for fold in (0..FOLDS).filter(|&fold| is_left_out(fold)) {
            self.games.0[fold] = Tally::default();
            self.moves.iter_mut().for_each(|one| one.games.0[fold] = Tally::default());
        }
        self.moves.retain(|one| one.games.total().games() > 0);
        self
    }
}

/// A fixed set of games that can be asked about any position.
pub trait GameCounts: Sync {
    /// The counts of `position`; empty if no game reaches it.
    fn counts(&self, position: &Chess) -> Counts;
}

impl<F: Fn(&Chess) -> Counts + Sync> GameCounts for F {
    fn counts(&self, position: &Chess) -> Counts {
        self(position)
    }
}

/// One part of some games.
pub enum Split<'a> {
    /// The four fifths that books and models are made from.
    Training(&'a dyn GameCounts),
    /// The fifth that they are judged by.
    HeldOut(&'a dyn GameCounts),
}

impl GameCounts for Split<'_> {
    fn counts(&self, position: &Chess) -> Counts {
        let mut counts = match self {
            Split::Training(games) => games.counts(position).without(|fold| fold == HELD_OUT_FOLD),
            Split::HeldOut(games) => games.counts(position).without(|fold| fold != HELD_OUT_FOLD),
        };
        counts.moves.sort_by_key(MoveCounts::rank);
        counts
    }
}
