//! Has the engine check moves, a batch at a time.

use std::cmp::Reverse;

use shakmaty::Move;

use super::{
    Engine, Optimiser,
    evals::{self, NextSearch},
    node::{Edge, Node, Turn},
};
use crate::analysis::{Effort, Search};

impl Optimiser<'_> {
    /// The next search that `play` needs at `node`.
    pub(super) fn next_search(&self, node: &Node, play: Move) -> Option<NextSearch> {
        self.first_search(node, play)
            .or_else(|| node.evals.second_opinion(play, node.is_gambit(play), self.settings.effort))
    }

    /// The same, leaving out second opinions.
    pub(super) fn first_search(&self, node: &Node, play: Move) -> Option<NextSearch> {
        let level = evals::level_for(node.reach * self.scale);
        node.evals.next_search(play, level, self.settings.threshold.0)
    }

    /// The nodes that checking `moves` is likely to take. Half as much again goes on moves that are
    /// not the engine's, on doubts, and on entries that later solves replace.
    pub(super) fn work(&self, moves: &[(usize, Move)]) -> u64 {
        let levels =
            moves.iter().filter_map(|&(at, play)| self.next_search(&self.graph.nodes[at], play));
        let work = |(NextSearch::Best(level) | NextSearch::Own(level))| {
            self.settings.effort.doubled(level).work()
        };
        levels.map(work).sum::<u64>() * 3 / 2
    }

    /// Takes each of `moves` one check further. About `later` more nodes will follow.
    pub(super) fn check<E: Engine>(
        &mut self,
        moves: &[(usize, Move)],
        later: u64,
        engine: &mut E,
    ) -> Result<(), E::Error> {
        for own in [false, true] {
            let mut batch: Vec<(usize, u8, Option<Move>)> = Vec::new();
            for &(at, play) in moves {
                match self.next_search(&self.graph.nodes[at], play) {
                    Some(NextSearch::Best(level)) if !own => batch.push((at, level, None)),
                    Some(NextSearch::Own(level)) if own => batch.push((at, level, Some(play))),
                    _ => {}
                }
            }
            // The longest go first, so that no worker is left with one at the end.
            batch.sort_by_key(|&(at, level, _)| (Reverse(level), at));
            batch.dedup();
            let searches: Vec<_> = batch.iter().map(|&job| self.search(job)).collect();
            let expected = later + if own { 0 } else { self.work(moves) / 6 };
            let analyses = engine.analyse(&searches, expected)?;
            assert_eq!(analyses.len(), batch.len(), "an engine answers every search");
            if !own {
                for (&(_, level, _), analysis) in batch.iter().zip(&analyses) {
                    self.depths.add(level, analysis.depth);
                }
            }
            for (&(at, level, only), analysis) in batch.iter().zip(analyses) {
                let node = &mut self.graph.nodes[at];
                let line = analysis.variations.first().expect("a position with moves has a line");
                let best = line.moves[0].to_move(&node.position).expect("lines are legal");
                match only {
                    Some(play) => node.evals.record_move(play, line.eval),
                    None => {
                        let shallow = self.depths.is_shallow(level, analysis.depth);
                        node.evals.record_best(level, best, line.eval, shallow);
                    }
                }
                self.graph.add_pv(at, best, line.moves.get(1).copied());
            }
        }
        Ok(())
    }

    /// Holds each of `moves` against the searches one reply later, which see further at no cost.
    /// Where they disagree, either may be the one that is wrong.
    pub(super) fn look_ahead(&mut self, moves: &[(usize, Move)]) {
        for &(at, play) in moves {
            let nodes = &self.graph.nodes;
            let after =
                nodes[at].edges.iter().filter(|edge| edge.play == play).filter_map(Edge::child);
            let replies = after.flat_map(|after| &nodes[after].edges).filter_map(Edge::child);
            let replies: Vec<usize> = replies.collect();
            if let Some(worst) = replies.iter().filter_map(|&below| nodes[below].evals.eval()).min()
            {
                self.graph.nodes[at].evals.record_child_eval(play, worst);
            }
            if let Some((score, _)) = self.graph.nodes[at].evals.score(play) {
                replies
                    .iter()
                    .for_each(|&below| self.graph.nodes[below].evals.record_parent_eval(score));
            }
        }
    }

    fn search(&self, (at, level, own): (usize, u8, Option<Move>)) -> Search {
        let Node { position, turn, .. } = &self.graph.nodes[at];
        let mut effort = self.settings.effort.doubled(level);
        let only = if let Some(play) = own {
            // One move gets as deep in half the nodes as all moves do.
            if let Effort::Nodes(nodes) = &mut effort {
                *nodes = nodes.div_ceil(2);
            }
            vec![play.into()]
        } else {
            // With the best move banned, the others are measured against the best that is left.
            self.graph.rules.allowed(position).filter(|_| *turn == Turn::Ours).unwrap_or_default()
        };
        Search { position: position.clone(), effort, lines: 1, only }
    }
}
