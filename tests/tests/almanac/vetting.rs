//! Stockfish on a trap.

use super::*;

/// 3... Nf6 allows mate, but few find it, so it scores better than the sound 3... g6.
const TRAP: [Games; 4] = [
    ("e4 e5 Qh5 Nc6 Bc4 Nf6 Qxf7#", [10, 0, 0]),
    ("e4 e5 Qh5 Nc6 Bc4 Nf6 d3", [0, 0, 30]),
    ("e4 e5 Qh5 Nc6 Bc4 g6", [14, 0, 26]),
    ("e4 e5 Qh5 Nc6 Bc4 Qe7", [30, 0, 10]),
];
const ARGS: [&str; 6] = ["--side", "black", "--budget", "1", "--nodes", "20000"];

#[test]
fn a_trap_is_marked_or_barred() {
    let sandbox = with_games(&TRAP);
    let run = |more: &[&str]| bare(&sandbox, &[&ARGS, more].concat());
    let marked = run(&["--vet"]);
    let vet = &marked["instructions"][0]["vet"];
    assert_eq!(sans(&marked), ["Nf6"]);
    assert_eq!((&vet["trap"], &vet["refutation"]), (&true.into(), &"4. Qxf7#".into()));
    assert!(vet["loss_cp"].as_u64().unwrap() > 5_000);
    assert_near(&vet["found"], 0.25);
    assert!(sandbox.ok(&[&["almanac", "--vet"][..], &ARGS, &BARE].concat()).contains("Nf6 (trap)"));

    let barred = run(&["--threshold-cp", "100"]);
    assert_eq!(sans(&barred), ["g6"]);
    assert_near(&barred["score"], 0.65);
    assert_eq!(barred["instructions"][0]["vet"]["trap"], false);

    let pinned = run(&["--threshold-cp", "100", "--pin", "e4 e5 Qh5 Nc6 Bc4 Nf6"]);
    assert_eq!(pinned["instructions"][0]["vet"]["trap"], true);
}

#[test]
fn the_engines_prior_believes_wins_that_come_from_mistakes() {
    let best = |reply, toward| {
        let mut games = TRAP;
        games[1].0 = reply;
        let args = ["almanac", "--smoothing", "100", "--min-games", "1", "--toward", toward];
        sans(&with_games(&games).json(&[&args[..], &ARGS].concat())).concat()
    };
    // 4. d3 leaves the queen hanging. After 4. Qd1, Black's wins were luck.
    let lucky = "e4 e5 Qh5 Nc6 Bc4 Nf6 Qd1";
    assert_eq!([best(lucky, "parent"), best(lucky, "engine")], ["Nf6", "g6"]);
    assert_eq!(best(TRAP[1].0, "engine"), "Nf6");
}
