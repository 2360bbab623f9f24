//! What the optimiser expects of the book that it chose.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move};

use super::{
    audit,
    draft::Visit,
    gains,
    graph::{Graph, legal},
    node::{Edge, Turn},
    noise,
    worth::ELO_PER_POINT,
};
use crate::{
    analysis::{Centipawns, Eval},
    line::Line,
};

/// A book's worth by the optimiser's own values. It is a rough guide, which counts only the moves
/// up to the end of the book; a match is the measure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The Elo over no book.
    pub elo: f64,
    /// One over the chance that the book repeats a game for someone who plays it again.
    pub different_games: f64,
    /// How much more the best book without second moves would be worth, by the same searches.
    pub variety_elo: f64,
    /// The most that the book's moves concede on any one line.
    pub conceded_cp: Centipawns,
    /// A far longer search finds a move to lose this much more about once in a thousand.
    #[serde(default)]
    pub loss_error_cp: Centipawns,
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

/// What a book adds to the expected result.
pub fn gain(graph: &Graph, visits: &[Visit]) -> f64 {
    let gain = |Visit { at, reach, moves, .. }: &Visit| {
        let node = &graph[*at];
        let of_move = |&(edge, share): &(usize, f32)| {
            share * gains::move_gain(graph, node, &node.edges[edge]).mean
        };
        f64::from(match node.turn {
            Turn::Theirs => reach * gains::reply_gain(graph, node).mean,
            _ => reach * moves.iter().map(of_move).sum::<f32>(),
        })
    };
    visits.iter().map(gain).sum()
}

/// All but `variety_elo`, which takes a second draft.
pub fn forecast(graph: &Graph, visits: &[Visit]) -> Forecast {
    let conceded = visits.iter().map(|visit| visit.conceded).fold(0.0, f32::max);
    let audited = book_moves(graph, visits).filter(|&(at, _)| graph[at].turn == Turn::Ours);
    let error = audited.map(|(at, edge)| audit::loss_error(&graph[at], edge)).fold(0.0, f32::max);
    Forecast {
        elo: gain(graph, visits) * ELO_PER_POINT,
        different_games: different_games(graph, visits),
        variety_elo: 0.0,
        conceded_cp: Centipawns(conceded as i32),
        loss_error_cp: Centipawns(error as i32),
    }
}

fn book_moves<'a>(
    graph: &'a Graph,
    visits: &'a [Visit],
) -> impl Iterator<Item = (usize, &'a Edge)> {
    let entries = visits.iter().filter(|visit| visit.is_books);
    entries.flat_map(|one| one.moves.iter().map(|&(edge, _)| (one.at, &graph[one.at].edges[edge])))
}

fn different_games(graph: &Graph, visits: &[Visit]) -> f64 {
    let mut repeats = vec![1.0; graph.nodes.len()];
    for visit in visits.iter().rev() {
        let differs = |&(edge, share): &(usize, f32)| {
            let again = if visit.is_books { share } else { 1.0 };
            let child = graph[visit.at].edges[edge].child();
            share * (1.0 - again * child.map_or(1.0, |child| repeats[child]))
        };
        repeats[visit.at] = 1.0 - visit.moves.iter().map(differs).sum::<f32>();
    }
    let differ = graph.roots.iter().map(|&root| graph[root].beginning * (1.0 - repeats[root]));
    1.0 / f64::from(1.0 - differ.sum::<f32>())
}

/// The moves that lose more than the error of their search. They have no refutation yet.
pub fn traps(graph: &Graph, visits: &[Visit]) -> Vec<Trap> {
    let trap = |(at, edge): (usize, &Edge)| {
        let (node, child) = (&graph[at], edge.child().filter(|_| edge.is_searched())?);
        let (after, cp) = (&graph[child], Centipawns(edge.cp.into()));
        let is_worse = f32::from(edge.loss) > noise::error(node.score.cp, edge.nodes);
        let lost = |reply: &Edge| {
            reply.taken
                * gains::loss_by_scores(graph, after, reply).unwrap_or(reply.usual_loss.into())
        };
        (is_worse && after.turn == Turn::Theirs).then(|| Trap {
            position: graph.position(at),
            play: legal(&graph.position(at), edge),
            refutation: Line::at(graph.position(child)),
            found: 0.0,
            eval: cp.into(),
            expected: Centipawns(cp.0 + after.edges.iter().map(lost).sum::<f32>().round() as i32),
        })
    };
    book_moves(graph, visits).filter_map(trap).collect()
}

/// The lines that end in a move which is left to the device, and after which the book goes on.
pub fn device_moves(graph: &Graph, visits: &[Visit]) -> Vec<Line> {
    let (mut goes_on, mut lines) = (vec![false; graph.nodes.len()], Vec::new());
    for visit in visits.iter().rev() {
        let mut taken = visit.moves.iter().map(|&(edge, _)| &graph[visit.at].edges[edge]);
        let next = taken.find(|edge| edge.child().is_some_and(|child| goes_on[child]));
        if let Some(edge) = next.filter(|_| graph[visit.at].is_ours && !visit.is_books) {
            let line = graph.line(visit.at);
            lines.push(line.then(legal(&line.end(), edge)));
        }
        goes_on[visit.at] = visit.is_books || next.is_some();
    }
    lines.reverse();
    lines
}
