//! Openings that are banned or pinned by name.

mod names;

pub use names::Names;
use names::Selection;
use serde::{Deserialize, Serialize};
use shakmaty::Position;
use tabiya_shared::{
    line::Line,
    message,
    message::Message,
    preferences::{OpeningBan, Preferences},
    side::Side,
};

use crate::{
    error::{Error, Result},
    store::Store,
};

const MAX_NAMES: usize = 1000;
const MAX_NAME_BYTES: usize = 300;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct OpeningNames {
    /// Keep out of this opening by any move order: a name such as "French Defense", or codes such
    /// as C00-C19
    #[arg(id = "ban_opening", long = "ban-opening", value_name = "NAME")]
    pub ban_openings: Vec<String>,
    /// Play into this opening wherever the opponent allows it
    #[arg(id = "pin_opening", long = "pin-opening", value_name = "NAME")]
    pub pin_openings: Vec<String>,
}

/// What `--ban-opening` and `--pin-opening` come to.
#[derive(Default)]
pub struct Openings {
    pub ban: OpeningBan,
    /// A pin for each of our moves on the way into each pinned opening.
    pub pins: Vec<Line>,
    pub warnings: Vec<Message>,
}

impl OpeningNames {
    pub fn check(&self) -> Result<()> {
        let names = self.ban_openings.iter().chain(&self.pin_openings);
        if names.clone().count() > MAX_NAMES || names.map(String::len).max() > Some(MAX_NAME_BYTES)
        {
            bail!(Limit, "too-many-openings", most = MAX_NAMES, bytes = MAX_NAME_BYTES);
        }
        Ok(())
    }

    /// Looks the names up, for games that begin at `roots`.
    pub fn look_up(&self, store: &Store, side: Side, roots: &[Line]) -> Result<Openings> {
        let OpeningNames { ban_openings: bans, pin_openings: pins } = self;
        let mut openings = Openings::default();
        if bans.is_empty() && pins.is_empty() {
            return Ok(openings);
        }
        let names = Names::of(store)?;
        let is_ours = |line: &Line| side.colors().contains(&!line.end().turn());
        let mut banned = Selection::new();
        for name in bans {
            banned.extend(names.select(name).map_err(|error| error.in_setting("ban-opening"))?);
            if let Some(line) = names.main_line(name).ok().filter(|line| !is_ours(line)) {
                openings.warnings.push(message!("opening-is-opponents", name, line));
            }
        }

        openings.ban = names.ban(&banned);
        for name in pins {
            let line = names.main_line(name).map_err(|error| error.in_setting("pin-opening"))?;
            let pin = Preferences { pins: vec![line.clone()], bans: Vec::new() }.for_side(side);
            if pin.pins.iter().all(is_ours) {
                openings.pins.extend(pin.with_ways(side, roots).pins);
            } else {
                openings.warnings.push(message!("opening-no-move-to-pin", name, line));
            }
        }
        Ok(openings)
    }
}

impl Openings {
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
            bail!(Invalid, "pin-in-banned-opening", line);
        }
        all.rules().map_err(Error::invalid)?;
        Ok(all)
    }
}
