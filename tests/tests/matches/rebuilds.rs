//! A rebuild that must pass a match.

use serde_json::json;
use tabiya_tests::{Sandbox, cluster::Coordinator};

use crate::{outcome, quirky, rash};

#[test]
fn a_weaker_book_is_held_back_and_one_with_fewer_moves_is_not() {
    let sandbox = Sandbox::default();
    sandbox.write("rash.pgn", rash());
    let recipe = |keys: &str| {
        let device = quirky();
        sandbox.write(
            "t.toml",
            format!(
                "[recipes.a]\nside = 'white'\nnodes = 300\ndevice = '{device}'\ndevice-depth = 1\n\
                 opponent = '{device}'\nopponent-depth = 1\ndrawn-moves = 1\nrounds = 24\n{keys}"
            ),
        );
    };
    let rebuild = |flags: &[&str]| {
        outcome(sandbox.run(&[&["releases", "rebuild", "a", "--json"], flags].concat()))
    };
    let here = ["--config", "t.toml"];
    recipe("budget = 20\npin = ['rash.pgn']");
    assert_eq!(rebuild(&here).0["current"], true);

    // So few rounds can show only that it is not far weaker.
    recipe("budget = 1\npin = ['e4']\nelo-tolerance = 300");
    let (release, said) = rebuild(&here);
    assert!(release["current"] == true && said.contains("passed its match"), "{said}");

    recipe("budget = 20\npin = ['rash.pgn']");
    let _daemon = Coordinator::start(&sandbox, &["--config", "t.toml", "--workers", "1"]);
    let (release, _) = rebuild(&[]);
    assert_eq!((&release["number"], &release["current"]), (&json!(3), &json!(false)));
    assert!(release["held_back"].as_str().unwrap().contains("weaker: "), "{release}");
}
