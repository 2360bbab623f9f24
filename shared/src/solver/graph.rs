//! The solver's question and its answer.

/// A place in [`Graph::nodes`].
pub type NodeId = usize;

/// Where walks may go. A walk begins at a root. At a node with an instruction it takes that edge;
/// at any other it takes each edge with that edge's share, and stops with what share is left.
/// It is worth the value at which it ends, plus the bonus of each instruction that it followed.
///
/// A *connected* problem is one whose choices have no share, as [`Edge::choice`] makes them: the
/// walk stops at our first turn with no instruction.
///
/// A walk that comes back to a node ends on that edge and earns no bonus for it. That is followed
/// exactly, path by path, except in a tangle of cycles too large to unfold, where every edge that
/// leads back towards the roots ends the walk.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// In any order; ties go to the earlier edge.
    pub nodes: Vec<Node>,
    /// Where walks begin, and with what weight.
    pub roots: Vec<(NodeId, f64)>,
}

/// A position.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The value of a walk that stops here.
    pub stop: f64,
    /// The ways on. Their shares add up to 1 at most, unless `stop` is 0: an edge that leads nowhere
    /// may then have any share, to give the node a worth of its own.
    pub edges: Vec<Edge>,
    /// An edge that must be instructed. It costs one unit whether or not a walk gets here.
    pub pin: Option<usize>,
}

/// A move.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The next node, if the walk goes on.
    pub to: Option<NodeId>,
    /// How often it is taken when its node has no instruction.
    pub share: f64,
    /// The value of a walk that ends on it: because it leads nowhere, or repeats a node.
    pub end: f64,
    /// What an instruction to take it earns; `None` if the solver may not choose it.
    pub bonus: Option<f64>,
}

impl Node {
    /// A node with no pin.
    pub fn new(stop: f64, edges: Vec<Edge>) -> Node {
        Node { stop, edges, pin: None }
    }
}

impl Edge {
    /// A move that is only ever taken by chance.
    pub fn chance(share: f64, to: Option<NodeId>, end: f64) -> Edge {
        Edge { to, share, end, bonus: None }
    }

    /// A move that is only ever taken by instruction.
    pub fn choice(to: Option<NodeId>, end: f64, bonus: f64) -> Edge {
        Edge { to, share: 0.0, end, bonus: Some(bonus) }
    }
}

impl Graph {
    pub(super) fn check(&self) -> Result<(), SolveError> {
        let weighs = |weight: f64| weight.is_finite() && weight >= 0.0;
        let sound = |edge: &Edge| {
            edge.to.is_none_or(|to| to < self.nodes.len())
                && weighs(edge.share)
                && (edge.end + edge.bonus.unwrap_or(0.0)).is_finite()
        };
        let bad_node = self.nodes.iter().position(|node| {
            !node.stop.is_finite()
                || !node.edges.iter().all(sound)
                || node.pin.is_some_and(|pin| pin >= node.edges.len())
        });
        let bad_root = self.roots.iter().find(|root| root.0 >= self.nodes.len() || !weighs(root.1));
        let bad = bad_node.or(bad_root.map(|root| root.0));
        bad.map_or(Ok(()), |node| Err(SolveError::Node { node }))
    }
}

/// "At this node, take this edge."
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    /// The node.
    pub node: NodeId,
    /// A place in its edges.
    pub edge: usize,
    /// The weight of the walks that get here when all instructions are followed.
    pub reach: f64,
    /// The value lost by removing this instruction alone.
    pub gain: f64,
}

/// Instructions, and what they are truly worth.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The roots' values, each times its weight.
    pub value: f64,
    /// In the order of their nodes. Of those that the solver returns, only a pin can be unreached.
    pub instructions: Vec<Instruction>,
    /// The weight of the walks that get to each node.
    pub reach: Vec<f64>,
}

crate::error_enum! {
    /// A problem that has no answer.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum SolveError {
        Pins { pins: usize, budget: usize } = "solver-too-many-pins",
        Node { node: NodeId } = "solver-bad-node",
    }
}
