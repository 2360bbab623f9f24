//! Refuses builds that mean nothing or are too large, before any work is done.

use std::ops::RangeInclusive;

use tabiya_shared::{
    book::{Book, Limit},
    optimiser::TOP_LEVEL,
    shakmaty::Chess,
};

use super::{Build, Strategy, Tailoring};
use crate::{
    engines::analyses::check_effort,
    error::{Error, Kind, Result},
    operations::{
        check_lines,
        preparation::{Focus, check_names},
    },
};

const MAX_BUDGET: usize = 100_000;
const MAX_FLASH: usize = 8 * MAX_BUDGET;
const MAX_ROOTS: usize = 100_000;
const MAX_STAGES: usize = 50;
const MAX_MULTIPV: u32 = 64;
const MAX_BONUS: f64 = 1000.0;
const MAX_VARIETY: f64 = 0.9;
const LEVELS: RangeInclusive<u32> = 400..=3000;
/// The most games to learn from, of each kind.
pub const MAX_LESSON_GAMES: usize = 100_000;

fn within(holds: bool, rule: String) -> Result<()> {
    if holds { Ok(()) } else { Err(Kind::Limit.error(rule)) }
}

pub fn check(build: &Build) -> Result<()> {
    let fits = !matches!(build.limit, Limit::Bytes(_, bytes) if bytes > MAX_FLASH);
    within(
        fits && (1..=MAX_BUDGET).contains(&build.budget()),
        match build.limit {
            Limit::Entries(_) => format!("--budget must be 1 to {MAX_BUDGET}"),
            Limit::Bytes(..) => {
                format!("--flash must have room for 1 to {MAX_BUDGET} entries")
            }
        },
    )?;
    within((0.0..=MAX_BONUS).contains(&build.bonus), format!("--bonus must be 0 to {MAX_BONUS}"))?;
    within(
        (0.0..=MAX_VARIETY).contains(&build.variety),
        format!("--variety must be 0 to {MAX_VARIETY}"),
    )?;
    within(build.threshold.0 >= 0, "--threshold-cp must not be negative".into())?;
    within(
        build.roots.len() <= MAX_ROOTS,
        format!("--roots may hold up to {MAX_ROOTS} positions"),
    )?;
    within(
        (1..=MAX_MULTIPV).contains(&build.multipv),
        format!("--multipv must be 1 to {MAX_MULTIPV}"),
    )?;
    within(
        build.stages.len() <= MAX_STAGES && !build.stages.contains(&0),
        format!("--stages takes up to {MAX_STAGES} sizes, each at least 1"),
    )?;

    check_effort(build.least_effort())?;
    if build.optimises() {
        check_effort(build.least_effort().doubled(TOP_LEVEL)).map_err(|error| {
            error.at(format!(
                "likely entries get {TOP_LEVEL} more plies, or {} times the nodes",
                1 << TOP_LEVEL
            ))
        })?;
    } else if build.variety > 0.0 {
        return Err(Error::invalid("--variety needs the hybrid or engine strategy"));
    }
    if !build.stages.is_empty() && build.strategy != Some(Strategy::Staged) {
        return Err(Error::invalid("--stages needs the staged strategy"));
    }
    check_lines(build.roots.iter().chain(&build.preferences.pins).chain(&build.preferences.bans))?;
    build.preferences.rules().map_err(Error::invalid)?;
    build.filter.check().map_err(Error::invalid)?;
    build.keys.scheme.check().map_err(Error::invalid)?;
    build.almanac.check()
}

pub fn check_tailoring(build: &Build, tailoring: &Tailoring) -> Result<()> {
    let Tailoring { device, learn, device_games, line_threshold, network, level, focus, .. } =
        tailoring;
    let plays_to_win =
        device.is_some() || learn.is_some() || device_games.is_some() || network.is_some();
    if !build.optimises() && (plays_to_win || line_threshold.is_some() || level.is_some()) {
        return Err(Error::invalid(
            "--level, --device, --learn, --device-games, --line-threshold-cp and a network as \
             --model need the hybrid or engine strategy",
        ));
    }
    if level.is_some() && (plays_to_win || build.variety > 0.0) {
        return Err(Error::invalid(
            "--level copies people's moves and their variety, so it does not go with --device, \
             --learn, --device-games, --variety or a network as --model",
        ));
    }
    within(
        level.is_none_or(|rating| LEVELS.contains(&rating)),
        format!("--level must be a rating from {} to {}", LEVELS.start(), LEVELS.end()),
    )?;
    if focus.is_some() && matches!(build.strategy, Some(Strategy::Engine | Strategy::Staged)) {
        return Err(Error::invalid("--focus needs the hybrid or almanac strategy"));
    }
    focus.iter().try_for_each(Focus::check)?;
    check_names(&tailoring.ban_openings, &tailoring.pin_openings)?;
    match device {
        Some(_) if build.roots.iter().any(|root| root.start != Chess::default()) => {
            return Err(Error::invalid(
                "--device plays from the initial position, so give --roots as lines in PGN",
            ));
        }
        Some(device) => device.check("device")?,
        None if learn.is_some() => return Err(Error::invalid("--learn needs --device")),
        None => {}
    }
    within(
        learn.is_none_or(|rounds| rounds as usize <= MAX_LESSON_GAMES),
        format!("--learn may be up to {MAX_LESSON_GAMES}"),
    )?;
    within(
        line_threshold.is_none_or(|bound| bound.0 >= 0),
        "--line-threshold-cp must not be negative".into(),
    )?;
    let games = device_games.as_deref().unwrap_or_default();
    within(
        games.len() <= MAX_LESSON_GAMES,
        format!("--device-games may hold up to {MAX_LESSON_GAMES} games"),
    )?;
    if games.iter().any(|game| !(0.0..=1.0).contains(&game.points)) {
        return Err(Error::invalid("a device's points in a game are from 0 to 1"));
    }
    Ok(())
}

/// Refuses a build whose pinned and kept entries alone are over its limit.
pub fn check_room(build: &Build, given: &Book) -> Result<()> {
    let (needed, allowed, flag) = match build.limit {
        Limit::Entries(entries) => (given.entries.len(), entries, "--budget"),
        Limit::Bytes(layout, bytes) => (layout.size(given, &build.keys), bytes, "--flash"),
    };
    if needed > allowed && !given.entries.is_empty() {
        return Err(Error::invalid(format!(
            "the pinned and kept entries need {flag} {needed}, not {allowed}; raise it, or pin and keep fewer"
        )));
    }
    Ok(())
}
