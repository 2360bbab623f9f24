//! Runs the commands of the how-to pages, as a reader would type them.
//!
//! A page of `docs/` is run if it has a comment `<!-- test: COMMAND -->`. Its `sh` blocks and those
//! commands, which make searches short and check what was written, run in order as one script.

use std::{env, fs, process::Command, thread};

use tabiya_tests::{Sandbox, binary, project_root, synthetic};

const OPENINGS: &str = "eco\tname\tpgn\nB00\tKing's Pawn Game\t1. e4\nA40\tQueen's Pawn Game\t1. d4\n\
                        B20\tSicilian Defense\t1. e4 c5\nC00\tFrench Defense\t1. e4 e6\n";

const EVALUATION: &str = r#"{"fen":"rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -","evals":[{"pvs":[{"cp":25,"line":"c7c5 g1f3"}],"knodes":9000,"depth":40}]}"#;

fn script(page: &str) -> Option<String> {
    let (mut lines, mut in_block, mut is_tested) = (Vec::new(), false, false);
    for line in page.lines() {
        let hidden = line.strip_prefix("<!-- test:").and_then(|rest| rest.strip_suffix("-->"));
        is_tested |= hidden.is_some();
        if line.starts_with("```") {
            in_block = line == "```sh";
        } else {
            lines.extend(hidden.or(in_block.then_some(line)));
        }
    }
    is_tested.then(|| lines.join("\n"))
}

/// Synthetic games in which `name` has each colour in turn.
fn games_of(name: &str, seed: u64) -> String {
    let text = synthetic::pgn(seed, 30);
    let rename = |(game, color): (&str, &str)| {
        game.replacen(&format!("[{color} \""), &format!("[{color} \"{name}\"]\n[Alias \""), 1)
    };
    text.split_inclusive("[Event").zip(["White", "Black"].into_iter().cycle()).map(rename).collect()
}

/// The files that a page may take the reader to have.
fn folder() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 2000));
    sandbox.write("openings.tsv", OPENINGS);
    sandbox.write("my-games.pgn", games_of("Ann", 2));
    sandbox.write("rival.pgn", games_of("Max", 3));
    sandbox.write("lichess_db_eval.jsonl.zst", zstd::encode_all(EVALUATION.as_bytes(), 1).unwrap());
    sandbox
}

fn run(name: &str, script: &str) {
    let (sandbox, mut bash) = (folder(), Command::new("bash"));
    let own = [binary("tabiya").with_file_name(""), "/usr/games".into()];
    let path =
        own.into_iter().chain(Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap())));
    bash.args(["-euxo", "pipefail", "-c", script]).current_dir(sandbox.path("")).env_clear();
    bash.env("PATH", env::join_paths(path).unwrap()).env("HOME", sandbox.path(""));
    let output = bash.env("CHECKOUT", project_root()).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_commands_of_each_how_to_page_work() {
    let pages = fs::read_dir(project_root().join("docs")).unwrap().map(|page| page.unwrap());
    let scripts = pages.filter_map(|page| {
        Some((
            page.file_name().into_string().ok()?,
            script(&fs::read_to_string(page.path()).ok()?)?,
        ))
    });
    let scripts: Vec<_> = scripts.collect();
    for name in ["prepare.md", "test-an-engine.md"] {
        assert!(scripts.iter().any(|(found, _)| found == name), "{name} is not run");
    }
    thread::scope(|scope| {
        for (name, script) in &scripts {
            scope.spawn(|| run(name, script));
        }
    });
}
