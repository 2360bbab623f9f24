//! What the optimiser expects of the book that it chose.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use super::{
    Engine, Optimiser,
    node::{Edge, Node, Turn},
    noise::search_error,
    worth::ELO_PER_POINT,
};
use crate::{
    analysis::{Centipawns, Eval, Search},
    line::Line,
    position::PositionId,
};

/// How many half-moves of a refutation are shown.
const REFUTATION_PLIES: usize = 5;
/// How often the nodes are doubled for the search that finds it.
const REFUTATION_LEVEL: u8 = 2;

/// A book's worth by the optimiser's own values. It is a rough guide, which counts only the moves
/// up to the end of the book; a match is the measure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The Elo over no book.
    pub elo: f64,
    /// One over the chance that the book repeats a game for someone who plays it again.
    pub different_games: f64,
    /// The Elo that second moves cost.
    pub variety_elo: f64,
    /// The most that the book's moves concede on any one line.
    pub conceded_cp: Centipawns,
}

/// A book move that is worse than the best, and relies on a mistake in reply.
#[derive(Clone, Debug)]
pub struct Trap {
    pub position: Chess,
    pub play: Move,
    /// The best play against it, from the position after it.
    pub refutation: Line,
    /// How often people are expected to find that play's first move.
    pub found: f64,
    /// The score if they do.
    pub eval: Eval,
    /// The mean score after the replies that they are expected to choose.
    pub expected: Centipawns,
}

impl Optimiser<'_> {
    /// What the chosen book adds to the expected result.
    pub(super) fn gain(&self) -> f32 {
        let graph = &self.graph;
        let gain = |node: &Node| match node.turn {
            Turn::Theirs => graph.reply_gain(node).mean,
            _ => node.edges.iter().map(|edge| edge.taken * graph.move_gain(node, edge).mean).sum(),
        };
        graph.reached().map(|(_, node)| f64::from(node.reach * gain(node))).sum::<f64>() as f32
    }

    /// The worth of the book last chosen.
    pub fn forecast(&self) -> Forecast {
        let gain = self.gain();
        let variety = self.gain_before_variety.map_or(0.0, |before| before - gain);
        let conceded = self.graph.concessions().into_iter().fold(0.0, f32::max);
        Forecast {
            elo: f64::from(gain) * ELO_PER_POINT,
            different_games: self.graph.different_games(),
            variety_elo: f64::from(variety) * ELO_PER_POINT,
            conceded_cp: Centipawns(conceded as i32),
        }
    }

    /// The moves of that book that lose more than the error of their search. The engine looks for
    /// the refutation of each.
    pub fn traps<E: Engine>(&self, engine: &mut E) -> Result<Vec<Trap>, E::Error> {
        let entries = self.graph.reached().filter(|(_, node)| node.has_entry());
        let moves = entries.flat_map(|(at, node)| node.edges.iter().map(move |edge| (at, edge)));
        let trap = |(at, edge): (usize, &Edge)| self.trap(at, edge).filter(|_| edge.taken > 0.0);
        let mut traps: Vec<Trap> = moves.filter_map(trap).collect();
        let effort = self.graph.params.settings.effort.doubled(REFUTATION_LEVEL);
        let search = |position| Search { position, effort, lines: 1, only: Vec::new() };
        let searches: Vec<_> = traps.iter().map(|trap| search(trap.refutation.end())).collect();
        let analyses = engine.analyse(&searches, 0, &Vec::new)?;
        for (trap, analysis) in traps.iter_mut().zip(analyses) {
            let line = &mut trap.refutation;
            for packed in analysis.variations[0].moves.iter().take(REFUTATION_PLIES) {
                line.moves.extend(packed.to_move(&line.end()));
            }
            let replies = self.replies(&line.start).into_iter();
            trap.found =
                replies.filter(|reply| reply.0 == line.moves[0]).map(|reply| reply.1).sum();
        }
        Ok(traps)
    }

    /// A trap with no refutation yet.
    fn trap(&self, at: usize, edge: &Edge) -> Option<Trap> {
        let (node, child) = (&self.graph[at], edge.child()?);
        let (searched, after) = (edge.searched.as_ref()?, &self.graph[child]);
        let is_worse =
            f64::from(searched.loss.0) > search_error(node.score.cp.into(), searched.nodes.into());
        let loss =
            |reply: &Edge| self.graph.loss_by_scores(after, reply).unwrap_or(reply.usual_loss);
        let lost: f32 = after.edges.iter().map(|reply| reply.share * loss(reply)).sum();
        let eval = searched.line.eval;
        (is_worse && after.turn == Turn::Theirs).then(|| Trap {
            position: self.graph.position(at),
            play: edge.play,
            refutation: Line::at(self.graph.position(child)),
            found: 0.0,
            eval,
            expected: Centipawns(eval.centipawns().0 + lost.round() as i32),
        })
    }

    /// The probability of each of the opponent's moves in `position`, with all that was learnt of
    /// them from the engine and the network.
    pub fn replies(&self, position: &Chess) -> Vec<(Move, f64)> {
        let node =
            self.graph.find(PositionId::of(position), !position.turn()).map(|at| &self.graph[at]);
        let edges = node.map_or(&[][..], |node| &node.edges);
        let mut rare = self.graph.opponent.replies(position);
        rare.retain(|&(play, _)| edges.iter().all(|edge| edge.play != play));
        let left = (1.0 - edges.iter().map(|edge| f64::from(edge.share)).sum::<f64>()).max(0.0);
        let scale = left / rare.iter().map(|reply| reply.1).sum::<f64>().max(f64::MIN_POSITIVE);
        let rare = rare.into_iter().map(|(play, share)| (play, share * scale));
        edges.iter().map(|edge| (edge.play, edge.share.into())).chain(rare).collect()
    }

    /// The lines that end in a move which is left to the device, and after which the book goes on.
    pub fn device_moves(&self) -> Vec<Line> {
        let (mut goes_on, mut lines) = (vec![false; self.graph.nodes.len()], Vec::new());
        for (at, node) in self.graph.reached().rev() {
            let mut taken = node.edges.iter().filter(|edge| edge.taken > 0.0);
            let next = taken.find(|edge| edge.child().is_some_and(|child| goes_on[child]));
            if let Some(edge) = next.filter(|_| node.is_ours() && !node.has_entry()) {
                lines.push(self.graph.line(at).then(edge.play));
            }
            goes_on[at] = node.has_entry() || next.is_some();
        }
        lines.reverse();
        lines
    }
}
