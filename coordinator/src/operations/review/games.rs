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
    cutter: GameCutter,
    seen: u64,
    bytes: usize,
}

impl Game {
    pub fn tag(&self, wanted: &str) -> Option<&str> {
        let found = self.tree.tags.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }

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
        let (picked, names, cutter) = Default::default();
        let mut picker = Picker { player, picked, names, cutter, seen: 0, bytes: 0 };
        let text = [pgn.as_bytes(), b"\n"].concat();
        let name = &message!("review-pasted");
        LineCutter::default().push(&text, &mut |lines| picker.push(name, lines))?;
        picker.end(name)?;
        for source in sources {
            let name = &source.name.to_argument();
            let lost = lines::read_source(context, source, &mut |all| picker.push(name, all))?;
            picker.end(name)?;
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
    fn push(&mut self, source: &Message, lines: &[(u64, &[u8])]) -> Result<()> {
        self.cutter.push(lines).into_iter().try_for_each(|game| self.take(source, game))
    }

    fn end(&mut self, source: &Message) -> Result<()> {
        self.cutter.end().into_iter().try_for_each(|game| self.take(source, game))
    }

    fn take(&mut self, source: &Message, game: GameText) -> Result<()> {
        // The moves of other people's games are not read.
        if !self.names.note(game.text()).iter().any(|name| self.player.is_named(name)) {
            if game.text().contains(&b'[') {
                self.skip("other_player");
            }
            return Ok(());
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
                self.warn(message!("review-game", source, fault = fault.message()));
            }
        }
        self.bytes += game.text().len();
        if self.picked.games.len() > MAX_GAMES || self.bytes > MAX_BYTES {
            bail!(Limit, "review-too-many", MAX_GAMES, mib = MAX_BYTES >> 20);
        }
        Ok(())
    }

    fn pick(&mut self, tree: Tree) {
        let game = Game { number: self.seen + 1, color: Color::White, tree };
        let had = |color: &&Color| {
            let name = game.tag(color.fold_wb("White", "Black"));
            name.is_some_and(|name| self.player.is_named(name))
        };
        match self.player.side.colors().iter().find(had) {
            Some(&color) => {
                self.seen += 1;
                self.picked.games.push(Game { color, ..game });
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
