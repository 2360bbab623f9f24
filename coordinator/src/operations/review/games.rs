//! One player's games, picked out of any number of others.

use std::collections::BTreeMap;

use shakmaty::Color;
use tabiya_shared::{
    message,
    message::{Argument, Message},
    pgn::{GameCutter, GameText, ParsedGames, Player, Skipped, Tree},
};

use crate::{
    context::Context,
    error::{Error, Result},
    operations::{
        ingest::{
            lines::{self, LineCutter},
            player_names::PlayerNames,
        },
        source::Source,
    },
};

/// Limits on the player's own games, which are all held and all written again.
const MAX_GAMES: usize = 20_000;
const MAX_BYTES: usize = 64 << 20;

pub(super) struct Game {
    /// Its place among all the games that were given, from 1.
    pub number: u64,
    /// The player's.
    pub color: Color,
    pub tree: Tree,
}

#[derive(Default)]
pub(super) struct PlayerGames {
    pub games: Vec<Game>,
    pub skipped: BTreeMap<String, u64>,
    pub warnings: Vec<Message>,
}

struct Picker<'a> {
    player: &'a Player,
    picked: PlayerGames,
    names: PlayerNames,

    seen: u64,
    bytes: usize,
}

impl Game {
    /// The player's points, if the game has a result.
    pub fn points(&self) -> Option<f64> {
        let winner = self.tree.outcome()?.winner();
        Some(winner.map_or(0.5, |winner| f64::from(winner == self.color)))
    }
}

impl PlayerGames {
    /// Fails if the player has no game that can be read.
    pub fn read(
        context: &Context,
        pgn: &str,
        sources: &[Source],
        player: &Player,
    ) -> Result<PlayerGames> {
        let (picked, names, mut cutter): (_, _, GameCutter) = Default::default();
        let mut picker = Picker { player, picked, names, seen: 0, bytes: 0 };
        let text = [pgn.as_bytes(), b"\n"].concat();
        let name = &message!("review-pasted");
        LineCutter::default().push(&text, &mut |lines| picker.take(name, cutter.push(lines)))?;
        picker.take(name, cutter.end())?;
        for source in sources {
            let name = &source.name.to_argument();
            let lost = lines::read_source(context, source, &mut |all| {
                picker.take(name, cutter.push(all))
            })?;
            picker.take(name, cutter.end())?;
            picker.picked.warnings.extend(lost);
        }
        match picker.picked.warnings.first() {
            _ if !picker.picked.games.is_empty() => Ok(picker.picked),
            Some(fault) => Err(Error::invalid(fault.clone())),
            None if picker.seen == 0 => Err(error!(Invalid, "review-no-names")),
            None => Err(picker.names.lacks(player)),
        }
    }
}

impl Picker<'_> {
    fn take(&mut self, source: &Message, games: Vec<GameText>) -> Result<()> {
        for game in games {
            // The moves of other people's games are not read.
            if !self.names.note(game.text.as_bytes()).iter().any(|name| self.player.is_named(name))
            {
                if game.text.contains('[') {
                    self.skip("other_player");
                }
                continue;
            }
            match game.read() {
                Ok(read) => {
                    for Skipped { line, cause, .. } in read.skipped {
                        self.warn(message!("review-variation", source, line, cause));
                    }
                    read.trees.into_iter().for_each(|tree| self.pick(tree));
                }
                Err(fault) => {
                    self.skip("unreadable");
                    self.warn(message!("review-game", source, fault = fault.fault()));
                }
            }
            self.bytes += game.text.len();
            if self.picked.games.len() > MAX_GAMES || self.bytes > MAX_BYTES {
                bail!(Limit, "review-too-many", MAX_GAMES, mib = MAX_BYTES >> 20);
            }
        }
        Ok(())
    }

    fn pick(&mut self, tree: Tree) {
        let name = |color: Color| tree.tag(color.fold_wb("White", "Black"));
        let had = |color: &&Color| name(**color).is_some_and(|name| self.player.is_named(name));
        match self.player.side.colors().iter().find(had) {
            Some(&color) => {
                self.seen += 1;
                self.picked.games.push(Game { number: self.seen, color, tree });
            }
            None => self.skip("other_player"),
        }
    }

    /// Faults past the limit are only counted.
    fn warn(&mut self, warning: Message) {
        if self.picked.warnings.len() < ParsedGames::MAX_FAULTS {
            self.picked.warnings.push(warning);
        }
    }

    fn skip(&mut self, reason: &str) {
        self.seen += 1;
        *self.picked.skipped.entry(reason.into()).or_default() += 1;
    }
}
