//! An ingest that would add nothing says why, and fails.

use tabiya_tests::{Sandbox, pzstd};

#[test]
fn a_players_games_are_counted_once_and_a_mistyped_name_gets_the_nearest() {
    let sandbox = Sandbox::default();
    let game = |white| format!("[White \"{white}\"]\n[Black \"Max\"]\n\n1. e4 1-0\n\n");
    sandbox.write("a.pgn", ["Magnus", "Judit", "Hikaru"].map(game).concat() + "{ the end }\n\n");
    let read = sandbox.json(&["ingest", "a.pgn", "--player", "judit"]);
    assert_eq!(
        (read["games"].as_u64(), read["skipped"]["other_player"].as_u64()),
        (Some(1), Some(2))
    );
    sandbox.fails(&["ingest", "a.pgn", "--player", "Judith"], "did you mean `Judit`");
    sandbox.fails(&["ingest", "a.pgn", "--player", "Qqqqqqq"], "the commonest names are `Max`");
    sandbox.fails(&["ingest", "a.pgn", "--player", "Max", "--color", "white"], "no game as white");
    // Windows' Cyrillic code page spells Таль so.
    sandbox.write("b.pgn", b"[White \"\xD2\xE0\xEB\xFC\"]\n1. e4 1-0\n");
    assert_eq!(sandbox.json(&["ingest", "b.pgn", "--player", "Таль"])["games"], 1);
}

#[test]
fn a_file_of_another_kind_is_no_truncated_game() {
    let sandbox = Sandbox::default();
    let fen = "4k3/8/8/8/8/8/8/R3K3 w Q -";
    let dump =
        format!("{{\"fen\":\"{fen}\",\"evals\":[{{\"pvs\":[{{\"cp\":9,\"line\":\"a1a7\"}}]}}]}}\n");
    sandbox.write("evals.jsonl", &dump);
    sandbox.write("evals.zst", pzstd(dump.repeat(9).as_bytes(), 500));
    sandbox.write("a.epd", fen);
    sandbox.write("a.pgn", "1. e4 1-0");
    sandbox.fails(&["ingest", "evals.jsonl"], "tabiya analyses import");
    sandbox.fails(&["ingest", "evals.zst"], "tabiya analyses import");
    sandbox.fails(&["ingest", "evals.zst", "a.epd"], "positions, not PGN games");
    sandbox.write("a.json", "[1,2,3]");
    sandbox.fails(&["ingest", "a.json"], "does not look like PGN");
    sandbox.fails(&["ingest", "evals.zst", "a.pgn"], "only 1 games could be read");
}
