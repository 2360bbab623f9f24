//! Openings that are banned or pinned by name.

use shakmaty::Position;
use tabiya_shared::{
    line::Line,
    preferences::{OpeningBan, Preferences},
    side::Side,
};

use super::{Names, names::Selection};
use crate::{
    error::{Error, Kind, Result},
    store::Store,
};

const MAX_NAMES: usize = 1000;
const MAX_NAME_BYTES: usize = 300;

/// Refuses too many names of openings, or too long a one.
pub(crate) fn check_names(bans: &[String], pins: &[String]) -> Result<()> {
    let is_long = |name: &String| name.len() > MAX_NAME_BYTES;
    if bans.len() + pins.len() > MAX_NAMES || bans.iter().chain(pins).any(is_long) {
        return Err(Kind::Limit.error(format!(
            "--ban-opening and --pin-opening take up to {MAX_NAMES} names of {MAX_NAME_BYTES} bytes"
        )));
    }
    Ok(())
}

/// What `--ban-opening` and `--pin-opening` come to.
#[derive(Default)]
pub(crate) struct Openings {
    pub ban: OpeningBan,
    /// A pin for each of our moves on the way into each pinned opening.
    pub pins: Vec<Line>,
    pub warnings: Vec<String>,
}

impl Openings {
    /// Looks the names up, for games that begin at `roots`.
    pub fn new(
        store: &Store,
        [bans, pins]: [&[String]; 2],
        side: Side,
        roots: &[Line],
    ) -> Result<Openings> {
        let mut openings = Openings::default();
        if bans.is_empty() && pins.is_empty() {
            return Ok(openings);
        }
        let names = Names::of(store)?;
        let is_ours = |line: &Line| side.colors().contains(&!line.end().turn());
        let mut banned = Selection::new();
        for name in bans {
            banned.extend(names.select(name).map_err(|error| error.at("--ban-opening"))?);
            if let Some(line) = names.main_line(name).ok().filter(|line| !is_ours(line)) {
                openings.warnings.push(format!(
                    "the opponent can still choose {name}, by {line}; no move of ours goes on in it"
                ));
            }
        }
        if names.lacks_lines(&banned) {
            openings.warnings.push(
                "the store has these names without their moves, so the opponent may transpose \
                 into a banned opening; remove the tables of openings and ingest them again"
                    .into(),
            );
        }
        openings.ban = names.ban(&banned);
        for name in pins {
            let line = names.main_line(name).map_err(|error| error.at("--pin-opening"))?;
            let pin = Preferences { pins: vec![line.clone()], bans: Vec::new() }.for_side(side);
            if pin.pins.iter().all(is_ours) {
                openings.pins.extend(pin.with_ways(side, roots).pins);
            } else {
                openings.warnings.push(format!("{name} is {line}, with no move of ours to pin"));
            }
        }
        Ok(openings)
    }

    /// Whether a move of the side that ends `line` enters a banned opening anywhere on it.
    pub fn bars(&self, line: &Line) -> bool {
        let mover = !line.end().turn();
        line.steps().any(|(at, play)| at.turn() == mover && self.ban.enters(&at, play))
    }

    /// The user's own pins and bans for `side`, with the pins of these openings.
    pub fn with(&self, preferences: &Preferences, side: Side) -> Result<Preferences> {
        let mut all = preferences.for_side(side);
        all.pins.extend(self.pins.iter().cloned());
        if let Some(line) = all.pins.iter().find(|line| self.bars(line)) {
            return Err(Error::invalid(format!(
                "`{line}` is pinned, and leads into a banned opening; drop one of the two"
            )));
        }
        all.rules().map_err(Error::invalid)?;
        Ok(all)
    }
}
