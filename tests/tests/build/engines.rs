//! Engines other than Stockfish.

use tabiya_tests::Sandbox;

/// Debian's Ethereal 12 knows no `go nodes`, and stops after one half-move.
#[test]
fn an_engine_that_ignores_its_limit_is_named_also_from_a_warm_store() {
    let sandbox = Sandbox::default();
    let warns = |engine: &str, limit: [&str; 2]| {
        let staged = [
            "build",
            "--out",
            "out",
            "--strategy",
            "staged",
            "--stages",
            "2,2",
            "--engine",
            engine,
        ];
        let report = sandbox.json(&[&staged[..], &limit].concat());
        report["warnings"].to_string().contains("ignores the limit")
    };
    let ethereal = "/usr/games/ethereal-chess";
    assert!(warns(ethereal, ["--nodes", "20000"]));
    assert!(warns(ethereal, ["--nodes", "20000"]));
    assert!(!warns(ethereal, ["--depth", "4"]));
    assert!(!warns("/usr/games/stockfish", ["--nodes", "2000"]));
}
