//! Second moves in the likeliest positions, so that the device does not always play one game.

use shakmaty::Move;

use super::{Engine, Optimiser, evals::NextSearch, node::Node};

/// The weights of a position's first and second move.
const WEIGHTS: [u32; 2] = [2, 1];
/// Of the entries for variety, one in this many is a second move. The rest follow those up.
const ENTRIES_A_FORK: usize = 12;

impl Optimiser<'_> {
    /// Settles the entries chosen so far, and gives a sound second move to as many as `entries`
    /// more can follow up. Returns all of them with their weights.
    pub(super) fn fork<E: Engine>(
        &mut self,
        entries: usize,
        engine: &mut E,
    ) -> Result<Vec<(usize, Move, u32)>, E::Error> {
        let mut main = self.chosen();
        main.sort_by(|a, b| self.graph.nodes[b.0].reach.total_cmp(&self.graph.nodes[a.0].reach));
        let seconds = loop {
            let second = |&(at, first): &_| Some((at, self.second(&self.graph.nodes[at], first)?));
            let seconds: Vec<_> =
                main.iter().filter_map(second).take(entries.div_ceil(ENTRIES_A_FORK)).collect();
            let mut pending = seconds.clone();
            pending.retain(|&(at, play)| self.first_search(&self.graph.nodes[at], play).is_some());
            if pending.is_empty() {
                break seconds;
            }
            self.check(&pending, self.settings.effort.work() * entries as u64, engine)?;
        };
        let mut settled = Vec::new();
        for (at, first) in main {
            let moves = match seconds.iter().find(|second| second.0 == at) {
                Some(&(_, second)) => vec![(first, WEIGHTS[0]), (second, WEIGHTS[1])],
                None => vec![(first, 1)],
            };
            self.graph.nodes[at].fix(&moves);
            settled.extend(moves.into_iter().map(|(play, weight)| (at, play, weight)));
        }
        Ok(settled)
    }

    /// The most played move beside `first` that the engine has neither ruled out nor put in doubt.
    /// The best move is not searched again, since that might rule out `first`, which is settled.
    fn second(&self, node: &Node, first: Move) -> Option<Move> {
        let sound = node.edges.iter().filter(|edge| self.settings.gain(node, edge).is_some());
        let sure = |play| !matches!(self.first_search(node, play), Some(NextSearch::Best(_)));
        sound.map(|edge| edge.play).find(|&play| play != first && sure(play))
    }
}
