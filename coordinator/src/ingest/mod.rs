//! Adds games to the store.
//!
//! Three threads form a line. One cuts the sources into slices and submits a parse job for each
//! ([`reading`]). One joins the results in order and gathers batches ([`collecting`]). One has each
//! batch indexed by a count job and commits it ([`pipeline`]). The queues between them are short,
//! so memory does not grow with the input.

mod collecting;
mod download;
mod gathering;
mod memory;
mod pipeline;
mod reading;
pub mod sources;
mod unpacking;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tabiya_shared::{
    games::Digests,
    pgn::{Player, Skip},
};

use crate::{
    context::Context,
    error::{Error, Kind, Result},
    operation::Operation,
    source::Source,
};
pub use gathering::{apart, gather};

/// Reads sources into the store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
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

/// What an ingest read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ingested {
    /// Games read and not skipped.
    pub games: u64,
    /// How many of them the store did not have.
    pub added: u64,
    /// Games skipped, by reason.
    pub skipped: BTreeMap<Skip, u64>,
    /// The first game skipped for each reason.
    pub first_skipped: BTreeMap<Skip, SkippedGame>,
    /// Names of openings read.
    pub openings: u64,
    /// Sources that were cut short or damaged.
    pub warnings: Vec<String>,
}

/// Where a skipped game is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SkippedGame {
    /// Its source, and the file within it if that is a zip archive.
    pub source: String,
    /// Its place among the games there, from 1.
    pub game: u64,
    /// The line on which it begins, from 1.
    pub line: u64,
    /// The move or tag at fault, if one is.
    pub text: String,
}

impl Ingested {
    fn add(&mut self, later: Ingested) {
        self.games += later.games;
        self.openings += later.openings;
        self.warnings.extend(later.warnings);
        later
            .skipped
            .into_iter()
            .for_each(|(reason, games)| *self.skipped.entry(reason).or_default() += games);
        for (reason, game) in later.first_skipped {
            self.first_skipped.entry(reason).or_insert(game);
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
        Ok(())
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Ingested> {
        Ok(pipeline::run(&self, context, None)?.total)
    }
}
