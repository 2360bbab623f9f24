//! The configuration file, variables and flags.

use tabiya_tests::{Sandbox, synthetic};

#[test]
fn each_layer_overrides_the_one_before() {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", synthetic::pgn(1, 9));
    let read = |config: &str, variable: &str, flags: &[&str]| {
        sandbox.write("t.toml", config);
        let mut command = sandbox.command(&[&["ingest", "a.pgn"], flags].concat());
        let output = command
            .env("TABIYA_CONFIG", "t.toml")
            .env("TABIYA_MAX_GAMES", variable)
            .output()
            .unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["games"].clone()
    };
    let top = "\u{FEFF}json = true\r\nStore = 'there'\r\nmax_games = 2\r\n";
    let sections = format!(
        "{top}[ingest]\nmax-games = 3\n[query]\nratings = [1600, 1800]\n[worker]\nslots = 1"
    );
    assert_eq!(read(top, "", &[]), 2);
    assert_eq!(read(&sections, "", &[]), 3);
    assert_eq!(read(&sections, "4", &[]), 4);
    assert_eq!(read(&sections, "4", &["--max-games", "5"]), 5);
    assert!(sandbox.path("there/format").exists());
    let filtered = sandbox.ok(&["query", "--store", "there", "--json", "--ratings", "1600,1800"]);
    assert_eq!(sandbox.ok(&["--config", "t.toml", "query"]), filtered);
}

#[test]
fn a_bad_setting_names_its_file_and_key() {
    let sandbox = Sandbox::default();
    for (config, cause) in [
        ("[ingest]\nmax-gmes = 3", "t.toml: there is no setting `ingest.max-gmes`"),
        ("[ingets]\nmax-games = 3", "[ingets] names no command"),
        ("limit = 'many'", "That value comes from t.toml"),
        ("limit = \n", "line 1"),
    ] {
        sandbox.write("t.toml", config);
        sandbox.fails(&["query", "--config", "t.toml"], cause);
    }
    sandbox.fails(&["query", "--config", "none.toml"], "cannot read none.toml");
}

#[test]
fn the_name_and_player_of_an_ingest_do_not_reach_other_commands() {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", "[White \"Ann\"]\n1. e4 e5 1-0\n\n[White \"Bo\"]\n1. d4 d5 0-1\n");
    sandbox.write("t.toml", "name = 'club games'\nplayer = 'Ann'\n");
    assert_eq!(sandbox.json(&["ingest", "a.pgn", "--config", "t.toml"])["games"], 1);
    sandbox.ok(&["almanac", "--smoothing", "0", "--config", "t.toml"]);
    sandbox.ok(&["book", "convert", "a.pgn", "a.epd", "--config", "t.toml"]);

    sandbox.write("t.toml", "[almanac]\nplayer = 'Ann'\n");
    sandbox.fails(&["almanac", "--config", "t.toml"], "--focus");
}
