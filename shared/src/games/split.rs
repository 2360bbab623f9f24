//! The fixed share of the games that no book is built on, so that any book can be judged by it.

use std::cmp::Reverse;

use shakmaty::Chess;

use super::{Counts, Folded, GameCounts, Tally};
use crate::packed_move::PackedMove;

/// A game's fold follows from its id, so the same games are held out in every store.
pub const HELD_OUT_FOLD: usize = 0;

/// One part of some games.
pub enum Split<'a> {
    /// The four fifths that books and models are made from.
    Training(&'a dyn GameCounts),
    /// The fifth that they are judged by.
    HeldOut(&'a dyn GameCounts),
}

impl GameCounts for Split<'_> {
    fn counts(&self, position: &Chess) -> Counts {
        let (mut counts, is_held_out) = match self {
            Split::Training(games) => (games.counts(position), false),
            Split::HeldOut(games) => (games.counts(position), true),
        };
        let narrow = |games: &mut Folded| {
            for (fold, tally) in games.0.iter_mut().enumerate() {
                if (fold == HELD_OUT_FOLD) != is_held_out {
                    *tally = Tally::default();
                }
            }
        };
        narrow(&mut counts.games);
        counts.moves.iter_mut().for_each(|one| narrow(&mut one.games));
        counts.moves.retain(|one| one.games.total().games() > 0);
        counts
            .moves
            .sort_by_key(|one| (Reverse(one.games.total().games()), PackedMove::from(one.play)));
        counts
    }
}
