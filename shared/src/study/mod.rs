//! A repertoire as PGN that a person can study, and that Lichess imports as a study.
//!
//! Each chapter is one game with variations, for one side and one opening. Every position is
//! written once, at the end of the commonest way to it, and any other way ends in a comment that
//! points there.

mod chapters;
mod graph;
pub(crate) mod marks;
mod outline;

pub use outline::Background;
use serde::{Deserialize, Serialize};
use shakmaty::{ByColor, Chess, Color, Position};

use self::{graph::Graph, outline::Outline};
use crate::{line::Line, pgn};

/// Moves to know, for either side.
#[derive(Default)]
pub struct Study {
    /// What the chapters are part of; by default, a repertoire.
    pub title: Option<String>,
    /// A comment before the first chapter's moves.
    pub introduction: String,
    sides: ByColor<Graph>,
}

/// A study as PGN.
#[derive(Serialize, Deserialize)]
pub struct Chapters {
    /// A game for each chapter.
    pub pgn: String,
    pub chapters: usize,
    /// Whether one Lichess study takes it all.
    pub fits_lichess: bool,
}

impl Study {
    /// Adds the last move of `line`, with a comment. `weight` is its share among the moves there.
    pub fn teach(&mut self, line: &Line, weight: u32, comment: &str) {
        if let Some(edge) = self.sides[!line.end().turn()].last_edge(line) {
            edge.weight = edge.weight.max(Some(weight));
            edge.comment += comment;
        }
    }

    /// Adds the last move of `line` as one that a device finds by itself.
    pub(crate) fn leave_to_device(&mut self, line: &Line) {
        if let Some(edge) = self.sides[!line.end().turn()].last_edge(line) {
            edge.is_device = true;
        }
    }

    /// Adds the end of `line` as a position that games may begin in. Call it after the moves.
    pub fn begin_at(&mut self, line: &Line) {
        let is_black = self.sides.white.nodes.is_empty() && !self.sides.black.nodes.is_empty();
        self.sides[Color::from_white(!is_black)].add_root(line);
    }

    /// The PGN, with no names or games to go by. Chapters are then named for their first moves,
    /// and the reply with the most moves to know behind it counts as the commonest.
    pub fn write(&self) -> Chapters {
        let Ok(chapters) =
            self.write_with(|_| Ok::<_, std::convert::Infallible>(Background::default()));
        chapters
    }

    /// The PGN, with what `background` says of each position.
    pub fn write_with<E>(
        &self,
        mut background: impl FnMut(&Chess) -> Result<Background, E>,
    ) -> Result<Chapters, E> {
        let mut outline = Outline::default();
        for color in Color::ALL {
            let graph = self.sides[color].with_transpositions(color);
            let positions = graph.nodes.iter().map(|node| background(&node.position));
            outline.add(&graph, color, &positions.collect::<Result<Vec<_>, E>>()?);
        }
        let (trees, fits_lichess) =
            chapters::arrange(&outline, self.title.as_deref(), &self.introduction);
        let pgn = trees.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Ok(Chapters { pgn, chapters: trees.len(), fits_lichess })
    }
}

/// The lines of a chapter whose last move is `wanted`, without a reply that only closes one.
pub fn lines(tree: &pgn::Tree, wanted: fn(&pgn::Node) -> bool) -> impl Iterator<Item = Line> {
    let is_last = move |&node: &_| tree[node].children().is_empty() && wanted(&tree[node]);
    tree.nodes().filter(is_last).map(|node| {
        let mut line = tree.line_to(node);
        line.moves.pop_if(|_| marks::find(&tree[node].comment, marks::NOT_BOOK).is_some());
        line
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_opening_has_a_chapter() {
        let mut study = Study::default();
        for line in ["1. e4 c5", "1. e4 c5 2. Nf3 d6", "1. d4 Nf6"] {
            study.teach(&line.parse().unwrap(), 1, "");
        }
        assert_eq!(study.write().chapters, 2);
        assert!(study.write().pgn.replace('\n', " ").contains("1. e4 c5 2. Nf3 d6 3. d4 {"));
    }
}
