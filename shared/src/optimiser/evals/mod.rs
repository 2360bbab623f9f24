//! What the engine has said about one of our turns, and whether that is enough.
//!
//! A check is a search for the best move and, if ours is another, a search of ours alone. Each
//! *level* doubles the nodes. Entries get levels for their reach, and more while they are in doubt.

mod confidence;

use shakmaty::Move;

use crate::analysis::{Centipawns, Eval, centipawn_loss};

/// No search has its nodes doubled more often.
pub const TOP_LEVEL: u8 = 4;
/// A move is in doubt if its loss and the error of its search come to more centipawns than this,
/// and than the threshold.
const DOUBT: i32 = 50;

/// The level for an entry that comes up `times` as often as a book's least likely ones. Nodes go
/// as the square root of reach.
pub fn level_for(times: f64) -> u8 {
    (libm::log2(times.max(1.0)) as u8 / 2).min(TOP_LEVEL)
}

#[derive(Clone, Copy)]
struct Scored {
    play: Move,
    level: u8,
    eval: Eval,
    loss: i32,
    /// How much worse the score is after some reply, by the searches of the entries below.
    fall: i32,
}

#[derive(Clone, Default)]
pub struct Evals {
    /// The deepest search for the best move.
    best: Option<Scored>,
    /// How far another search of the position has disagreed with that.
    swing: i32,
    /// Whether it ended shallower than most of its level.
    shallow: bool,
    /// The score of the book move that leads here.
    promised: Option<Centipawns>,
    moves: Vec<Scored>,
}

/// What has yet to be searched before a move may stay in the book.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextSearch {
    Best(u8),
    Own(u8),
}

impl Evals {
    pub fn record_best(&mut self, level: u8, play: Move, eval: Eval, shallow: bool) {
        self.shallow = shallow;
        self.swing =
            self.best.map_or(0, |old| (old.eval.centipawns().0 - eval.centipawns().0).abs());
        self.best = Some(Scored { play, level, eval, loss: 0, fall: 0 });
        self.record_move(play, eval);
    }

    pub fn record_move(&mut self, play: Move, eval: Eval) {
        let Some(best) = self.best else { return };
        let loss = centipawn_loss(best.eval, eval).0;
        self.swing = self.swing.max(centipawn_loss(eval, best.eval).0);
        self.moves.retain(|scored| scored.play != play);
        self.moves.push(Scored { play, level: best.level, eval, loss, fall: 0 });
    }

    /// Notes the score of a position that `play` and a reply lead to.
    pub fn record_child_eval(&mut self, play: Move, below: Centipawns) {
        if let Some(scored) = self.moves.iter_mut().find(|scored| scored.play == play) {
            scored.fall = scored.eval.centipawns().0 - below.0;
        }
    }

    /// Notes the score of the book move that leads here.
    pub fn record_parent_eval(&mut self, above: Eval) {
        self.promised = Some(above.centipawns());
    }

    /// The score of the position.
    pub fn eval(&self) -> Option<Centipawns> {
        self.best.map(|best| best.eval.centipawns())
    }

    fn scored(&self, play: Move) -> Option<&Scored> {
        self.moves.iter().find(|scored| scored.play == play)
    }

    /// The latest score of `play`, with its loss.
    pub fn score(&self, play: Move) -> Option<(Eval, Centipawns)> {
        self.scored(play).map(|scored| (scored.eval, Centipawns(scored.loss)))
    }

    /// The centipawns that `play` lost when it was last searched.
    pub fn loss(&self, play: Move) -> Option<i32> {
        self.scored(play).map(|scored| scored.loss)
    }

    /// The next search for `play`, in an entry whose reach earns `level`.
    pub fn next_search(&self, play: Move, level: u8, threshold: i32) -> Option<NextSearch> {
        // Reach shifts a little with every solve, so one level short is let pass.
        let Some(best) = self.best.filter(|best| best.level + 1 >= level) else {
            return Some(NextSearch::Best(level));
        };
        let Some(own) = self.scored(play).filter(|own| own.level == best.level) else {
            return Some(NextSearch::Own(best.level));
        };
        let Eval::Cp(advantage) = best.eval else { return None };
        // A short search errs most where one side is well ahead, and where others contradict it.
        let error = (f64::from(advantage.0.abs()) / 4.0 + f64::from(self.swing.max(own.fall)))
            / f64::from(1_u32 << best.level).sqrt();
        let doubtful = f64::from(own.loss) + error > f64::from(threshold.max(DOUBT));
        (doubtful && own.loss <= threshold && best.level < TOP_LEVEL)
            .then_some(NextSearch::Best(TOP_LEVEL.min(best.level + 2)))
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;

    pub fn cp(cp: i32) -> Eval {
        Eval::Cp(Centipawns(cp))
    }

    #[test]
    fn nodes_go_by_reach_and_by_doubt() {
        assert_eq!([0.3, 3.9, 4.0, 20.0, 1e6].map(level_for), [0, 0, 1, 2, TOP_LEVEL]);
        let [best, other] = [0, 1].map(|index| Chess::default().legal_moves()[index]);
        let mut evals = Evals::default();
        assert_eq!(evals.next_search(best, 0, 40), Some(NextSearch::Best(0)));
        evals.record_best(0, best, cp(20), false);
        assert_eq!(
            [best, other].map(|play| evals.next_search(play, 0, 40)),
            [None, Some(NextSearch::Own(0))]
        );
        assert_eq!(evals.next_search(best, 3, 40), Some(NextSearch::Best(3)));

        evals.record_child_eval(best, Centipawns(-70));
        assert_eq!(evals.next_search(best, 0, 40), Some(NextSearch::Best(2)), "a reply refutes it");
        evals.record_best(2, best, cp(300), false);
        assert_eq!(
            evals.next_search(best, 0, 40),
            Some(NextSearch::Best(TOP_LEVEL)),
            "the score swung"
        );
        evals.record_best(TOP_LEVEL, best, cp(900), false);
        assert_eq!(evals.next_search(best, 0, 40), None);
    }
}
