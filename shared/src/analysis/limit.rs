//! Whether an engine kept to the limit of a search. One that does not know a limit says nothing,
//! and answers from a search of another length.

use shakmaty::Position;

use super::{Analysis, Effort, Eval, Search};
use crate::{message, message::Message};

/// An engine may stop before an iteration that it cannot finish, which takes a few times the last.
const NODE_FACTOR: u64 = 10;
/// Engines look at their count of nodes only now and then, and always finish the first ply.
const NODE_SLACK: u64 = 20_000;
/// An engine that gets this deep in few nodes has seen to the end of every line.
const EXHAUSTIVE_DEPTH: u32 = 40;

impl Analysis {
    /// How this answer shows that the engine ignored the limit of `search`, if it does.
    pub fn ignored_limit(&self, search: &Search) -> Option<Message> {
        let is_forced = search.only.len() == 1 || search.position.legal_moves().len() <= 1;
        let has_mate = self.variations.iter().any(|line| matches!(line.eval, Eval::Mate(_)));
        search.effort.ignored_by(self.depth, self.nodes, is_forced || has_mate)
    }
}

impl Effort {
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
    use crate::analysis::{Centipawns, Variation};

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
