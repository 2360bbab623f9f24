//! Answers that are not of the search that was asked for.

use serde_json::Value;

use crate::{ANALYSE, MATCH, sandbox, script, words};

/// Debian's Ethereal 12 knows no `go nodes`, and stops after one half-move.
#[test]
fn an_answer_that_ignored_its_limit_is_neither_used_nor_stored() {
    let (sandbox, ethereal) = (sandbox(), "/usr/games/ethereal-chess");
    let build = format!("build --out book --strategy staged --stages 2,2 --engine {ethereal}");
    for command in [format!("{build} --nodes 20000"), format!("{ANALYSE} --engine {ethereal}")] {
        sandbox.fails(&words(&command), "ignores the limit");
    }
    assert!(!sandbox.path("book/book.bin").exists());
    assert_eq!(sandbox.json(&["query"])["analysis"], Value::Null);
    sandbox.ok(&words(&format!("{build} --depth 4")));
}

#[test]
fn a_device_that_ignores_its_limit_plays_and_is_not_said_to_keep_it() {
    let sandbox = sandbox();
    script(&sandbox, "lazy", "sed -u 's/^go nodes.*/go depth 1/' | /usr/games/stockfish");
    let report = sandbox.ok(&words(&format!("{MATCH} --device lazy --device-nodes 20000")));
    assert!(report.contains("Stockfish") && !report.contains("at 20000 nodes"), "{report}");
}

/// It prints as Lc0 does: a move with no visit has the root's score, and a line of one move.
const LC0: &str = r#"
while read -r line; do
    case $line in
    uci) printf 'id name Lc0 v0.31\noption name MultiPV type spin\nuciok\n' ;;
    isready) echo readyok ;;
    "go "*g2g4)
        echo "info depth 3 nodes 1000 score cp -120 pv g2g4 d7d5"
        echo "bestmove g2g4" ;;
    "go "*)
        echo "info depth 4 nodes 2000 score cp 30 multipv 1 pv e2e4 e7e5"
        echo "info depth 4 nodes 2000 score cp 35 multipv 2 pv g2g4"
        echo "bestmove e2e4" ;;
    esac
done"#;

#[test]
fn a_move_with_no_visit_gets_a_search_of_its_own() {
    let sandbox = sandbox();
    script(&sandbox, "lc0", LC0);
    let answer = sandbox.ok(&words(&format!("{ANALYSE} --engine lc0 --multipv 2")));
    let lines = &serde_json::from_str::<Value>(&answer).unwrap()["lines"];
    assert_eq!([&lines[0]["cp"], &lines[1]["cp"]], [30, -120], "{lines}");
}
