//! A setting reaches only the commands that it is meant for.

use tabiya_tests::{Sandbox, synthetic};

#[test]
fn the_min_games_of_an_almanac_does_not_change_an_ingest() {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", synthetic::pgn(1, 30));
    let status = |store: &str, settings: &str| {
        sandbox.write("t.toml", settings);
        sandbox.ok(&["ingest", "a.pgn", "--config", "t.toml", "--store", store]);
        sandbox.json(&["query", "--store", store])["status"].clone()
    };
    assert_eq!(status("top", "min-games = 50"), "known");
    assert_eq!(status("own", "ingest-min-games = 50"), "unknown");
    assert_eq!(status("section", "[ingest]\nmin-games = 50"), "unknown");
}

#[test]
fn a_misspelt_variable_is_refused_and_a_workers_is_not() {
    let sandbox = Sandbox::default();
    let said = |name: &str| {
        let output = sandbox.command(&["book", "key"]).env(name, "5").output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (status, error) = said("TABIYA_BUGDET");
    assert!(status == Some(2) && error.contains("did you mean TABIYA_BUDGET?"), "{error}");
    assert_eq!(said("TABIYA_SLOTS"), (Some(0), String::new()));
}
