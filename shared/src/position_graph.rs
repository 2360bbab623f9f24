//! Positions joined by moves, each once however it is reached.
//!
//! The almanac and the optimiser both grow one of these and put it to the [`solver`]. They differ
//! in what they know of a position and of a move: results of games, or the engine's scores. The
//! boards are theirs to keep, since a pass over the graph never reads one.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use shakmaty::{ByColor, Color, Move};

use crate::{position::PositionId, solver};

/// A graph that knows an `N` of each position, and an `E` of each move.
#[derive(Clone, Debug, Default)]
pub struct PositionGraph<N, E> {
    pub nodes: Vec<Node<N, E>>,
    /// Where games begin; each is as likely as the others.
    pub roots: Vec<usize>,
    /// For White and for Black.
    index: ByColor<FxHashMap<PositionId, u32>>,
}

/// A position, with the colour that we have in it.
#[derive(Clone, Debug)]
pub struct Node<N, E> {
    pub side: Color,
    pub mover: Color,
    pub edges: Vec<Edge<E>>,
    pub known: N,
}

#[derive(Clone, Debug)]
pub struct Edge<E> {
    pub play: Move,
    /// Its position, once that is in the graph.
    pub to: Option<u32>,
    pub known: E,
}

impl<N: Default, E> PositionGraph<N, E> {
    pub fn find(&self, id: PositionId, side: Color) -> Option<usize> {
        self.index[side].get(&id).map(|&at| at as usize)
    }

    /// The node of a position, which comes last if it is new.
    pub fn insert(&mut self, id: PositionId, mover: Color, side: Color) -> usize {
        *self.index[side].entry(id).or_insert_with(|| {
            self.nodes.push(Node { side, mover, edges: Vec::new(), known: N::default() });
            self.nodes.len() as u32 - 1
        }) as usize
    }

    /// The solver's graph of `nodes`, which must include the roots. `describe` gives a node's
    /// numbers, and can ask where each of its moves leads in that graph.
    pub fn problem(
        &self,
        nodes: impl Iterator<Item = usize> + Clone,
        mut describe: impl FnMut(&Node<N, E>, &dyn Fn(&Edge<E>) -> Option<usize>) -> solver::Node,
    ) -> solver::Graph {
        let mut places = vec![None; self.nodes.len()];
        nodes.clone().zip(0_u32..).for_each(|(at, place)| places[at] = Some(place));
        let place = |at: usize| places[at].map(|place| place as usize);
        let weight = 1.0 / self.roots.len() as f64;
        solver::Graph {
            nodes: nodes.map(|at| describe(&self[at], &|edge| place(edge.child()?))).collect(),
            roots: self.roots.iter().filter_map(|&at| Some((place(at)?, weight))).collect(),
        }
    }
}

impl<N, E> Node<N, E> {
    pub fn is_ours(&self) -> bool {
        self.mover == self.side
    }

    /// The number of the edge for `play`.
    pub fn edge_of(&self, play: Move) -> Option<usize> {
        self.edges.iter().position(|edge| edge.play == play)
    }
}

impl<E> Edge<E> {
    pub fn new(play: Move, known: E) -> Edge<E> {
        Edge { play, to: None, known }
    }

    pub fn child(&self) -> Option<usize> {
        self.to.map(|to| to as usize)
    }
}

impl<N, E> Index<usize> for PositionGraph<N, E> {
    type Output = Node<N, E>;

    #[inline]
    fn index(&self, at: usize) -> &Node<N, E> {
        &self.nodes[at]
    }
}

impl<N, E> IndexMut<usize> for PositionGraph<N, E> {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut Node<N, E> {
        &mut self.nodes[at]
    }
}

/// Lets the fields and methods of one field read as the struct's own.
macro_rules! derefs_to {
    ($type:ident<$($parameter:tt),*>.$field:ident: $target:ty) => {
        impl<$($parameter),*> std::ops::Deref for $type<$($parameter),*> {
            type Target = $target;

            #[inline]
            fn deref(&self) -> &$target {
                &self.$field
            }
        }

        impl<$($parameter),*> std::ops::DerefMut for $type<$($parameter),*> {
            #[inline]
            fn deref_mut(&mut self) -> &mut $target {
                &mut self.$field
            }
        }
    };
}
pub(crate) use derefs_to;

derefs_to!(Node<N, E>.known: N);
derefs_to!(Edge<E>.known: E);
