//! Adds games to the store.
//!
//! Three threads form a line. One cuts the sources into slices and submits a parse job for each
//! ([`reading`]). One joins the results in order and gathers batches ([`collecting`]). One has each
//! batch indexed by a count job and commits it ([`pipeline`]). The queues between them are short,
//! so memory does not grow with the input.

mod collecting;
mod content;
mod download;
mod gathering;
mod input;
pub mod lines;
mod memory;
mod pipeline;
pub mod player_names;
mod reading;
mod slicing;
pub mod sources;

pub use gathering::{apart, gather};
pub(super) use pipeline::indexer;
use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::GameRows,
    message,
    pgn::{Player, Skip},
};

use self::player_names::PlayerNames;
use super::{Operation, source::Source};
pub use crate::store::sources::{Ingested, SkippedGame};
use crate::{
    context::Context,
    error::{Error, Result},
};

/// The most warnings that one error repeats. Each nests the message one level deeper.
const MAX_WARNINGS: usize = 40;

/// Reads sources into the store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    pub sources: Vec<Source>,
    /// Half-moves to keep of each game; by default as many as the store has, or 30.
    pub max_ply: Option<usize>,
    /// A new value for the fewest games that make a position known.
    pub min_games: Option<u64>,
    /// Stop after reading so many games.
    pub max_games: Option<u64>,
    /// Keep only this person's games.
    pub player: Option<Player>,

    pub bots: bool,
    /// The most memory to use, in bytes; by default 2 GB.
    pub memory: Option<u64>,
}

impl Ingest {
    /// The flags that choose among a source's games, as a user would type them.
    fn flags(&self) -> String {
        let mut flags = Vec::new();
        if let Some(Player { name, side }) = &self.player {
            let name = format!("{name:?}");
            flags.push(message!("ingest-of-player", name, side));
        }
        flags.extend(self.max_games.map(|n| message!("ingest-of-first", n)));
        flags.extend(self.bots.then(|| message!("ingest-with-bots")));
        Vec::from_iter(flags.iter().map(ToString::to_string)).join(" ")
    }

    /// The mistake for which no game was `read`, if it was one. Games that are skipped are none.
    fn why_nothing(&self, context: &Context, read: &Ingested) -> Option<Error> {
        let names = || PlayerNames::sample(context, &self.sources);
        let unended = [Skip::Truncated, Skip::TooLarge].map(|skip| read.first_skipped.get(&skip));
        match (&self.player, Vec::from_iter(read.skipped.keys()).as_slice()) {
            (Some(player), [Skip::OtherPlayer]) => Some(names().lacks(player)),
            _ if read.openings > 0 => None,
            (_, []) => {
                let join = |first: message::Message, second: message::Message| {
                    message!("two-lines", first, second)
                };
                read.warnings.iter().take(MAX_WARNINGS).cloned().reduce(join).map(Error::invalid)
            }
            // Any text at all reads as a game that never ends.
            _ => unended.into_iter().flatten().next().filter(|_| names().is_empty()).map(|text| {
                let SkippedGame { source, line, .. } = text;
                error!(Invalid, "source-not-pgn", source, line)
            }),
        }
    }
}

impl Operation for Ingest {
    const NAME: &'static str = "ingest";
    type Output = Ingested;

    fn check(&self) -> Result<()> {
        if self.max_ply.is_some_and(|plies| !(1..=GameRows::MAX_PLIES).contains(&plies)) {
            bail!(Limit, "ingest-max-ply", limit = GameRows::MAX_PLIES);
        }
        if self.min_games == Some(0) || self.max_games == Some(0) {
            bail!(Invalid, "ingest-no-games");
        }
        if self.memory.is_some_and(|bytes| bytes < memory::LEAST) {
            let least = memory::LEAST / 1_000_000;
            bail!(Invalid, "ingest-memory-low", least);
        }
        if self.memory.is_some_and(|bytes| bytes > memory::MOST) {
            let limit = memory::MOST / 1_000_000_000;
            bail!(Limit, "ingest-memory-high", limit);
        }
        Ok(())
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Ingested> {
        let read = pipeline::run(&self, context, None)?.total;
        match read.games {
            0 => self.why_nothing(context, &read).map_or(Ok(read), Err),
            _ => Ok(read),
        }
    }
}
