//! Guesses which searches will be asked for next, so that idle workers can begin them.
//!
//! Nothing here changes the optimiser, and it never sees the answer to a guess unless it asks for
//! that search itself. So the book is the same whichever guesses are run.

use rustc_hash::FxHashSet;

use super::{
    graph::Graph,
    node::Turn,
    searches::{Question, SearchRequest},
};
use crate::analysis::Search;

/// For each entry, the checks of this many moves are guessed, since some entries will give way.
const CANDIDATES_AN_ENTRY: usize = 2;

/// What is to follow a batch of searches.
#[derive(Default)]
pub struct Ahead<'a> {
    /// About so many nodes.
    pub later: f32,
    /// The exploring searches that the batch had no room for, the most useful first.
    pub stages: &'a [Question],
    /// The checks of about so many entries.
    pub entries: usize,
}

impl Graph<'_> {
    /// The searches that will probably follow `batch`, the likeliest first.
    pub(super) fn guesses(&self, batch: &[Question], ahead: &Ahead) -> Vec<Search> {
        let mut seen: FxHashSet<_> = batch.iter().copied().collect();
        // Which replies are searched is not known until the network has been asked.
        let is_known = |&(at, request): &Question| {
            !(self.params.has_network && request == SearchRequest::Stage(0) && !self[at].is_ours())
        };
        (ahead.stages.iter().copied())
            .chain(self.likely_checks(ahead.entries))
            .filter(|one| is_known(one) && seen.insert(*one))
            .map(|(at, request)| self.search(at, request))
            .collect()
    }

    /// The checks of the moves that are likeliest to be among so many `entries`.
    fn likely_checks(&self, entries: usize) -> Vec<Question> {
        let mut moves = Vec::new();
        let turns = self.reached().take_while(|_| entries > 0);
        for (at, node) in turns.filter(|(_, node)| node.turn == Turn::Ours) {
            let favourite = node.chosen.get().or_else(|| self.best_entry(node));
            moves.extend(favourite.map(|edge| (node.reach, at, edge)));
        }
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        moves.truncate(CANDIDATES_AN_ENTRY * entries);

        let mut checks = Vec::new();
        for (_, at, index) in moves {
            let (node, edge) = (&self[at], &self[at].edges[index]);
            let check = self.next_check(node, index);
            checks.extend(check.map(|request| (at, request)));
            // If the engine again prefers another move, the entry's own has to be searched too.
            if let Some(SearchRequest::Best(level)) = check
                && node.best.is_some_and(|best| best != edge.play)
            {
                checks.push((at, SearchRequest::Move(level, index)));
            }
            let child = edge.child().filter(|&child| self[child].stage == 0);
            checks.extend(child.and_then(|child| Some((child, self.next_rung(child)?))));
        }
        checks
    }
}
