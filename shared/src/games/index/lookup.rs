//! Counts the games that reach a position.

use shakmaty::{Chess, Position};

use super::{
    Index,
    guide::Guide,
    layout,
    runs::{self, Target},
};
use crate::{
    games::{Counts, FOLDS, Filter, Folded, MoveCounts, Tally, meta::Sieve},
    packed_move::PackedMove,
};

/// The counts of one position, while indexes are added to them.
pub struct Counting<'a> {
    target: Target<'a>,
    sieve: Sieve,
    moves: Moves,
}

/// Each move's tallies by fold, and a last for the games that do not pass the filter. Games that
/// stop in the position are under [`PackedMove::NONE`].
struct Moves(Vec<(PackedMove, [Tally; FOLDS + 1])>);

impl Moves {
    fn of(&mut self, m: PackedMove) -> &mut [Tally; FOLDS + 1] {
        let place = self.0.iter().position(|(known, _)| *known == m).unwrap_or_else(|| {
            self.0.push((m, Default::default()));
            self.0.len() - 1
        });
        &mut self.0[place].1
    }
}

impl<'a> Counting<'a> {
    pub fn new(position: &'a Chess, filter: &Filter) -> Counting<'a> {
        let moves = Moves(Vec::with_capacity(3));
        Counting { target: Target::new(position), sieve: Sieve::new(filter), moves }
    }

    pub fn add(&mut self, index: &Index) {
        self.target.runs(index, |m, rows| {
            let (folds, turn) = (self.moves.of(m), self.target.position.turn());
            runs::sums(index, rows, turn, |class, sum| folds[self.sieve.place(class)] += sum);
        });
    }

    /// Adds the sums that a [guide](super::GuideBuilder) has of the position. If it has none, this
    /// gives the numbers of those of its members that must be added in their place.
    pub fn consult(&mut self, guide: &Index) -> Vec<usize> {
        let (guide, mut is_common) = (Guide::of(guide), false);
        for (m, cells) in guide.sums(&self.target) {
            let (folds, sums) = (self.moves.of(m), cells.iter().map(layout::read_cell));
            sums.for_each(|(class, sum)| folds[self.sieve.place(class)] += sum);
            is_common = true;
        }
        if is_common { Vec::new() } else { guide.holders(&self.target) }
    }

    /// The counts of all that was added.
    pub fn finish(self) -> Counts {
        let mut counts =
            Counts { moves: Vec::with_capacity(self.moves.0.len()), ..Counts::default() };
        for &(packed, [folds @ .., _]) in &self.moves.0 {
            let games = Folded(folds);
            counts.games += &games;
            let play = packed.to_move(self.target.position).filter(|_| games.total().games() > 0);
            counts.moves.extend(play.map(|play| MoveCounts { play, games }));
        }
        counts.moves.sort_by_cached_key(MoveCounts::rank);
        counts
    }
}
