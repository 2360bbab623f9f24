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
pub(crate) mod lines;
mod memory;
mod pipeline;
mod reading;
pub(crate) mod roster;
pub mod sources;
pub(super) mod unpacking;

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::Digests,
    pgn::{Player, Skip},
};

use self::roster::PlayerNames;
use super::{Operation, source::Source};
pub use crate::store::sources::{Ingested, SkippedGame};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
};
pub use gathering::{apart, gather};
pub(super) use pipeline::indexer;

/// Reads sources into the store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    /// What to read.
    pub sources: Vec<Source>,
    /// Half-moves to keep of each game; by default as many as the store has, or 30.
    pub max_ply: Option<usize>,
    /// A new value for the fewest games that make a position known.
    pub min_games: Option<u64>,
    /// Stop after reading so many games.
    pub max_games: Option<u64>,
    /// Keep only this person's games.
    pub player: Option<Player>,
    /// Keep games with a bot too.
    pub bots: bool,
    /// The most memory to use, in bytes; by default 2 GB.
    pub memory: Option<u64>,
}

impl Ingest {
    /// The flags that choose among a source's games, as a user would type them.
    fn flags(&self) -> String {
        let player =
            self.player.as_ref().map(|it| format!("--player {:?} --color {}", it.name, it.side));
        let most = self.max_games.map(|games| format!("--max-games {games}"));
        let flags: Vec<_> =
            player.into_iter().chain(most).chain(self.bots.then(|| "--bots".into())).collect();
        flags.join(" ")
    }

    /// The mistake for which no game was `read`, if it was one. Games that are skipped are none.
    fn why_nothing(&self, context: &Context, read: &Ingested) -> Option<Error> {
        let roster = || PlayerNames::sample(context, &self.sources);
        let unended = [Skip::Truncated, Skip::TooLarge].map(|skip| read.first_skipped.get(&skip));
        match (&self.player, Vec::from_iter(read.skipped.keys()).as_slice()) {
            (Some(player), [Skip::OtherPlayer]) => Some(roster().lacks(player)),
            _ if read.openings > 0 => None,
            (_, []) => {
                (!read.warnings.is_empty()).then(|| Error::invalid(read.warnings.join("\n")))
            }
            // Any text at all reads as a game that never ends.
            _ => unended.into_iter().flatten().next().filter(|_| roster().is_empty()).map(|text| {
                let SkippedGame { source, line, .. } = text;
                Error::invalid(format!(
                    "{source} does not look like PGN: it names no players, and no game that \
                     begins on line {line} comes to a result"
                ))
            }),
        }
    }
}

impl Operation for Ingest {
    const NAME: &'static str = "ingest";
    type Output = Ingested;

    fn check(&self) -> Result<()> {
        if self.max_ply.is_some_and(|plies| !(1..=Digests::MAX_PLIES).contains(&plies)) {
            return Err(
                Kind::Limit.error(format!("--max-ply must be from 1 to {}", Digests::MAX_PLIES))
            );
        }
        if self.min_games == Some(0) || self.max_games == Some(0) {
            return Err(Error::invalid("--min-games and --max-games must be at least 1"));
        }
        if self.memory.is_some_and(|bytes| bytes < memory::LEAST) {
            return Err(Error::invalid(format!(
                "--memory must be at least {}MB",
                memory::LEAST / 1_000_000
            )));
        }
        if self.memory.is_some_and(|bytes| bytes > memory::MOST) {
            let limit = memory::MOST / 1_000_000_000;
            return Err(Kind::Limit.error(format!("--memory is over the limit of {limit}GB")));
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
