//! A folder knows how its book was made, and builds it again from that alone.

use std::fs;

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, NETWORK, wait_until},
    synthetic,
};

use crate::{build, games, lines};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", synthetic::pgn(1, 300));
    sandbox.write("my net.pb.gz", NETWORK);
    sandbox
}

#[track_caller]
fn assert_same_book(sandbox: &Sandbox, a: &str, b: &str) {
    for name in ["book.bin", "book_keys.json", "recipe.toml"] {
        assert_eq!(
            sandbox.read(&format!("{a}/{name}")),
            sandbox.read(&format!("{b}/{name}")),
            "{name}"
        );
    }
}

#[test]
fn a_recipe_gives_the_same_book_with_any_settings_and_from_any_folder() {
    let sandbox = sandbox();
    sandbox.write("roots.pgn", "1. e4 *");
    sandbox.write("pins.pgn", "1. e4 c6 *");
    let numbers = Vec::from_iter(
        (1..=781u32).map(|n| format!("{:#x}", n.wrapping_mul(2_654_435_761).rotate_left(n))),
    );
    sandbox
        .write("mine.h", format!("const uint32_t zobrist_table[781] = {{{}}};", numbers.join(",")));
    let kinds = [
        "--games|games.pgn|--model|my net.pb.gz|--budget|5|--side|white|--variety|--ban|e4",
        "--zobrist|mine.h|--key-scheme|polyglot|--flash|64|--roots|roots.pgn|--pin|pins.pgn",
        "--games|games.pgn|--strategy|almanac|--budget|4|--relative=false|--min-games|2",
        "--stages|2,3|--multipv|3|--engine-option|Hash=8",
        "--level|1200|--budget|4|--threshold-cp|90|--games|games.pgn|--since|2000-01",
        "--device|fairymax|--device-depth|1|--budget|3|--focus|games.pgn",
    ];
    fs::create_dir(sandbox.path("elsewhere")).unwrap();
    for (number, flags) in kinds.into_iter().enumerate() {
        let (first, moved, again) =
            (format!("first{number}"), format!("moved{number}"), format!("again{number}"));
        build(&sandbox, &first, &Vec::from_iter(flags.split('|')));
        fs::rename(sandbox.path(&first), sandbox.path(&moved)).unwrap();
        let (recipe, out) = (format!("../{moved}/recipe.toml"), format!("../{again}"));
        for flags in [&["--out", &out][..], &[]] {
            let args =
                [&["build", "--store", "../tabiya-store", "--config", &recipe], flags].concat();
            let output =
                sandbox.command(&args).current_dir(sandbox.path("elsewhere")).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            assert_same_book(&sandbox, &moved, &again);
        }
    }
    assert_eq!(fs::read_dir(sandbox.path("elsewhere")).unwrap().count(), 0);
}

#[test]
fn a_recipe_fails_if_something_that_it_names_is_missing() {
    let sandbox = sandbox();
    let report = build(
        &sandbox,
        "book",
        &["--games", "games.pgn", "--model", "my net.pb.gz", "--budget", "2"],
    );
    assert_eq!(report["model"], "my net.pb.gz");
    for name in ["my net.pb.gz", "games.pgn"] {
        fs::remove_file(sandbox.path(name)).unwrap();
        sandbox.fails(&["build", "--config", "book/recipe.toml"], name);
    }
}

#[test]
fn a_slip_in_the_store_or_the_working_folder_gives_no_book_without_games() {
    let sandbox = sandbox();
    sandbox.ok(&["ingest", "games.pgn", "--store", "games"]);
    build(&sandbox, "book", &["--budget", "2", "--store", "games"]);
    sandbox.fails(&["build", "--out", "new", "--store", "gmaes"], "there is no store at gmaes");
    sandbox.fails(&["build", "--out", "book"], "--strategy engine");
    assert!(!sandbox.path("gmaes").exists() && !sandbox.path("tabiya-store").exists());
    sandbox.fails(&["build", "--config", "book/recipe.toml"], "no games");
}

#[test]
fn a_fifth_of_the_games_shapes_no_book_but_counts_in_queries() {
    let sandbox = Sandbox::default();
    sandbox.write("games.pgn", games(&[(100, "1. e4 c5 0-1")]));
    let almanac = |least: &str| {
        let flags = ["--games", "games.pgn", "--strategy", "almanac", "--min-games", least];
        sandbox.run(&[&["build", "--out", "book"], &flags[..]].concat()).status.success()
    };
    assert_eq!((almanac("60"), almanac("95")), (true, false));
    assert_eq!(sandbox.json(&["query"])["black"], 100);
    let judged = sandbox.json(&["evaluate", "book/book.bin"])["games"].as_u64().unwrap();
    assert!((6..40).contains(&judged), "{judged}");
}

#[test]
fn a_pin_from_a_position_of_its_own_is_in_the_book() {
    let sandbox = sandbox();
    sandbox.write("pin.pgn", "[FEN \"4k2r/8/8/8/8/8/8/4K3 b k - 0 1\"]\n\n1... Rh2 *");
    let report = build(&sandbox, "book", &["--budget", "3", "--pin", "pin.pgn"]);
    assert!(lines(&report).iter().any(|line| line.ends_with("Rh2")), "{report}");
    assert!(!report["warnings"].to_string().contains("keep the book from"));
}

/// The run of the page's Rebuild of `book/`, once it has ended.
fn rebuild(sandbox: &Sandbox, daemon: &Coordinator, settings: Value) -> (String, Value) {
    sandbox.ok(&["edit", "book/book_session.json", "--no-browser"]);
    let id = daemon.json("/api/books", None)[0]["id"].as_str().unwrap().to_owned();
    let run = daemon
        .json("/api/operations/books-build", Some(&json!({"book": id, "settings": settings})));
    let path = format!("/api/runs/{}", run["id"]);
    wait_until("the run ends", || !daemon.json(&path, None)["finished"].is_null());
    (id, daemon.json(&path, None))
}

#[test]
fn the_page_and_a_schedule_build_from_the_same_recipe() {
    let sandbox = sandbox();
    let flags =
        ["--games", "games.pgn", "--model", "my net.pb.gz", "--budget", "4", "--side", "white"];
    build(&sandbox, "book", &flags);
    build(&sandbox, "expected", &flags);
    sandbox.write("t.toml", "[recipes.nightly]\nrecipe = 'book/recipe.toml'");
    let daemon = Coordinator::start(&sandbox, &["--config", "t.toml"]);
    sandbox.ok(&["releases", "rebuild", "nightly"]);
    sandbox.ok(&["releases", "fetch", "nightly", "--out", "released"]);
    assert_same_book(&sandbox, "released", "expected");

    let (id, run) = rebuild(&sandbox, &daemon, json!({}));
    assert_eq!(run["state"], "done", "{run}");
    assert_same_book(&sandbox, "book", "expected");
    rebuild(&sandbox, &daemon, json!({"limit": {"entries": 3}}));
    let recipe = sandbox.text("book/recipe.toml");
    assert!(recipe.contains("budget = 3") && recipe.contains("my net.pb.gz"), "{recipe}");

    build(&sandbox, "book", &["--config", "book/recipe.toml", "--budget", "2"]);
    let worth = daemon.json(&format!("/api/books/{id}/worth"), None);
    assert_eq!(worth["settings"]["limit"], json!({"entries": 2}));

    fs::remove_file(sandbox.path("my net.pb.gz")).unwrap();
    let (_, run) = rebuild(&sandbox, &daemon, json!({}));
    assert!(run["error"]["message"].as_str().unwrap().contains("my net.pb.gz"), "{run}");
    let naming = json!({"book": id, "settings": {"named": {"model": ["games.pgn"]}}}).to_string();
    assert_eq!(daemon.request("/api/operations/books-build", &[], Some(&naming)).0, 400);
}

#[test]
fn the_page_does_not_rebuild_without_the_recipes_device() {
    let sandbox = sandbox();
    build(
        &sandbox,
        "book",
        &["--device", "my-max=fairymax", "--device-depth", "1", "--budget", "2"],
    );
    let (before, daemon) = (sandbox.read("book/recipe.toml"), Coordinator::start(&sandbox, &[]));
    let (_, run) = rebuild(&sandbox, &daemon, json!({}));
    assert!(run["error"]["message"].as_str().unwrap().contains("my-max"), "{run}");
    assert_eq!(sandbox.read("book/recipe.toml"), before);
}
