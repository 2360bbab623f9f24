//! Answers that no sound engine gives.
//!
//! A score cannot be shown to be true without repeating its search. What is refused here is only
//! what is certainly false, so that no honest engine ever fails a job. An engine that does not know
//! a limit says nothing, and answers from a search of another length.

use shakmaty::{Chess, Move, Position};

use super::{Analysis, Effort, Eval, Search};
use crate::{message, message::Message, position::after};

/// Engines keep scores in 16 bits, and those that give a mate in centipawns stop here.
const MAX_CENTIPAWNS: u32 = 32_000;
/// Beyond any search and any tablebase.
const MAX_MATE: u32 = 999;
/// Positions to spend on refuting a mate: about a millisecond, and enough for most mates in three.
const REFUTATION_POSITIONS: u32 = 5_000;
/// An engine may stop before an iteration that it cannot finish, which takes a few times the last.
const NODE_FACTOR: u64 = 10;
/// Engines look at their count of nodes only now and then, and always finish the first ply.
const NODE_SLACK: u64 = 20_000;
/// An engine that gets this deep in few nodes has seen to the end of every line.
const EXHAUSTIVE_DEPTH: u32 = 40;

impl Eval {
    /// Whether this can be the score of the legal move `m`, for the side that plays it.
    pub fn is_possible(self, position: &Chess, m: Move) -> bool {
        let (winner, plies) = match self {
            Eval::Cp(cp) => return cp.0.unsigned_abs() <= MAX_CENTIPAWNS,
            Eval::Mate(moves) if !(1..=MAX_MATE).contains(&moves.unsigned_abs()) => return false,
            Eval::Mate(moves @ 1..) => (position.turn(), 2 * moves.unsigned_abs() - 2),
            Eval::Mate(moves) => (!position.turn(), 2 * moves.unsigned_abs() - 1),
        };
        let (next, mut positions) = (after(position, m), REFUTATION_POSITIONS);
        !next.has_insufficient_material(winner)
            && is_mate_within(&next, plies, &mut positions) != Some(false)
    }
}

/// Whether mate can be forced within `plies`: by the side to move if they are odd, and against it
/// if they are even. `None` if `positions` run out first.
fn is_mate_within(position: &Chess, plies: u32, positions: &mut u32) -> Option<bool> {
    *positions = positions.checked_sub(1)?;
    if plies == 0 {
        return Some(position.is_checkmate());
    }
    let (moves, attacks) = (position.legal_moves(), plies % 2 == 1);
    if moves.is_empty() {
        return Some(!attacks && position.is_check());
    }
    // Deeper trees are never exhausted, and would only fill the stack.
    if plies > 6 {
        return None;
    }
    for m in moves {
        if is_mate_within(&after(position, m), plies - 1, positions)? == attacks {
            return Some(attacks);
        }
    }
    Some(!attacks)
}

impl Analysis {
    /// How this answer shows that the engine ignored the limit of `search`, if it does.
    pub fn ignored_limit(&self, search: &Search) -> Option<Message> {
        let is_forced = search.only.len() == 1 || search.position.legal_moves().len() <= 1;
        let has_mate = self.variations.iter().any(|line| matches!(line.eval, Eval::Mate(_)));
        search.effort.ignored_by(self.depth, self.nodes, is_forced || has_mate)
    }
}

impl Effort {
    /// Whether a search with this limit can report `depth` and `nodes`. Engines look at their
    /// limit only now and then, so the margin is wide.
    pub fn allows(self, depth: u32, nodes: u64) -> bool {
        match self {
            Effort::Nodes(limit) => nodes / 10 <= limit.max(100_000) && depth <= 1_000,
            Effort::Depth(limit) => depth / 2 <= limit.max(10),
        }
    }

    /// How a search that reached `depth` and `nodes` ignored this limit, if it did. One that
    /// `is_decided`, by a mate or a forced move, may end as early as it likes.
    pub fn ignored_by(self, depth: u32, nodes: u64, is_decided: bool) -> Option<Message> {
        let (unit, asked, found, is_short, is_long) = match self {
            Effort::Nodes(limit) => {
                let most = limit.saturating_mul(NODE_FACTOR).saturating_add(NODE_SLACK);
                ("nodes", limit, nodes, nodes < limit / NODE_FACTOR, nodes > most)
            }
            Effort::Depth(limit) => {
                ("depth", limit.into(), depth.into(), depth < limit / 2, depth / 2 > limit)
            }
        };
        let may_stop = is_decided || depth >= EXHAUSTIVE_DEPTH;
        let is_ignored = is_long || is_short && !may_stop;
        is_ignored.then(|| message!("engine-limit-answer", unit, asked, found))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        analysis::{Centipawns, Variation},
        line::Line,
    };

    fn is_possible(fen: Option<&str>, moves: &str, eval: Eval) -> bool {
        let (position, m) = Line::parse(fen, moves).unwrap().steps().last().unwrap();
        eval.is_possible(&position, m)
    }

    #[test]
    fn scores_out_of_range_and_mates_that_are_none_are_refused() {
        let centipawns = [i32::MIN, -32_001, 32_001, i32::MAX].map(|cp| Eval::Cp(Centipawns(cp)));
        let mates = [i32::MIN, -1000, -2, -1, 0, 1, 2, 3, 1000, i32::MAX].map(Eval::Mate);
        for eval in centipawns.into_iter().chain(mates) {
            assert!(!is_possible(None, "e4 c5", eval), "{eval:?}");
        }
        assert!(!is_possible(Some("4k3/8/8/8/8/8/8/R3K3 b"), "Kd7", Eval::Mate(40)));
        assert!(!is_possible(Some("7k/8/8/6Q1/8/8/8/K7 w"), "Qg6", Eval::Mate(9)), "stalemate");
    }

    #[test]
    fn true_mates_and_those_too_deep_to_refute_pass() {
        let legal = "e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1";
        for (moves, mate) in [
            ("f3 e5 g4 Qh4", 1),
            ("f3 e5 g4 Qh4", 5),
            ("f3 e5 g4", -1),
            (legal, -2),
            (&format!("{legal} Bxf7"), 2),
            ("e4", 999),
        ] {
            assert!(is_possible(None, moves, Eval::Mate(mate)), "{moves}");
        }
        assert!(is_possible(None, "e4", Eval::Cp(Centipawns(-32_000))));
    }

    #[test]
    fn a_search_may_end_early_only_for_a_reason() {
        let is_ignored = |effort, depth, nodes, eval| {
            let search = Search { position: Default::default(), effort, lines: 1, only: vec![] };
            let variations = vec![Variation { eval, moves: vec![] }];
            Analysis { depth, nodes, variations }.ignored_limit(&search).is_some()
        };
        let (nodes, depth, even) = (Effort::Nodes(5000), Effort::Depth(8), Eval::Cp(Centipawns(0)));
        assert!(is_ignored(nodes, 1, 6, even) && is_ignored(nodes, 16, 900_000, even));
        assert!(is_ignored(depth, 1, 6, even) && is_ignored(depth, 20, 900_000, even));
        assert!(!is_ignored(nodes, 7, 2500, even) && !is_ignored(depth, 8, 6, even));
        assert!(!is_ignored(nodes, 2, 60, Eval::Mate(1)) && !is_ignored(nodes, 245, 400, even));
    }
}
