//! Adds games to the store.
//!
//! Three threads form a line. One cuts the sources into slices and submits a parse job for each
//! ([`reading`]). One joins the results in order and gathers batches ([`collecting`]). One has each
//! batch indexed by a count job and commits it ([`pipeline`]). The queues between them are short,
//! so memory does not grow with the input.

mod collecting;
mod content;
pub(super) mod download;
mod gathering;
mod input;
pub mod lines;
mod memory;
mod pipeline;
pub mod player_names;
mod reading;
mod revisions;
mod slicing;
pub mod sources;
mod verdict;

use bytesize::ByteSize;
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

/// Reads sources into the store.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    #[arg(skip)]
    pub sources: Vec<Source>,
    /// Stop after reading N games
    #[arg(long, value_name = "N")]
    pub max_games: Option<u64>,
    /// Half-moves to keep of each game; the first ingest fixes it for the store [default: 30]
    #[arg(long, value_name = "N")]
    pub max_ply: Option<usize>,
    /// Queries know a position once N games reach it [default: 2, or as last given]
    #[arg(id = "ingest_min_games", long = "min-games", value_name = "N")]
    pub min_games: Option<u64>,
    #[arg(skip)]
    pub player: Option<Player>,
    /// Keep games with a bot too
    #[arg(long)]
    pub bots: bool,
    /// The most memory to use [default: 2GB]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| text.parse().map(|ByteSize(bytes)| bytes))]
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

    /// Why no game was `read`.
    fn why_nothing(&self, context: &Context, read: &Ingested) -> Error {
        let names = || PlayerNames::sample(context, &self.sources);
        // Any text at all reads as a game that never ends.
        let unended = [Skip::Truncated, Skip::TooLarge].map(|skip| read.first_skipped.get(&skip));
        if let Some(player) = &self.player
            && read.skipped.keys().eq(&[Skip::OtherPlayer])
        {
            names().lacks(player)
        } else if let Some(SkippedGame { source, line, .. }) = unended.into_iter().flatten().next()
            && names().is_empty()
        {
            error!(Invalid, "source-not-pgn", source, line)
        } else {
            read.none_usable()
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
        let is_only_openings = read.openings > 0 && read.skipped.is_empty();
        if read.games == 0 && !is_only_openings && !self.sources.is_empty() {
            return Err(self.why_nothing(context, &read));
        }
        Ok(read)
    }
}
