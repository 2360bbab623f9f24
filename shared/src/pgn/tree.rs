//! One game with its variations.

use shakmaty::{Chess, KnownOutcome, Move};

use crate::{line::Line, notation::result};

/// Names a node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The comment after the move that leads here; at the root, before the first move.
    pub comment: String,
    /// The numeric annotation glyphs of that move.
    pub(super) nags: Vec<u8>,
    parent: Option<(NodeId, Move)>,
    children: Vec<(Move, NodeId)>,
}

impl Node {
    /// Whether the move that leads here is marked `?` or `??`, which are `$2` and `$4`.
    pub fn is_mistake(&self) -> bool {
        self.nags.contains(&2) || self.nags.contains(&4)
    }

    /// The moves from here, main line first.
    pub fn children(&self) -> &[(Move, NodeId)] {
        &self.children
    }
}

/// A game with variations. [`Tree::read`] reads PGN, and `Display` writes it.
#[derive(Clone, Debug)]
pub struct Tree {
    /// Names and values. The writer adds the missing ones of the seven that PGN requires, and `FEN`.
    pub tags: Vec<(String, String)>,
    /// The result that stood after its moves.
    pub(super) marker: Option<KnownOutcome>,
    start: Chess,
    /// Flat, so that no length of line can overflow the stack.
    pub(super) nodes: Vec<Node>,
}

impl Tree {
    pub const ROOT: NodeId = NodeId(0);

    pub fn new(start: Chess) -> Tree {
        Tree { tags: Vec::new(), marker: None, start, nodes: vec![Node::default()] }
    }

    pub fn start(&self) -> &Chess {
        &self.start
    }

    /// The value of a tag, unless it is blank.
    pub fn tag(&self, wanted: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }

    /// How the game ended, by its `Result` tag or else by its last word, however that is spelt.
    pub fn outcome(&self) -> Option<KnownOutcome> {
        self.tag("Result").and_then(|it| result::parse_tag(it.as_bytes())?.known()).or(self.marker)
    }

    /// The node after `m`, which must be legal at `parent`. It is added if it is new.
    pub fn add(&mut self, parent: NodeId, m: Move) -> NodeId {
        if let Some(&(_, child)) = self[parent].children.iter().find(|(played, _)| *played == m) {
            return child;
        }
        let child = NodeId(self.nodes.len());
        self.nodes.push(Node { parent: Some((parent, m)), ..Node::default() });
        self[parent].children.push((m, child));
        child
    }

    /// Takes back the nodes added since the tree had `size` of them.
    pub(super) fn truncate(&mut self, size: usize) {
        while self.nodes.len() > size {
            if let Some((parent, _)) = self.nodes.pop().and_then(|node| node.parent) {
                self[parent].children.pop();
            }
        }
    }

    /// The node after `moves` from the start, added as far as they are new.
    pub fn add_line(&mut self, moves: &[Move]) -> NodeId {
        moves.iter().fold(Tree::ROOT, |node, &m| self.add(node, m))
    }

    /// The moves that lead to `node`.
    pub fn line_to(&self, node: NodeId) -> Line {
        let steps = std::iter::successors(self[node].parent, |&(parent, _)| self[parent].parent);
        let mut moves: Vec<Move> = steps.map(|(_, m)| m).collect();
        moves.reverse();
        Line { start: self.start.clone(), moves }
    }

    /// Every node, each before its children and main lines before variations.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        let mut stack = vec![Tree::ROOT];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(self[node].children.iter().rev().map(|&(_, child)| child));
            Some(node)
        })
    }

    /// The line to the end of each variation, the main line first. A game with no moves has one
    /// empty line.
    pub fn lines(&self) -> impl Iterator<Item = Line> + '_ {
        self.nodes().filter(|&node| self[node].children.is_empty()).map(|node| self.line_to(node))
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.0]
    }
}
