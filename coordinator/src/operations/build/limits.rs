//! Refuses builds that mean nothing or are too large, before any work is done.

use tabiya_shared::{
    book::{Book, Limit},
    message::Message,
};

use super::{Build, StrategyName};
use crate::{
    cache::analyses::check_effort,
    error::{Error, Result},
    operations::{check_lines, check_range, focus::Focus},
};

const MAX_BUDGET: usize = 100_000;
const MAX_FLASH: usize = 8 * MAX_BUDGET;
const MAX_ROOTS: usize = 100_000;
const MAX_BONUS: f64 = 1000.0;

pub fn check(build: &Build) -> Result<()> {
    match build.limit {
        Limit::Entries(budget) => check_range("budget", budget, 1..=MAX_BUDGET)?,
        Limit::Bytes(_, bytes) => {
            if bytes > MAX_FLASH || !(1..=MAX_BUDGET).contains(&build.budget()) {
                bail!(Limit, "flash-range", most = MAX_BUDGET);
            }
        }
    }
    check_range("bonus", build.bonus, 0.0..=MAX_BONUS)?;
    check_range("threshold-cp", build.threshold().0, 0..=i32::MAX)?;
    check_range("line-threshold-cp", build.line_threshold().0, 0..=i32::MAX)?;
    if build.roots.len() > MAX_ROOTS {
        bail!(Limit, "too-many-roots", most = MAX_ROOTS);
    }
    check_effort(build.least_effort())?;

    let strategy = build.strategy();
    let others =
        build.strategies().into_iter().filter(|&other| !std::ptr::addr_eq(other, strategy));
    if let Some(refusal) = others.filter_map(|other| other.unused_settings()).next() {
        return Err(Error::invalid(refusal));
    }
    strategy.check(build)?;
    let name = build.strategy.unwrap_or_default();
    if build.line_threshold.is_some()
        && !matches!(name, StrategyName::Hybrid | StrategyName::Engine)
    {
        bail!(Invalid, "line-threshold-unused");
    }
    if build.focus.is_some() && !name.needs_games() {
        bail!(Invalid, "focus-unused");
    }

    build.focus.iter().try_for_each(Focus::check)?;
    build.openings.check()?;
    check_lines(build.roots.iter().chain(&build.preferences.pins).chain(&build.preferences.bans))?;
    build.preferences.rules().map_err(Error::invalid)?;
    build.filter.check().map_err(Error::invalid)?;
    build.keys.scheme.check().map_err(Error::invalid)
}

/// Refuses a build whose pinned and kept entries alone are over its limit.
pub fn check_room(build: &Build, given: &Book) -> Result<()> {
    let (needed, allowed, setting) = match build.limit {
        Limit::Entries(entries) => (given.entries.len(), entries, "budget"),
        Limit::Bytes(layout, bytes) => (layout.size(given, &build.keys), bytes, "flash"),
    };
    if needed > allowed && !given.entries.is_empty() {
        bail!(Invalid, "no-room-for-pins", setting = Message::setting(setting), needed, allowed);
    }
    Ok(())
}
