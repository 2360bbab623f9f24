//! Recipes, their schedules and their releases, with real Stockfish.

use chrono::{DateTime, Datelike, TimeDelta, Timelike, Utc};
use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, wait_until},
    synthetic,
};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("games/a.pgn", synthetic::pgn(1, 300));
    sandbox
}

fn recipe(sandbox: &Sandbox, keys: &str) {
    sandbox.write("t.toml", format!("[recipes.small]\ngames = ['games']\nnodes = 300\n{keys}"));
}

fn rebuild(sandbox: &Sandbox, keys: &str) -> Value {
    recipe(sandbox, keys);
    sandbox.json(&["releases", "rebuild", "small", "--config", "t.toml"])
}

#[test]
fn each_rebuild_gets_deeper_within_its_allowance_and_can_be_replayed() {
    let sandbox = sandbox();
    let first = rebuild(&sandbox, "budget = 4\nnode-allowance = 1");
    assert_eq!(
        (&first["number"], &first["level"], &first["current"]),
        (&json!(1), &json!(0), &json!(true))
    );
    let allowance = 6 * first["nodes"].as_u64().unwrap();
    let keys = format!("budget = 4\ntolerance = 1\nnode-allowance = {allowance}");
    let later: Vec<Value> = (0..3).map(|_| rebuild(&sandbox, &keys)).collect();
    assert!(
        later[0]["level"].as_u64() > Some(0)
            && later[2]["level"].as_u64() > later[0]["level"].as_u64(),
        "{later:?}"
    );
    assert!(
        later.iter().all(|release| release["nodes"].as_u64().unwrap() < 2 * allowance),
        "{later:?}"
    );

    sandbox.ok(&["releases", "fetch", "small", "4", "--out", "fetched"]);
    let nodes = later[2]["effort"]["nodes"].to_string();
    sandbox.ok(&[
        "build", "--games", "games", "--budget", "4", "--nodes", &nodes, "--out", "replayed",
        "--store", "empty",
    ]);
    assert_eq!(sandbox.read("fetched/debut_book.c"), sandbox.read("replayed/debut_book.c"));

    sandbox.write("games/b.pgn", synthetic::pgn(2, 50));
    sandbox.ok(&["store", "prune", "--analyses"]);
    let shallow = rebuild(&sandbox, "budget = 4\ntolerance = 1\nnode-allowance = 1");
    assert!(shallow["held_back"].as_str().unwrap().contains("ran out at level 0"), "{shallow}");

    let timed = rebuild(&sandbox, "budget = 4\ntime-allowance = '1ms'");
    assert_eq!((&timed["level"], &timed["nodes"]), (&json!(0), &json!(0)));
}

#[test]
fn a_worse_book_is_held_back_until_it_is_promoted_and_its_diff_says_why() {
    let sandbox = sandbox();
    rebuild(&sandbox, "budget = 12");
    let first = sandbox.json(&["releases", "show", "small"]);
    assert_eq!(first["changes"], json!({"added": 12, "removed": 0, "changed": 0}));
    let (line, played) = (
        first["diff"][0]["line"].as_str().unwrap(),
        first["diff"][0]["after"][0].as_str().unwrap(),
    );

    sandbox.write("games/b.pgn", synthetic::pgn(2, 50));
    let worse = rebuild(&sandbox, &format!("budget = 1\nban = ['{line} {played}']"));
    assert_eq!((&worse["games"], &worse["current"]), (&json!(350), &json!(false)));
    assert!(worse["held_back"].as_str().unwrap().contains("current release"), "{worse}");
    let diff = sandbox.json(&["releases", "show", "small", "2"])["diff"].clone();
    assert_eq!(
        (&diff[0]["kind"], &diff[0]["why"]),
        (&json!("changed"), &json!(format!("{played} is banned")))
    );
    assert!(diff.to_string().contains(&format!("it followed {line} {played}")), "{diff}");

    let entries = || {
        sandbox.ok(&["releases", "fetch", "small"]);
        sandbox.read("book/book.bin").len() / 16
    };
    assert_eq!(entries(), 12);
    sandbox.ok(&["releases", "promote", "small", "2"]);
    assert_eq!(entries(), 1);
    sandbox.ok(&["releases", "promote", "small", "1"]);
    assert_eq!(entries(), 12);
    sandbox.fails(&["releases", "promote", "small", "3"], "has no release 3");
}

#[test]
fn other_keys_another_side_and_fewer_games_hold_a_release_back() {
    let sandbox = sandbox();
    let held_back = |keys: &str| {
        rebuild(&sandbox, &format!("budget = 3\ntolerance = 1\n{keys}"))["held_back"].to_string()
    };
    assert_eq!(held_back("key-scheme = 'polyglot'"), "null");
    assert!(held_back("").contains("its keys are not those"));
    assert!(held_back("key-scheme = 'polyglot'\nside = 'white'").contains("it is for white"));
    sandbox.write("games/a.pgn", synthetic::pgn(1, 3));
    assert!(held_back("key-scheme = 'polyglot'").contains("built on 3 games"));
    assert_eq!(sandbox.json(&["releases", "show", "small"])["number"], 1);
}

#[test]
fn a_book_that_walks_into_trouble_is_worth_less_whatever_its_length() {
    let sandbox = sandbox();
    rebuild(&sandbox, "budget = 6");
    let reckless = rebuild(&sandbox, "budget = 12\npin = ['e4 b5', 'd4 g5']");
    assert!(reckless["held_back"].as_str().unwrap().contains("on unseen games"), "{reckless}");
}

#[test]
fn a_daemon_judges_on_the_games_that_the_rebuild_has_read_as_a_command_does() {
    let (alone, served) = (sandbox(), sandbox());
    let _coordinator = Coordinator::start(&served, &[]);
    let [expected, found] = [&alone, &served].map(|sandbox| rebuild(sandbox, "budget = 2"));
    for figure in ["score", "book_moves_per_game"] {
        assert!(expected[figure].is_f64(), "{expected}");
        assert_eq!(found[figure], expected[figure], "{figure}");
    }
}

fn time(value: &Value) -> DateTime<Utc> {
    value.as_str().unwrap().parse().unwrap()
}

#[test]
fn runs_that_fall_due_every_second_never_overlap_and_their_releases_are_served() {
    let sandbox = sandbox();
    recipe(&sandbox, "budget = 2\nschedule = '* * * * * *'\ntime-allowance = '2s'\ntolerance = 1");
    let coordinator = Coordinator::start(&sandbox, &["--config", "t.toml"]);
    wait_until("two releases", || {
        coordinator.json("/api/releases", None).as_array().unwrap().len() >= 2
    });
    let runs = sandbox.json(&["runs", "list"]);
    assert!(
        runs.as_array()
            .unwrap()
            .windows(2)
            .all(|pair| time(&pair[1]["finished"]) <= time(&pair[0]["submitted"])),
        "{runs}"
    );

    assert_eq!(coordinator.json("/api/schedules", None)[0]["run"]["operation"], "rebuild");
    assert_eq!(
        coordinator.json("/api/releases/small/1", None)["diff"].as_array().unwrap().len(),
        2
    );
    assert_eq!(
        coordinator.json("/api/releases/small/1/promote", Some(&json!({})))["current"],
        true
    );
    let (status, text) =
        coordinator.request("/api/releases/small/current/files/debut_book.c", &[], None);
    assert!(status == 200 && text.contains("debut_book_size = 2;"), "{text}");
    assert_eq!(coordinator.request("/api/releases/small/1/files/other", &[], None).0, 404);
}

#[test]
fn times_missed_while_the_daemon_was_down_make_one_run() {
    let sandbox = sandbox();
    recipe(&sandbox, "budget = 2\nschedule = '0 0 29 2 *'");
    drop(Coordinator::start(&sandbox, &["--config", "t.toml"]));

    // Three seconds in a row within one minute, which all pass before the daemon is back.
    let mut first = Utc::now().with_nanosecond(0).unwrap() + TimeDelta::seconds(1);
    while first.second() > 57 {
        first += TimeDelta::seconds(1);
    }
    let local = first + TimeDelta::hours(9);
    let pattern = format!(
        "{}-{} {} {} {} {} *",
        local.second(),
        local.second() + 2,
        local.minute(),
        local.hour(),
        local.day(),
        local.month()
    );
    recipe(&sandbox, &format!("budget = 2\nschedule = '{pattern}'\ntime-zone = 'Asia/Tokyo'"));
    wait_until("those seconds have passed", || Utc::now() > first + TimeDelta::seconds(3));

    let coordinator = Coordinator::start(&sandbox, &["--config", "t.toml"]);
    wait_until("the run ends", || {
        coordinator.json("/api/schedules", None)[0]["run"]["finished"].is_string()
    });
    assert!(
        time(&coordinator.json("/api/schedules", None)[0]["next"]) > first + TimeDelta::days(300)
    );
    let releases = coordinator.json("/api/releases", None);
    assert_eq!((releases.as_array().unwrap().len(), time(&releases[0]["due"])), (1, first));
}

#[test]
fn a_rollback_holds_until_another_release_is_promoted_and_the_daemon_knows_its_recipes() {
    let sandbox = sandbox();
    recipe(&sandbox, "budget = 2");
    let again = || sandbox.json(&["releases", "rebuild", "small"]);
    sandbox.fails(&["releases", "rebuild", "small"], "give a --config file");
    let coordinator = Coordinator::start(&sandbox, &["--config", "t.toml"]);
    sandbox.fails(&["releases", "rebuild", "other"], "the daemon has no section [recipes.other]");
    again();
    let remote = ["releases", "rebuild", "small", "--coordinator", &coordinator.grpc];
    assert_eq!(sandbox.json(&remote)["current"], true);

    assert!(sandbox.ok(&["releases", "promote", "small", "1"]).contains("by a rollback"));
    let third = again();
    assert!(third["held_back"].as_str().unwrap().contains("release 2 was rolled back"), "{third}");
    let states = || -> Vec<Value> {
        let all = coordinator.json("/api/releases", None);
        let state = |one: &Value| json!([one["current"], one["pinned"], one["rolled_back"]]);
        all.as_array().unwrap().iter().map(state).collect()
    };
    let expected = [[false, false, false], [false, false, true], [true, true, false]];
    assert_eq!(json!(states()), json!(expected));
    assert!(coordinator.process.log().contains("held back: release 2 was rolled back"));

    assert_eq!(sandbox.json(&["releases", "promote", "small", "3"])["pinned"], false);
    assert_eq!(again()["current"], true);
}

/// Starts a daemon whose first run is a rebuild that fails at its end, because the games to judge by
/// are not the ones that it was given. They are back for a retry.
fn fail_at_the_judge(sandbox: &Sandbox, keys: &str) -> Coordinator {
    let games = synthetic::pgn(2, 20);
    sandbox.write("judge.pgn", &games);
    recipe(sandbox, &format!("judge = ['judge.pgn']\ntolerance = 1\nbudget = 2\n{keys}"));
    let idle = Coordinator::start(sandbox, &["--config", "t.toml", "--workers", "0"]);
    let client = Process::start(&mut sandbox.command(&["releases", "rebuild", "small"]));
    wait_until("the run starts", || idle.json("/api/runs", None)[0]["state"] == "running");
    drop((client, idle));
    sandbox.write("judge.pgn", "no games");
    let coordinator = Coordinator::start(sandbox, &["--config", "t.toml"]);
    sandbox.fails(&["runs", "fetch", "1"], "judge.pgn has changed");
    sandbox.write("judge.pgn", games);
    coordinator
}

fn retry(sandbox: &Sandbox) -> Value {
    sandbox.ok(&["runs", "retry", "1"]);
    sandbox.json(&["runs", "fetch", "1"])
}

#[test]
fn a_retried_rebuild_is_not_current_over_a_newer_recipe_or_release() {
    let sandbox = sandbox();
    drop(fail_at_the_judge(&sandbox, ""));
    recipe(&sandbox, "budget = 2\nban = ['e4 c5']");
    let _coordinator = Coordinator::start(&sandbox, &["--config", "t.toml"]);
    assert!(retry(&sandbox)["held_back"].as_str().unwrap().contains("the recipe has changed"));
    sandbox.fails(&["releases", "show", "small"], "has no release");

    let sandbox = self::sandbox();
    let _coordinator = fail_at_the_judge(&sandbox, "");
    sandbox.ok(&["releases", "rebuild", "small"]);
    assert_eq!(retry(&sandbox)["held_back"], "release 1 is from a newer rebuild");
    assert_eq!(sandbox.json(&["releases", "show", "small"])["number"], 1);
}

#[test]
fn an_allowance_that_is_spent_stays_spent_through_a_restart_and_a_retry() {
    for allowance in ["node-allowance = 100000", "time-allowance = '1s'"] {
        let sandbox = sandbox();
        let coordinator = fail_at_the_judge(&sandbox, allowance);
        let levels = || {
            sandbox.json(&["runs", "show", "1"])["notes"]
                .to_string()
                .matches("finished level")
                .count()
        };
        let finished = levels();
        drop(coordinator);

        let _coordinator = Coordinator::start(&sandbox, &["--config", "t.toml"]);
        let release = retry(&sandbox);
        assert_eq!((&release["level"], levels()), (&json!(finished), 0), "{allowance}");
        assert_eq!(release["held_back"], Value::Null);
        let least = if allowance.starts_with("node") { 100_000 } else { 1 };
        assert!(release["nodes"].as_u64().unwrap() >= least, "{release}");
    }
}

fn bytes(sandbox: &Sandbox) -> u64 {
    sandbox.json(&["store", "stats"])["bytes"].as_u64().unwrap()
}

#[test]
fn releases_share_their_files_and_a_prune_spares_the_current_one_and_a_rollback() {
    let sandbox = sandbox();
    rebuild(&sandbox, "budget = 2");
    // sled pads its file to a whole segment of 512 KiB when it is opened again.
    let sled = || sandbox.path("tabiya-store/positions/sealed/db").metadata().unwrap().len();
    let before = bytes(&sandbox) - sled();
    rebuild(&sandbox, "budget = 2");
    let after = bytes(&sandbox) - sled();
    assert!(after < before + 20_000, "{before} {after}");
    rebuild(&sandbox, "budget = 3\ntolerance = 1");
    sandbox.ok(&["releases", "promote", "small", "1"]);
    rebuild(&sandbox, "budget = 1\nkeep-releases = 2");
    rebuild(&sandbox, "budget = 2");
    let numbers = || {
        let all = sandbox.json(&["releases", "list"]);
        Vec::from_iter(all.as_array().unwrap().iter().map(|one| one["number"].as_u64().unwrap()))
    };
    assert_eq!(numbers(), [5, 4, 3, 1]);

    let (prune, before) = (["store", "prune", "--analyses", "--keep-releases=0"], bytes(&sandbox));
    let foreseen = sandbox.json(&[&prune[..], &["--dry-run"]].concat());
    assert_eq!(bytes(&sandbox), before);
    assert_eq!(sandbox.json(&prune), foreseen);
    let (said, freed) = (foreseen["freed_bytes"].as_u64().unwrap(), before - bytes(&sandbox));
    assert!(said > 10_000 && said.abs_diff(freed) < 3000, "{said} {freed}");
    assert_eq!(numbers(), [5, 3, 1]);
    assert_eq!(sandbox.json(&["releases", "show", "small"])["pinned"], true);
    assert_eq!(sandbox.json(&["store", "stats"])["tables"]["analyses"], Value::Null);

    std::fs::remove_dir_all(sandbox.path("tabiya-store/releases")).unwrap();
    sandbox.ok(&["releases", "fetch", "small"]);
    assert_eq!(sandbox.read("book/book.bin").len(), 2 * 16);
    sandbox.ok(&["store", "repair"]);
    sandbox.ok(&["store", "check"]);
}

#[test]
fn a_failed_run_lets_go_of_its_inputs_when_it_is_cancelled_or_pruned() {
    for command in [&["runs", "cancel", "1"][..], &["store", "prune"]] {
        let sandbox = sandbox();
        sandbox.ok(&["ingest", "games/a.pgn"]);
        let coordinator = Coordinator::start(&sandbox, &["--workers", "1"]);
        coordinator.json("/api/operations/sources-remove", Some(&json!({"names": [["none"]]})));
        sandbox.fails(&["runs", "fetch", "1"], "has no source");
        sandbox.ok(&["sources", "remove", "1"]);
        let indexes = || std::fs::read_dir(sandbox.path("tabiya-store/indexes")).unwrap().count();
        assert_eq!(indexes(), 1);
        let foreseen = sandbox.json(&["store", "prune", "--dry-run"]);
        assert!(foreseen["freed_bytes"].as_u64() > Some(10_000), "{foreseen}");
        sandbox.ok(command);
        wait_until("the index is deleted", || indexes() == 0);
        assert_eq!(sandbox.json(&["runs", "show", "1"])["state"], "cancelled");
    }
}
