//! Queries wait for nobody, and nobody waits for them.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use tabiya_tests::{Sandbox, cluster::Process, synthetic};

use crate::stored;

#[test]
fn many_queries_run_at_once_even_on_a_store_that_is_not_there_yet() {
    for sandbox in [Sandbox::default(), stored(100)] {
        let queries = [(); 8].map(|()| Process::start(&mut sandbox.command(&["query", "--json"])));
        let answers = queries.map(|mut query| query.succeeds());
        assert!(answers.iter().all(|answer| *answer == answers[0]));
    }
}

#[test]
fn queries_see_whole_ingests_while_the_files_are_replaced() {
    let (sandbox, is_over) = (stored(100), AtomicBool::new(false));
    sandbox.write("more.pgn", synthetic::pgn(2, 50));
    let query = || {
        let answer = sandbox.json(&["query"]);
        ["white", "draws", "black"]
            .iter()
            .map(|result| answer[result].as_u64().unwrap())
            .sum::<u64>()
    };
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    assert!([100, 150].contains(&query()));
                }
            });
        }
        let commands = [&["ingest", "more.pgn"][..], &["sources", "remove", "more.pgn"]].repeat(4);
        let outputs = Vec::from_iter(commands.into_iter().map(|command| sandbox.run(command)));
        is_over.store(true, Ordering::Relaxed);
        assert!(outputs.iter().all(|output| output.status.success()), "{outputs:?}");
    });
    sandbox.ok(&["store", "check"]);
}
