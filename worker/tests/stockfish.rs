//! The UCI driver against real Stockfish.

use std::{
    fs,
    process::Command,
    sync::{Arc, atomic::AtomicBool, mpsc},
    time::{Duration, Instant},
};

use tabiya_proto::{JobId, Task, search::SearchTask, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Eval, Search},
    line::Line,
    notation::parse_move,
    packed_move::PackedMove,
    position::parse_fen,
    shakmaty::Chess,
};
use tabiya_worker::{
    slots::Slots,
    uci::{Engine, EngineArgs},
};

fn after(moves: &str) -> Chess {
    moves.parse::<Line>().unwrap().end()
}

fn stockfish() -> Engine {
    Engine::start(&EngineArgs::default()).unwrap()
}

/// Searches, and checks the answer as a coordinator would.
fn ask(
    engine: &mut Engine,
    position: Chess,
    effort: Effort,
    lines: u32,
    only: &[&str],
) -> Analysis {
    let only = only.iter().map(|m| parse_move(&position, m).unwrap().into()).collect();
    let task =
        SearchTask::new(v1::Engine::default(), &Search { position, effort, lines, only }).unwrap();
    let analysis = engine.search(task.search(), &AtomicBool::new(false)).unwrap();
    let kind = Some(v1::job_result::Kind::Search((&analysis).into()));
    task.output(v1::JobResult { kind }).unwrap()
}

#[test]
fn a_search_cut_off_by_nodes_gives_just_what_a_whole_iteration_does() {
    let (mut engine, mut rng) = (stockfish(), fastrand::Rng::with_seed(1));
    for moves in ["", "e4", "d4 Nf6 c4 e6", "e4 c5 Nf3 d6 d4 cxd4"].repeat(5) {
        let (nodes, lines) = (rng.u64(1..8000), rng.u32(1..=5));
        let cut = ask(&mut engine, after(moves), Effort::Nodes(nodes), lines, &[]);
        let whole = ask(&mut engine, after(moves), Effort::Depth(cut.depth), lines, &[]);
        assert_eq!(cut.variations, whole.variations, "{moves}, {nodes} nodes");
        assert_eq!(cut.variations.len(), lines as usize);
    }
}

#[test]
fn a_search_owes_nothing_to_earlier_ones_or_to_move_counters() {
    let mut engine = stockfish();
    let mut search = |position| ask(&mut engine, position, Effort::Nodes(5000), 2, &[]);
    let first = search(after("e4"));
    search(after("e4 e5"));
    let late = parse_fen("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 90 120");
    assert_eq!(search(late.unwrap()), first);
}

#[test]
fn mate_and_stalemate_are_leaves_and_few_moves_give_few_lines() {
    let mut engine = stockfish();
    let mut search = |position| ask(&mut engine, position, Effort::Nodes(3000), 10, &[]).variations;
    assert_eq!(search(after("f3 e5 g4 Qh4")), []);
    assert_eq!(search(parse_fen("7k/5Q2/6K1/8/8/8/8/8 b - -").unwrap()), []);
    assert_eq!(search(after("e4 f5 Qh5")).len(), 1);
    assert_eq!(search(after("f3 e5 g4"))[0].eval, Eval::Mate(1));
}

#[test]
fn only_limits_the_moves_and_may_name_castling() {
    let position = after("e4 e5 Nf3 Nc6 Bc4 Bc5");
    let analysis =
        ask(&mut stockfish(), position.clone(), Effort::Nodes(3000), 5, &["Bxf7", "O-O"]);
    let moves: Vec<_> = analysis.variations.iter().map(|variation| variation.moves[0]).collect();
    assert_eq!(moves, ["O-O", "Bxf7"].map(|m| PackedMove::from(parse_move(&position, m).unwrap())));
}

#[test]
fn a_build_is_known_by_its_search_and_not_by_its_name() {
    let identity = Engine::identify(&EngineArgs::default()).unwrap();
    assert!(identity.name.starts_with("Stockfish"));
    stockfish().verify(&identity).unwrap();
    let other = v1::Engine { fingerprint: identity.fingerprint ^ 1, ..identity };
    assert!(stockfish().verify(&other).unwrap_err().to_string().contains("never mixes engines"));
}

#[test]
fn a_withdrawn_search_frees_its_slot_and_a_bad_fen_never_reaches_the_engine() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let option = format!("Debug Log File={}", log.display()).parse().unwrap();
    let args = EngineArgs { engine_option: vec![option], ..EngineArgs::default() };
    let engine = Engine::identify(&args).unwrap();
    let job = |effort| {
        let search = Search { position: after("e4"), effort, lines: 1, only: Vec::new() };
        SearchTask::new(engine.clone(), &search).unwrap().job()
    };
    let mut bad = job(Effort::Depth(1));
    if let Some(v1::job::Kind::Search(search)) = &mut bad.kind {
        search.epd = "8/8/8/8/8/8/8/8 w - -\nquit".into();
    }
    let (sender, outcomes) = mpsc::channel();
    let slots = Slots::start(1, &args, move |end| drop(sender.send(end))).unwrap();
    for (id, job) in
        (1..).zip([job(Effort::Depth(1)), job(Effort::Depth(99)), bad, job(Effort::Depth(2))])
    {
        slots.give(JobId(id), Arc::new(job));
    }
    let next = || outcomes.recv_timeout(Duration::from_secs(60)).unwrap();
    assert!(next().result.is_ok());
    let began = Instant::now();
    while !fs::read_to_string(&log).unwrap().contains("go depth 99") {
        assert!(began.elapsed().as_secs() < 60, "the long search never began");
        std::thread::sleep(Duration::from_millis(10));
    }
    slots.withdraw(JobId(2));
    assert!(next().result.unwrap_err().to_string().contains("not the FEN of a legal position"));
    let last = next();
    assert_eq!((last.job, last.result.is_ok()), (JobId(4), true));
}

#[test]
fn the_daemon_names_what_is_missing() {
    for (args, cause) in [
        (&[][..], "--coordinator"),
        (&["--coordinator", "ftp://127.0.0.1:1"], "http://HOST:PORT"),
        (
            &["--coordinator", "127.0.0.1:1", "--engine", "no-such-engine"],
            "no-such-engine: no such file",
        ),
        (&["--coordinator", "127.0.0.1:1", "--engine-option", "Colour=red"], "no option `colour`"),
        (
            &["--coordinator", "127.0.0.1:1", "--engine-option", "Threads=4"],
            "sets this option itself",
        ),
        (&["--coordinator", "127.0.0.1:1", "--engine-option", "Hash=1\nquit"], "control character"),
        (&["--coordinator", "127.0.0.1:1", "--slots", "0"], "--slots"),
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_tabiya-worker")).args(args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{args:?}: {stderr}");
    }
}
