//! `tabiya evaluate`, on games few enough to work out by hand.

use tabiya_tests::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    let kinds = [
        (40, "1. e4 e5 2. Nf3 Nc6 0-1"),
        (20, "1. e4 e5 2. Bc4 Nf6 1/2-1/2"),
        (30, "1. d4 d5 2. c4 e6 1-0"),
        (10, "1. c4 c5 2. g3 g6 1-0"),
    ];
    sandbox.write("games.pgn", crate::games(&kinds));
    sandbox.write(
        "book.epd",
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - bm e5;\n\
         rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - bm Qh4;\n\
         rnbqkbnr/pppppppp/8/8/2P5/8/PP1PPPPP/RNBQKBNR b KQkq - bm c5;\n",
    );
    sandbox.ok(&["book", "convert", "book.epd", "book.bin"]);
    sandbox
}

#[test]
fn the_figures_are_those_worked_out_by_hand() {
    let sandbox = sandbox();
    let found = sandbox.json(&["evaluate", "book.bin", "--games", "games.pgn"]);
    let near = |field: &serde_json::Value, expected: f64| {
        assert!((field.as_f64().unwrap() - expected).abs() < 1e-9, "{found}")
    };
    assert!(found["entries"] == 3 && found["side"] == "black" && found.get("cp_loss").is_none());
    near(&found["book_moves_per_game"], 0.6 + 0.4 + 0.1);
    near(&found["score"], 0.5);
    near(&found["unjudged"], 0.4);
    near(
        &found["score_interval"][1],
        0.5 + 1.96 * (0.25 * (1.0 - 20.0 / 101.0) / 100.0_f64).sqrt(),
    );
    assert_eq!(found["gaps"][0]["line"], "1. d4");
    near(&found["gaps"][0]["reach"], 0.3);
    let text = sandbox.ok(&["evaluate", "book.bin", "--games", "games.pgn"]);
    assert!(!text.contains("score") && text.contains("`tabiya match`"), "{text}");
    sandbox.fails(&["evaluate", "book.bin"], "no game to judge by");
}

#[test]
fn the_engine_finds_the_blunder() {
    let sandbox = sandbox();
    for flags in [&["--depth", "10"][..], &["--nodes", "20000", "--every-move"]] {
        let found =
            sandbox.json(&[&["evaluate", "book.bin", "--games", "games.pgn"], flags].concat());
        assert!(
            found["checked"] == 3 && found["worst"][0]["line"] == "1. e4 e5 2. Nf3 Qh4",
            "{found}"
        );
        assert!((found["over_100_cp"].as_f64().unwrap() - 0.4 / 1.1).abs() < 0.01, "{found}");
        assert!(found["cp_loss"].as_f64().unwrap() > 100.0);
    }
}
