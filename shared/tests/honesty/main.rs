//! The held-out gain against the truth, on synthetic games. It is in this crate, whose tests are
//! optimised, because it makes hundreds of almanacs.

mod world;

use world::Outcome;

#[test]
fn the_interval_holds_the_true_gain_about_as_often_as_it_says() {
    let trial = |seed| Outcome::new(seed, [0.01, 0.03, 0.05][seed as usize % 3], 3_000, 10, None);
    let held = (0..150).map(trial).filter(Outcome::is_covered).count();
    assert!((135..=148).contains(&held), "it held in {held} trials of 150");
}

#[test]
fn luck_is_claimed_without_smoothing_but_never_held_out() {
    let mean = |k, of: fn(Outcome) -> f64| {
        (0..30).map(|seed| of(Outcome::new(seed, 0.0, 3_000, 10, k))).sum::<f64>() / 30.0
    };
    assert!(mean(Some(0.0), |one| one.claimed) > 0.05);
    assert!(mean(Some(0.0), |one| one.held_out.gain).abs() < 0.03);
    assert!(mean(None, |one| one.claimed) < 0.02);
}
