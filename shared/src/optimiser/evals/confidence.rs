//! How far a short search is trusted.
//!
//! A book cannot afford a long search for every entry, and the few moves that a short one gets badly
//! wrong mostly show a sign of it. The signs and figures here come from comparing a book's searches
//! with Stockfish 15.1's at a million nodes.

use shakmaty::Move;

use super::{Evals, NextSearch};
use crate::analysis::Effort;

/// A search's *grade* counts its doublings from this many nodes.
const SHORT_NODES: u64 = 12_000;
/// The grade up to which a move is searched again with no, one, and more signs of danger.
const GRADE_FOR_SIGNS: [u8; 3] = [0, 1, 3];
/// A score this far below that of the move that led to it is such a sign.
const SURPRISE_CP: i32 = 30;
/// By grade, the least that a move other than the engine's is taken to lose. Of many such moves,
/// the optimiser would otherwise pick those that a short search happened to flatter.
const RIVAL_CP: [f64; 2] = [15.0, 10.6];
/// At higher grades, the part of such a move's loss that a far longer search bears out.
const BORNE_OUT: f64 = 0.5;

/// The grade of a search of `level`. A build that asks for fewer nodes starts at 0 all the same.
fn grade(level: u8, effort: Effort) -> u8 {
    level + (effort.work() / SHORT_NODES).max(1).ilog2() as u8
}

impl Evals {
    /// What `play` is believed to lose, given the `loss` that was measured or guessed. `effort` is
    /// that of level 0.
    pub fn believed(&self, play: Move, loss: f64, effort: Effort) -> f64 {
        let Some(best) = self.best.filter(|best| best.play != play) else { return loss };
        let least = RIVAL_CP.get(usize::from(grade(best.level, effort)));
        least.map_or(loss * BORNE_OUT, |&least| loss.max(least))
    }

    /// A longer search, if `play` shows the signs that short searches' blunders tend to show.
    pub fn second_opinion(&self, play: Move, gambit: bool, effort: Effort) -> Option<NextSearch> {
        let best = self.best?;
        let surprise =
            self.promised.is_some_and(|above| above.0 - best.eval.centipawns().0 > SURPRISE_CP);
        let signs = [self.shallow, best.play != play, surprise, gambit];
        let count = signs.into_iter().filter(|&sign| sign).count();
        (grade(best.level, effort) < GRADE_FOR_SIGNS[count.min(2)])
            .then_some(NextSearch::Best(best.level + 1))
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::{super::tests::cp, *};

    #[test]
    fn one_sign_of_danger_earns_a_second_search_and_two_earn_more() {
        let [best, other] = [0, 1].map(|index| Chess::default().legal_moves()[index]);
        let last_level = |play, shallow, above, gambit, nodes| {
            let (mut evals, mut level) = (Evals::default(), 0);
            evals.record_parent_eval(cp(above));
            loop {
                evals.record_best(level, best, cp(20), shallow);
                let Some(NextSearch::Best(next)) =
                    evals.second_opinion(play, gambit, Effort::Nodes(nodes))
                else {
                    return level;
                };
                level = next;
            }
        };
        assert_eq!(last_level(best, false, 50, false, SHORT_NODES), 0);
        assert_eq!(last_level(other, false, 20, false, SHORT_NODES), 1);
        assert_eq!(last_level(best, true, 20, false, SHORT_NODES), 1);
        assert_eq!(last_level(best, false, 51, false, SHORT_NODES), 1);
        assert_eq!(last_level(best, false, 20, true, SHORT_NODES), 1);
        assert_eq!(last_level(other, true, 90, true, SHORT_NODES), 3);
        assert_eq!(
            [100, 48_000, 96_000].map(|nodes| last_level(other, true, 20, false, nodes)),
            [3, 1, 0]
        );
    }

    #[test]
    fn a_rival_of_the_engines_move_is_distrusted_only_after_a_short_search() {
        let [best, other] = [0, 1].map(|index| Chess::default().legal_moves()[index]);
        let mut evals = Evals::default();
        for (level, expected) in [(0, [0.0, 15.0, 30.0]), (2, [0.0, 0.0, 15.0])] {
            evals.record_best(level, best, cp(20), false);
            let believed = |(play, loss)| evals.believed(play, loss, Effort::Nodes(SHORT_NODES));
            assert_eq!([(best, 0.0), (other, 0.0), (other, 30.0)].map(believed), expected);
        }
    }
}
