//! The names in a file of games, for telling a user which one they may have meant.

use std::collections::BTreeMap;

use tabiya_shared::{message, pgn::Player, side::Side, text::excerpt};

use super::lines;
use crate::{
    context::Context,
    error::Error,
    operations::source::{Location, Source},
    spelling,
};

const MAX_NAMES: usize = 200_000;
/// As much text as is read again for its names.
const SAMPLE_BYTES: usize = 256 << 20;
/// How many of the commonest names are listed when none is near.
const COMMONEST: usize = 3;

/// Names, with the games of each.
#[derive(Default)]
pub struct PlayerNames(BTreeMap<String, usize>);

impl PlayerNames {
    /// The names at the start of those `sources` that can be read once more.
    pub fn sample(context: &Context, sources: &[Source]) -> PlayerNames {
        let (mut names, mut bytes) = (PlayerNames::default(), 0);
        let is_file =
            |source: &&Source| matches!(&source.location, Location::File(path) if path.is_file());
        let mut note = |lines: &[(u64, &[u8])]| {
            for (_, line) in lines {
                bytes += line.len();
                if line.trim_ascii_start().starts_with(b"[") {
                    names.note(line);
                }
            }
            if bytes < SAMPLE_BYTES { Ok(()) } else { Err(error!(Limit, "players-sampled")) }
        };
        // The names are a courtesy, so whatever ends the reading is no error.
        let mut files = sources.iter().filter(is_file);
        files.try_for_each(|source| lines::read_source(context, source, &mut note).map(drop)).ok();
        names
    }

    /// Notes the players of some PGN, and gives their names.
    pub fn note(&mut self, pgn: &[u8]) -> Vec<String> {
        let mut names = Vec::new();
        for (name, games) in tabiya_shared::pgn::players(pgn) {
            if self.0.len() < MAX_NAMES || self.0.contains_key(&name) {
                *self.0.entry(name.clone()).or_default() += games;
            }
            names.push(name);
        }
        names
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The error for a `player` who has no game.
    pub fn lacks(&self, player @ Player { name, side }: &Player) -> Error {
        let quote = |name: &str| format!("`{}`", excerpt(name.as_bytes()));
        let mut names: Vec<&str> = self.0.keys().map(String::as_str).collect();
        if *side != Side::Both && names.iter().any(|known| player.is_named(known)) {
            let name = quote(name);
            return error!(NotFound, "player-other-side", name, side);
        }
        names.sort_by_key(|&name| std::cmp::Reverse(self.0[name]));
        let list = |names: &[&str]| Vec::from_iter(names.iter().map(|it| quote(it))).join(", ");
        let nearest = list(&spelling::nearest(name, names.iter().copied()));
        let commonest = list(&names[..names.len().min(COMMONEST)]);
        let advice = if !nearest.is_empty() {
            message!("did-you-mean", names = nearest)
        } else if !commonest.is_empty() {
            message!("player-commonest", commonest)
        } else {
            message!("player-as-tagged")
        };
        error!(NotFound, "player-unknown", name = quote(name), advice)
    }
}
