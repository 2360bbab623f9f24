//! A position in the optimiser's graph, and its moves.

use shakmaty::{Chess, Color, Move, Position};

use super::{MoveProbability, evals::Evals, model::balance};
use crate::{packed_move::PackedMove, position};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// The optimiser chooses.
    Ours,
    /// Ours, but the entries are given and already paid for.
    Fixed,
    Theirs,
}

pub struct Node {
    pub position: Chess,
    /// The book's colour.
    pub color: Color,
    pub turn: Turn,
    pub ply: u32,
    pub expanded: bool,
    pub edges: Vec<Edge>,
    pub evals: Evals,
    /// The edge that the book takes as it stands, at a turn of ours.
    pub chosen: Option<usize>,
    /// How often that book reaches the node.
    pub reach: f64,
    /// How often the best book for this node would reach it.
    pub potential: f64,
    /// The share of people's games that reach it, by the ways known so far.
    pub popularity: f64,
    /// The share of the likeliest move that leads to it.
    pub usual: f64,
    /// How far the replies that only the model predicts are believed.
    pub trust: f64,
    /// The part of the replies' shares that is kept for the one that the engine expects.
    pub for_engine: f32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub play: Move,
    pub share: f32,
    counted: f32,
    pub lead: f32,
    pub link: Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Unknown,
    /// It leads to a position of an earlier ply.
    Back,
    To(u32),
}

impl From<MoveProbability> for Edge {
    fn from(MoveProbability { play, share, counted, lead }: MoveProbability) -> Edge {
        let [share, counted, lead] = [share, counted, lead].map(|number| number as f32);
        Edge { play, share, counted, lead, link: Link::Unknown }
    }
}

impl Edge {
    pub fn child(&self) -> Option<usize> {
        if let Link::To(child) = self.link { Some(child as usize) } else { None }
    }
}

impl Node {
    pub fn new(position: Chess, color: Color) -> Node {
        Node {
            color,
            turn: if position.turn() == color { Turn::Ours } else { Turn::Theirs },
            ply: position::ply(&position),
            position,
            expanded: false,
            edges: Vec::new(),
            evals: Evals::default(),
            chosen: None,
            reach: 0.0,
            potential: 0.0,
            popularity: 0.0,
            usual: 0.0,
            trust: 1.0,
            for_engine: 0.0,
        }
    }

    /// The share of a move that is not ours to choose, as far as it is believed.
    pub fn credit(&self, edge: &Edge) -> f64 {
        f64::from(edge.counted) + f64::from(edge.share - edge.counted) * self.trust
    }

    /// Whether one side is behind in material both before `play` and after it.
    pub fn is_gambit(&self, play: Move) -> bool {
        let before = balance(self.position.board(), self.color);
        let mut after = self.position.clone();
        after.play_unchecked(play);
        before.is_ne() && before == balance(after.board(), self.color)
    }

    /// Makes the reply that the engine expects likelier, the first time that it names one.
    pub fn expect(&mut self, reply: PackedMove) {
        let (part, mut moved) = (std::mem::take(&mut self.for_engine), 0.0);
        for edge in &mut self.edges {
            let taken = (edge.share - edge.counted) * part;
            edge.share -= taken;
            moved += taken;
        }
        if let Some(edge) = self.edges.iter_mut().find(|edge| reply == edge.play.into()) {
            edge.share += moved;
        }
    }

    /// Settles this turn of ours on `moves`, in proportion to their weights.
    pub fn fix(&mut self, moves: &[(Move, u32)]) {
        let total: f64 = moves.iter().map(|&(_, weight)| f64::from(weight)).sum();
        let edge = |&(play, weight): &(Move, u32)| {
            let share = f64::from(weight) / total;
            Edge::from(MoveProbability { play, share, counted: share, lead: 0.0 })
        };
        (self.edges, self.turn, self.chosen) =
            (moves.iter().map(edge).collect(), Turn::Fixed, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    #[test]
    fn an_exchange_is_no_gambit() {
        let is_gambit = |line: &str| {
            let (position, play) = line.parse::<Line>().unwrap().steps().last().unwrap();
            Node::new(position, Color::Black).is_gambit(play)
        };
        assert!(["e4 e5 f4 exf4 Nf3 d6", "e4 d5 exd5 c6"].into_iter().all(is_gambit));
        assert!(!["e4 e5", "e4 e5 d4 exd4", "e4 d5 exd5 Qxd5"].into_iter().any(is_gambit));
    }
}
