//! One player's games, picked out of any number of others.

use std::collections::BTreeMap;

use shakmaty::Color;
use tabiya_shared::{
    message,
    message::{Argument, Message},
    pgn::{
        Collection, Ending, GameCutter, GameStream, GameText, ParsedGames, Player, Selection,
        Skipped, Tree,
    },
    text::at_line,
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
        let (mut picked, mut cutter) = (PlayerGames::default(), GameCutter::default());
        let text = [pgn.as_bytes(), b"\n"].concat();
        let name = &message!("review-pasted");
        LineCutter::default()
            .push(&text, &mut |lines| picked.take(player, name, cutter.push(lines)))?;
        picked.take(player, name, cutter.end())?;
        for source in sources {
            let name = &source.name.to_argument();
            let lost = lines::read_source(context, source, &mut |all| {
                picked.take(player, name, cutter.push(all))
            })?;
            picked.take(player, name, cutter.end())?;
            picked.warnings.extend(lost);
        }
        match picked.warnings.first() {
            _ if !picked.games.is_empty() => Ok(picked),
            Some(fault) => Err(Error::invalid(fault.clone())),
            None if picked.seen == 0 => Err(error!(Invalid, "review-no-names")),
            None => Err(picked.names.lacks(player)),
        }
    }

    fn take(&mut self, player: &Player, source: &Message, games: Vec<GameText>) -> Result<()> {
        for game in games {
            // The moves of other people's games are not read.
            if !self.names.note(game.text.as_bytes()).iter().any(|name| player.is_named(name)) {
                if game.text.contains('[') {
                    self.skip("other_player");
                }
                continue;
            }
            match read(&game) {
                Ok(read) => {
                    for Skipped { line, cause, .. } in read.skipped {
                        self.warn(message!("review-variation", source, line, cause));
                    }
                    read.trees.into_iter().for_each(|tree| self.pick(player, tree));
                }
                Err(fault) => {
                    self.skip("unreadable");
                    self.warn(message!("review-game", source, fault));
                }
            }
            self.bytes += game.text.len();
            if self.games.len() > MAX_GAMES || self.bytes > MAX_BYTES {
                bail!(Limit, "review-too-many", MAX_GAMES, mib = MAX_BYTES >> 20);
            }
        }
        Ok(())
    }

    fn pick(&mut self, player: &Player, tree: Tree) {
        let name = |color: Color| tree.tag(color.fold_wb("White", "Black"));
        let had = |color: &&Color| name(**color).is_some_and(|name| player.is_named(name));
        match player.side.colors().iter().find(had) {
            Some(&color) => {
                self.seen += 1;
                self.games.push(Game { number: self.seen, color, tree });
            }
            None => self.skip("other_player"),
        }
    }

    /// Faults past the limit are only counted.
    fn warn(&mut self, warning: Message) {
        if self.warnings.len() < ParsedGames::MAX_FAULTS {
            self.warnings.push(warning);
        }
    }

    fn skip(&mut self, reason: &str) {
        self.seen += 1;
        *self.skipped.entry(reason.into()).or_default() += 1;
    }
}

/// A game that an ingest would call faulty is refused, too.
fn read(game: &GameText) -> Result<Collection, Message> {
    let read = game.read().map_err(Skipped::fault)?;
    let mut stream = GameStream::new(Selection { bots: true, ..Selection::default() });
    stream.push(game.text.as_bytes());
    stream.end(Ending::NextGame);
    let Some(fault) = stream.take().skipped.pop_if(|game| game.reason.is_fault()) else {
        return Ok(read);
    };
    Err(at_line(game.line, message!("review-faulty", reason = fault.reason)))
}
