//! The part of a survey that cross-validation reads, as bytes for a worker.
//!
//! Only the numbers travel. Nothing that a fold does looks at a board or a move, so the survey
//! that is read back has no boards, and all its moves are alike.

use prost::Message;
use shakmaty::{Chess, Color, Position};

use super::{
    Scope, Survey,
    model::Model,
    sample::Samples,
    survey::{Edge, MoveGames, Node, PositionGames},
};
use crate::games::FOLDS;

#[derive(Message)]
struct Columns {
    #[prost(uint64, tag = "1")]
    min_games: u64,
    #[prost(uint32, repeated, tag = "2")]
    roots: Vec<u32>,
    /// For each node, its number of edges, its pin's number from 1, and whether it is our turn.
    #[prost(uint32, repeated, tag = "3")]
    nodes: Vec<u32>,
    /// For each edge, its node's number from 1, and whether it is banned.
    #[prost(uint32, repeated, tag = "4")]
    edges: Vec<u32>,
    /// For each fold of each node, and then of each of its edges.
    #[prost(uint32, repeated, tag = "5")]
    games: Vec<u32>,
    #[prost(double, repeated, tag = "6")]
    points: Vec<f64>,
    #[prost(double, repeated, tag = "7")]
    engine: Vec<f64>,
}

/// The nodes that `model` holds, and the engine's scores.
pub(super) fn write(model: &Model) -> Vec<u8> {
    let Survey { graph, scope, .. } = model.survey;
    let roots = graph.roots.iter().map(|&root| root as u32).collect();
    let engine = model.engine.to_vec();
    let mut out = Columns { min_games: scope.min_games, roots, engine, ..Columns::default() };
    let from_one = |place: Option<usize>| place.map_or(0, |place| place as u32 + 1);
    for node in &graph.nodes[..model.size] {
        out.nodes.extend([node.edges.len() as u32, from_one(node.pin), node.is_ours().into()]);
        for edge in &node.edges {
            let to = edge.child().filter(|&to| to < model.size);
            out.edges.extend([from_one(to), edge.banned.into()]);
        }
        for samples in [&node.games].into_iter().chain(node.edges.iter().map(|edge| &edge.games)) {
            out.games.extend(samples.games);
            out.points.extend(samples.points);
        }
    }
    out.encode_to_vec()
}

/// The survey and the engine's scores, unless `bytes` are not what [`write`] gave.
pub(super) fn read(bytes: &[u8]) -> Option<(Survey, Vec<f64>)> {
    let Columns { min_games, roots, nodes, edges, games, points, engine } =
        Columns::decode(bytes).ok()?;
    let (nodes, mut edges) = (nodes.as_chunks::<3>().0, edges.as_chunks::<2>().0.iter());
    let folds = games.as_chunks::<FOLDS>().0.iter().zip(points.as_chunks::<FOLDS>().0);
    let mut samples = folds.map(|(&games, &points)| Samples { games, points });
    let (lines, rules, guides) = Default::default();
    let scope = Scope { roots: lines, min_games, max_positions: 0, relative: false, rules, guides };
    let (mut survey, play) = (Survey::empty(scope), Chess::default().legal_moves()[0]);
    for &[count, pin, is_ours] in nodes {
        let pin = pin.checked_sub(1).map(|pin| pin as usize);
        let known = PositionGames { games: samples.next()?, variance: 0.0, pin };
        let mut edge = || {
            let &[to, banned] = edges.next().filter(|edge| edge[0] as usize <= nodes.len())?;
            let known = MoveGames { games: samples.next()?, banned: banned != 0 };
            Some(Edge { play, to: to.checked_sub(1), known })
        };
        let edges = (0..count).map(|_| edge()).collect::<Option<_>>()?;
        let side = Color::from_white(is_ours != 0);
        survey.graph.nodes.push(Node { side, mover: Color::White, edges, known });
    }
    survey.graph.roots = roots.into_iter().map(|root| root as usize).collect();
    survey.graph.roots.iter().all(|&root| root < nodes.len()).then_some((survey, engine))
}
