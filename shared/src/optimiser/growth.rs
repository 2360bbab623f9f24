//! Values and grows the graph, on the optimiser's threads.
//!
//! No position of a layer depends on another of the same, so threads work them out in tasks of a
//! fixed size, whose results are then applied in order. So the threads cannot change the book.

use super::{Optimiser, node::Turn};

impl Optimiser<'_> {
    /// [Values](super::Graph::value) the graph, and grows it where games then go.
    pub(super) fn revalue(&mut self, budget: usize, uncertainty_left: f32) {
        self.threads.install(|| self.graph.value(budget, uncertainty_left));
        self.follow();
    }

    /// Sends games down the graph, and expands the positions that enough of them reach. Says
    /// whether there were any.
    pub(super) fn follow(&mut self) -> bool {
        let expanded = self.threads.install(|| self.graph.follow());
        expanded.iter().for_each(|&at| self.fix(at));
        !expanded.is_empty()
    }

    /// Lists the moves of a node, unless that is done.
    pub(super) fn expand(&mut self, at: usize) {
        if self.graph[at].turn == Turn::Unexpanded {
            self.graph.expand(at);
            self.fix(at);
        }
    }

    /// Settles a node that has just been expanded, if its moves are given.
    fn fix(&mut self, at: usize) {
        if self.graph[at].turn == Turn::Ours
            && let moves @ [_, ..] = &(self.fixed)(&self.graph.position(at))[..]
        {
            self.graph[at].fix(moves);
        }
    }
}
