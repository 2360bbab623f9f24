//! The part of a survey that cross-validation reads, as bytes that go to each worker once.
//!
//! They are lists, each as its length and its bytes in memory, so only the same release reads them.

use bytemuck::{CheckedBitPattern, NoUninit, checked};
use bytes::Bytes;

use super::graph::{Graph, NO_PIN, Node};
use crate::solver::NOWHERE;

/// The first `size` nodes, as far as they have the games of each fold, and the engine's scores.
pub(super) fn write(graph: &Graph, size: usize, engine: &[f64]) -> Bytes {
    let nodes = size.min(graph.node_folds.len());
    let edges = graph.nodes[nodes - 1].edges().end;
    let lists = [
        graph.min_games.to_le_bytes().to_vec(),
        list(&graph.roots),
        list(&graph.nodes[..nodes]),
        list(&graph.edges[..edges]),
        list(&graph.node_folds[..nodes]),
        list(&graph.edge_folds[..edges]),
        list(engine),
    ];
    lists.concat().into()
}

/// The graph and the engine's scores, unless `bytes` make no sense. An edge to a node that was left
/// out leads nowhere.
pub(super) fn read(bytes: &[u8]) -> Option<(Graph, Vec<f64>)> {
    let (&min_games, mut bytes) = bytes.split_first_chunk()?;
    let mut graph = Graph {
        min_games: u64::from_le_bytes(min_games),
        roots: take_list(&mut bytes)?,
        nodes: take_list(&mut bytes)?,
        edges: take_list(&mut bytes)?,
        node_folds: take_list(&mut bytes)?,
        edge_folds: take_list(&mut bytes)?,
    };
    let (nodes, edges) = (graph.nodes.len(), graph.edges.len());
    for edge in graph.edges.iter_mut().filter(|edge| edge.to as usize >= nodes) {
        edge.to = NOWHERE;
    }
    let has_its_edges = |node: &Node| {
        node.edges().end <= edges && (node.pin == NO_PIN || u16::from(node.pin) < node.edge_count)
    };
    let is_sound = (graph.node_folds.len(), graph.edge_folds.len()) == (nodes, edges)
        && graph.nodes.iter().all(has_its_edges)
        && graph.roots.iter().all(|&root| (root as usize) < nodes);
    is_sound.then_some((graph, take_list(&mut bytes)?))
}

fn list<T: NoUninit>(items: &[T]) -> Vec<u8> {
    [&(items.len() as u32).to_le_bytes(), bytemuck::cast_slice::<T, u8>(items)].concat()
}

fn take_list<T: CheckedBitPattern>(bytes: &mut &[u8]) -> Option<Vec<T>> {
    let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize;
    let items = bytes.split_off(..length.checked_mul(size_of::<T>())?)?;
    items.chunks(size_of::<T>()).map(|item| checked::try_pod_read_unaligned(item).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        almanac::{
            Findings, Fold, Prior, Smoothing,
            fold::Chosen,
            graph::Edge,
            sample::{Folds, Samples},
        },
        games::{FOLDS, Folded, Tally},
        packed_move::PackedMove,
    };

    /// Our turn, with a move that lost its games and leads to their turn, and one that won its games.
    fn excerpt() -> Bytes {
        let [both, lost, won] = [(1, 1), (0, 1), (1, 0)].map(|(white, black)| {
            let games = Folded([Tally { white, black, ..Tally::default() }; FOLDS]);
            Samples::new(&games, shakmaty::Color::White, false)
        });
        let node = |games: Samples, first_edge, edge_count, ours| {
            let games = games.of(Folds::ALL);
            Node { games, variance: 0.25, first_edge, edge_count, pin: NO_PIN, ours }
        };
        let edge = |games: Samples, to| {
            let games = games.of(Folds::ALL);
            Edge { games, to, play: PackedMove::NONE, banned: false, guided: false }
        };
        let graph = Graph {
            min_games: 1,
            roots: vec![0],
            nodes: vec![node(both, 0, 2, true), node(lost, 2, 0, false)],
            edges: vec![edge(lost, 1), edge(won, NOWHERE)],
            node_folds: vec![both, lost],
            edge_folds: vec![lost, won],
        };
        write(&graph, 2, &[0.5])
    }

    fn fold(without: usize) -> Fold {
        let smoothing = Smoothing { k: 0.0, toward: Prior::Even };
        Fold::Choose { without, smoothing, budgets: vec![1] }
    }

    #[test]
    fn a_fold_runs_on_an_excerpt_and_wrong_findings_are_refused() {
        let excerpt = excerpt();
        let findings = |chosen| Findings { merits: Vec::new(), chosen: vec![vec![chosen]] };
        assert_eq!(fold(0).run(&excerpt), Some(findings(Chosen(0, 1, 1.0))));
        assert_eq!(fold(FOLDS).run(&excerpt), None);
        assert!(fold(0).admits(&excerpt, &findings(Chosen(0, 1, 1.0))));
        for wrong in [Chosen(2, 0, 1.0), Chosen(1, 0, 1.0), Chosen(0, 1, -1.0)] {
            assert!(!fold(0).admits(&excerpt, &findings(wrong)));
        }
    }

    #[test]
    fn damaged_bytes_are_refused_or_run_but_never_panic() {
        let sound = excerpt();
        for at in 0..sound.len() {
            assert!(read(&sound[..at]).is_none(), "cut at {at}");
            for byte in [0, 1, 2, 3, 0x7F, 0xFF] {
                let mut bytes = sound.to_vec();
                bytes[at] = byte;
                let findings = fold(0).run(&bytes);
                assert!(findings.is_none() || read(&bytes).is_some());
            }
        }
    }
}
