//! Searches by real Stockfish, through the queue and the store.

use std::path::Path;

use tabiya_shared::{
    analysis::{Effort, Search},
    line::Line,
    position::PositionId,
};

use super::analyses::{Analysed, analyse, best_stored};
use crate::{context::Context, error::Kind, jobs::WorkerArgs, progress::Progress, store::Store};

fn context(folder: &Path, workers: usize, options: &[&str]) -> Context {
    let mut args = WorkerArgs { workers: Some(workers), ..WorkerArgs::default() };
    args.engine.engine_option = options.iter().map(|option| option.parse().unwrap()).collect();
    Context::embedded(Store::open(folder).unwrap(), &args, Progress::silent()).unwrap()
}

fn search(moves: &str, nodes: u64) -> Search {
    let position = moves.parse::<Line>().unwrap().end();
    Search { position, effort: Effort::Nodes(nodes), lines: 3, only: Vec::new() }
}

#[test]
fn answers_are_the_same_with_any_workers_in_any_order_and_from_the_store() {
    let mut searches: Vec<_> = ["", "e4", "d4", "e4 c5", "e4 e5 Nf3", "d4 Nf6 c4", "f3 e5 g4 Qh4"]
        .iter()
        .flat_map(|moves| [search(moves, 300), search(moves, 4000)])
        .collect();
    let (one, three) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cold = analyse(&context(one.path(), 1, &[]), &searches).unwrap();
    assert!(cold.engine.starts_with("Stockfish"));
    assert_eq!(cold.nodes, cold.analyses.iter().map(|analysis| analysis.nodes).sum::<u64>());

    searches.reverse();
    let context = context(three.path(), 3, &[]);
    for nodes_due in [cold.nodes, 0] {
        let Analysed { mut analyses, nodes, .. } = analyse(&context, &searches).unwrap();
        analyses.reverse();
        assert_eq!((analyses, nodes), (cold.analyses.clone(), nodes_due));
    }
}

#[test]
fn a_position_is_searched_once_however_it_is_reached() {
    let folder = tempfile::tempdir().unwrap();
    let context = context(folder.path(), 2, &[]);
    let ways = ["d4 d5 c4", "c4 d5 d4", "Nf3 Nf6 Ng1 Ng8 d4 d5 c4"].map(|way| search(way, 2000));
    let Analysed { analyses, nodes, .. } = analyse(&context, &ways).unwrap();
    assert_eq!(analyses, vec![analyses[0].clone(); 3]);
    assert_eq!(nodes, analyses[0].nodes);

    let deeper = analyse(&context, &[search("d4 d5 c4", 20_000)]).unwrap();
    let best = best_stored(&context.store, &ways[1].position).unwrap().unwrap();
    assert_eq!((best.engine, &best.analysis), (deeper.engine, &deeper.analyses[0]));
    assert!(best_stored(&context.store, &Default::default()).unwrap().is_none());
}

#[test]
fn other_options_are_another_engine() {
    let folder = tempfile::tempdir().unwrap();
    let nodes = |options: &[&str]| {
        analyse(&context(folder.path(), 1, options), &[search("e4", 500)]).unwrap().nodes
    };
    assert!(nodes(&[]) > 0);
    assert!(nodes(&["Hash=8"]) > 0);
    assert_eq!(nodes(&["hash = 16"]), 0);
}

#[test]
fn cancelling_ends_a_wait() {
    let folder = tempfile::tempdir().unwrap();
    let context = context(folder.path(), 1, &[]);
    context.jobs.engine().unwrap();
    let endless = [search("e4", 50_000_000_000)];
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| analyse(&context, &endless));
        while context.jobs.hub.status().unwrap().queue.leased == 0 {
            assert!(!waiting.is_finished());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        context.progress.cancel();
        assert_eq!(waiting.join().unwrap().err().unwrap().kind, Kind::Cancelled);
    });
}

#[test]
fn stored_records_stay_readable() {
    let record = r#"{"engine":"Stockfish 15.1","effort":{"nodes":1000},"only":[796],"analysis":{"depth":5,"nodes":1001,"variations":[{"eval":{"cp":31},"moves":[796,3364]}]},"epd":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"}"#;
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let start = Default::default();
    let key = [&PositionId::of(&start).0.to_be_bytes()[..], &[0; 16]].concat();
    let json: serde_json::Value = serde_json::from_str(record).unwrap();
    store.results().put("analyses", [(key, json)]).unwrap();
    let stored = best_stored(&store, &start).unwrap().unwrap();
    assert_eq!(serde_json::to_string(&stored).unwrap(), record);
}
