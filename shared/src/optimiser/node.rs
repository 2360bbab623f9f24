//! What the optimiser knows of a position and of a move.
//!
//! A position that was never expanded has no node. All that is known of it is on the edge that
//! leads there. Single precision is far finer than any search's score.

use shakmaty::{Color, Move};

use super::{
    noise::{Disagreement, Gaussian, Score},
    worth,
};
use crate::packed_move::PackedMove;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    /// Its moves are about to be listed.
    #[default]
    Unexpanded,
    /// The optimiser chooses.
    Ours,
    /// Ours, but the entries are given and already paid for.
    Fixed,
    Theirs,
    /// The game is over.
    Over,
}

/// What is played at a turn of ours. The numbers are those of its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Plan {
    /// There is no entry, so the device moves.
    #[default]
    Device,
    Entry(u8),
    /// Two entries, with the weights [`FORK_WEIGHTS`].
    Fork(u8, u8),
}

/// An even split would give a ninth more variety, and play the worse move half as often again.
pub const FORK_WEIGHTS: [u32; 2] = [2, 1];

impl Plan {
    /// The edge and the weight of each entry.
    pub fn entries(self) -> impl Iterator<Item = (usize, u32)> {
        let entries = match self {
            Plan::Device => [None, None],
            Plan::Entry(edge) => [Some((edge, 1)), None],
            Plan::Fork(a, b) => [Some((a, FORK_WEIGHTS[0])), Some((b, FORK_WEIGHTS[1]))],
        };
        entries.into_iter().flatten().map(|(edge, weight)| (edge.into(), weight))
    }

    /// The edge of each entry, and the part of the games that take it.
    pub fn shares(self) -> impl Iterator<Item = (usize, f32)> {
        let total: u32 = self.entries().map(|(_, weight)| weight).sum();
        self.entries().map(move |(edge, weight)| (edge, weight as f32 / total as f32))
    }

    pub fn share(self, edge: usize) -> Option<f32> {
        self.shares().find(|one| one.0 == edge).map(|(_, share)| share)
    }
}

/// What the entries from a position on give to a game that comes there.
#[derive(Clone, Copy, Default)]
pub struct SubtreeValue {
    /// What they add to the expected result, less their price. Its variance is as much as further
    /// searches could still settle.
    pub value: Gaussian,
    /// That price, without surcharges. So they number `paid × max_reach / price`.
    pub paid: f32,
    /// The chance that two games with the same replies get different moves from them.
    pub variety: f32,
}

impl SubtreeValue {
    /// Adds a subtree that `share` of the games go to.
    pub fn add(&mut self, other: SubtreeValue, share: f32) {
        self.value.mean += share * other.value.mean;
        self.value.variance += share * share * other.value.variance;
        self.paid += share * other.paid;

        self.variety += share * other.variety;
    }
}

/// An edge of a node's parent that leads to it.
#[derive(Clone, Copy)]
pub struct Way {
    pub parent: u32,
    pub edge: u8,
}

/// How games come to a node. It follows from the node's parents alone.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// How often they do, over the books that might still turn out best.
    pub reach: f32,
    /// How often they would, if our moves all led this way.
    pub max_reach: f32,
    /// The chance that a second game with the same replies comes here too.
    pub repeated: f32,
    /// The centipawns that the book has given away on the way here, and not been given back.
    pub conceded: f32,
    /// The score that the way here leads one to expect.
    pub expected: Gaussian,
    /// The likeliest way here; none at a root.
    pub way: Option<Way>,
}

/// Scores are for the device, whoever is to move.
#[derive(Default)]
pub struct Node {
    /// Whether the device plays White.
    pub is_white: bool,
    pub is_ours: bool,
    pub turn: Turn,
    pub ply: u32,
    pub edges: Vec<Edge>,
    /// The first is the one by which the node was made, with the move `origin`. A node with no
    /// origin was given as a board.
    pub ways: Vec<Way>,
    pub origin: Option<Move>,
    /// The part of all games that begin here.
    pub beginning: f32,
    pub flow: Flow,

    /// The longest search for the best move: its score for the mover, and its nodes.
    pub longest: Score,
    /// The engine's move, by a search here or by the line of a search just before.
    pub best: PackedMove,
    /// No move that lacks a score loses less.
    pub least_unscored_loss: f32,
    /// How far the searches of this position have differed.
    pub own_disagreement: Disagreement,
    /// How many of the exploring searches it has had.
    pub stage: u8,
    /// How many of its questions are in flight.
    pub waiting: u8,
    /// Whether one has been answered since it was last valued.
    pub has_news: bool,
    /// Whether the device, at our turn, or else the network has answered.
    pub is_predicted: bool,
    /// The edge of the device's own move.
    pub own: Option<u8>,
    /// The part of people's moves here that games bear out.
    pub observed: f32,
    /// What the replies that are too rare for an edge lose: Σ share × loss.
    pub rare_loss: f32,
    /// What the device's games say that such a position adds to its result.
    pub suitability: f32,
    /// What they say that the move which led here adds, beyond that.
    pub correction: f32,

    /// By the searches of the positions before it, its own searches and the ones below.
    pub score: Score,
    /// The same searches' disagreement.
    pub disagreement: Disagreement,
    /// That score, shrunk toward what was expected.
    pub believed: Gaussian,
    /// The expected result at the believed score.
    pub result: f32,
    pub subtree: SubtreeValue,
    /// The best plan with an entry that gains anything, or else none.
    pub plan: Plan,
    /// What that plan adds to a game that comes here, after its price, over no entry.
    pub surplus: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub play: PackedMove,
    /// The engine's answer to it.
    pub reply: PackedMove,
    /// The node that it leads to, plus one; or 0.
    to: u32,
    /// How often people play it; at a fixed turn, how often the book does.
    pub share: f32,
    /// The chance that games take it: by the share, by an entry or by the device's own choice.
    pub taken: f32,
    /// The nodes of its longest search, or 0.
    pub nodes: f32,
    /// Its score in that search, for the mover.
    pub cp: i16,
    /// What it lost there against the best move.
    pub loss: i16,
    /// What it tends to lose if it is not the best, from its share.
    pub usual_loss: u8,
    /// It goes back to an earlier ply, or would concede too much on some line.
    pub is_barred: bool,
}

impl Edge {
    pub fn new(play: PackedMove, share: f32) -> Edge {
        let usual_loss = worth::usual_loss(share).round() as u8;
        Edge { play, share, usual_loss, ..Edge::default() }
    }

    pub fn child(&self) -> Option<usize> {
        (self.to as usize).checked_sub(1)
    }

    pub fn lead_to(&mut self, child: usize) {
        self.to = child as u32 + 1;
    }

    pub fn is_searched(&self) -> bool {
        self.nodes > 0.0
    }
}

impl Node {
    pub fn side(&self) -> Color {
        Color::from_white(self.is_white)
    }

    /// 1 where a higher score suits the side to move, and -1 where a lower one does.
    pub fn sign(&self) -> f32 {
        if self.is_ours { 1.0 } else { -1.0 }
    }

    pub fn own(&self) -> Option<usize> {
        self.own.map(usize::from)
    }

    pub fn edge_of(&self, play: PackedMove) -> Option<usize> {
        self.edges.iter().position(|edge| edge.play == play)
    }

    /// The edge for `play`, which is added if there is none.
    pub fn edge_for(&mut self, play: PackedMove) -> usize {
        self.edge_of(play).unwrap_or_else(|| {
            self.edges.reserve_exact(1);
            self.edges.push(Edge::new(play, 0.0));
            self.edges.len() - 1
        })
    }

    /// What the longest search of `edge` says of the position after it.
    pub fn searched(&self, edge: &Edge) -> Score {
        let cp = f32::from(edge.cp).clamp(-worth::MAX_CP, worth::MAX_CP);
        Score { cp: self.sign() * cp, nodes: edge.nodes }
    }

    /// What `edge` is expected to lose for the side that plays it, before its score is looked at.
    pub fn expected_loss(&self, edge: &Edge) -> Gaussian {
        let is_own = self.own().is_some_and(|own| self.edges[own].play == edge.play);
        let is_candidate = self.is_ours && edge.is_searched();
        let mean = match self.best {
            best if best == edge.play => 0.0,
            _ if is_candidate || is_own => worth::DEVICE_LOSS,
            PackedMove::NONE => f32::from(edge.usual_loss) * (1.0 - edge.share),
            _ => edge.usual_loss.into(),
        };
        let least = if is_candidate { 0.0 } else { self.least_unscored_loss };
        // Losses vary by about as much as they come to, and a search's best move is not always so.
        Gaussian::new(mean.max(least), mean + worth::DEVICE_LOSS / 2.0)
    }

    /// The score that one expects after `edge`, before that is looked at.
    pub fn expected_after(&self, edge: &Edge) -> Gaussian {
        let loss = self.expected_loss(edge);
        Gaussian {
            mean: self.believed.mean - self.sign() * loss.mean,
            variance: self.believed.variance + loss.variance,
        }
    }
}
