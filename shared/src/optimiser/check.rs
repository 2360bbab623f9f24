//! Has the engine check moves, a batch at a time.

use std::cmp::Reverse;

use shakmaty::{Chess, Move, Position};

use super::{
    Engine, Optimiser,
    node::{Edge, Node, Turn},
    verdict::{self, Need},
};
use crate::{
    analysis::{Effort, Search},
    packed_move::PackedMove,
    position::PositionId,
    preferences::Rules,
};

impl Rules {
    /// The moves that a [`Search`] of `position` may choose among, or nothing if none is left.
    pub fn allowed(&self, position: &Chess) -> Option<Vec<PackedMove>> {
        let (id, legal) = (PositionId::of(position), position.legal_moves());
        let allowed = legal.iter().filter(|&&play| !self.is_banned(id, play));
        match allowed.map(|&play| play.into()).collect::<Vec<_>>() {
            none if none.is_empty() => None,
            all if all.len() == legal.len() => Some(Vec::new()),
            some => Some(some),
        }
    }
}

impl Optimiser<'_> {
    /// The next search that `play` needs at `node`.
    pub(super) fn need(&self, node: &Node, play: Move) -> Option<Need> {
        self.first_need(node, play).or_else(|| {
            node.verdict.second_opinion(play, node.is_gambit(play), self.settings.effort)
        })
    }

    /// The same, leaving out second opinions.
    pub(super) fn first_need(&self, node: &Node, play: Move) -> Option<Need> {
        let level = verdict::level_for(node.reach * self.scale);
        node.verdict.need(play, level, self.settings.threshold.0)
    }

    /// The nodes that checking `moves` is likely to take. Half as much again goes on moves that are
    /// not the engine's, on doubts, and on entries that later solves replace.
    pub(super) fn work(&self, moves: &[(usize, Move)]) -> u64 {
        let levels = moves.iter().filter_map(|&(at, play)| self.need(&self.graph.nodes[at], play));
        let work =
            |(Need::Best(level) | Need::Own(level))| self.settings.effort.doubled(level).work();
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
                match self.need(&self.graph.nodes[at], play) {
                    Some(Need::Best(level)) if !own => batch.push((at, level, None)),
                    Some(Need::Own(level)) if own => batch.push((at, level, Some(play))),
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
                    Some(play) => node.verdict.hear_own(play, line.eval),
                    None => {
                        let shallow = self.depths.is_shallow(level, analysis.depth);
                        node.verdict.hear_best(level, best, line.eval, shallow);
                    }
                }
                self.graph.hear(at, best, line.moves.get(1).copied());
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
            if let Some(worst) =
                replies.iter().filter_map(|&below| nodes[below].verdict.eval()).min()
            {
                self.graph.nodes[at].verdict.hear_below(play, worst);
            }
            if let Some((score, _)) = self.graph.nodes[at].verdict.score(play) {
                replies.iter().for_each(|&below| self.graph.nodes[below].verdict.hear_above(score));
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
