//! The games of the opponents whom a book or an almanac is for.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color};
use tabiya_shared::{
    games::{Counts, GameCounts, GameRows, Index},
    message,
    message::Message,
    pgn::{self, Ending, GameStream, ParsedGames, Player, Selection, Skip, SkippedGame},
    side::Side,
    text::excerpt,
};

use crate::{
    error::{Error, Result},
    operations::source::Unpacked,
    spelling,
};

const MAX_GAMES: usize = 200_000;
const PLIES: usize = 30;

/// Games whose moves count for more than the store's. They travel with a request, and the store
/// does not keep them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Focus {
    /// The one player whose moves count, if not everyone's do.
    player: Option<String>,
    /// Rows in Base64: all the games, or those that the player had as White and as Black.
    games: Vec<String>,
}

/// A [`Focus`], ready to be counted.
pub(super) struct FocusGames {
    pub player: Option<String>,
    rows: Vec<GameRows>,
    indexes: Vec<Index>,
}

impl Focus {
    /// The games of a PGN file, which may be compressed. With a `player`, only their moves count.
    pub fn read(path: &Path, player: Option<&str>) -> Result<Focus> {
        let file = Unpacked::read(path)?;
        Focus::of(file.pgn().as_bytes(), player).map_err(|error| error.at(path.display()))
    }

    fn of(pgn: &[u8], player: Option<&str>) -> Result<Focus> {
        let as_side = |name: &str, side| Some(Player { name: name.trim().into(), side });
        let players = player.map_or(vec![None], |name| {
            vec![as_side(name, Side::White), as_side(name, Side::Black)]
        });
        let (mut games, mut total) = (Vec::new(), 0);
        for player in players {
            let rows = read_rows(pgn, Selection { plies: PLIES, player, bots: true }, "focus");
            total += rows.len();
            games.push(BASE64_STANDARD.encode(rows.into_bytes()));
        }
        match (total, player) {
            (0, Some(name)) => {
                let names = pgn::players(pgn);
                let fault = message!("focus-unknown-player", name = excerpt(name.as_bytes()));
                let names = names.iter().map(|(name, _)| &name[..]);
                Err(Error::invalid(spelling::suggest(fault, name, names)))
            }
            (0, None) => Err(error!(Invalid, "focus-no-game")),
            _ => Ok(Focus { player: player.map(|name| name.trim().into()), games }),
        }
    }

    fn rows(&self) -> Result<Vec<GameRows>> {
        let decode =
            |text: &String| GameRows::from_bytes(PLIES, BASE64_STANDARD.decode(text).ok()?);
        let damaged = || error!(Invalid, "focus-damaged");
        let all: Vec<GameRows> =
            self.games.iter().map(decode).collect::<Option<_>>().ok_or_else(damaged)?;
        if all.iter().map(GameRows::len).sum::<usize>() > MAX_GAMES {
            bail!(Limit, "focus-too-many-games", most = MAX_GAMES);
        }
        let is_sound = all.len() == 1 + usize::from(self.player.is_some())
            && all.iter().flat_map(GameRows::iter).all(|row| row.is_legal());
        is_sound.then_some(all).ok_or_else(damaged)
    }

    pub fn check(&self) -> Result<()> {
        self.rows().map(drop)
    }

    pub(super) fn indexed(&self) -> Result<FocusGames> {
        let rows = self.rows()?;
        let indexes = rows.iter().map(Index::build).collect();
        Ok(FocusGames { player: self.player.clone(), rows, indexes })
    }
}

impl FocusGames {
    /// The games in which the opponents had `color`.
    pub fn rows(&self, color: Color) -> &GameRows {
        &self.rows[color.fold_wb(0, self.rows.len() - 1)]
    }

    /// What was played in `position`, in the games in which the opponents had `color`.
    pub fn counts(&self, position: &Chess, color: Color) -> Counts {
        self.indexes[color.fold_wb(0, self.rows.len() - 1)].counts(position)
    }
}

/// The games of `pgn` that `selection` asks for. Each kind of them that is skipped, and each further
/// game that is faulty, gets a warning that names `setting`.
pub fn read_rows(pgn: &[u8], selection: Selection, setting: &str) -> GameRows {
    let mut stream = GameStream::new(selection);
    stream.push(pgn);
    stream.end(Ending::EndOfInput);
    let parsed = stream.take();
    let setting = Message::setting(setting);
    let mut reasons = vec![Skip::OtherPlayer];
    let mut faults = 0..ParsedGames::MAX_FAULTS;
    for game @ &SkippedGame { reason, line, .. } in &parsed.skipped {
        if !reasons.contains(&reason) {
            reasons.push(reason);
            let count = parsed.skipped.iter().filter(|other| other.reason == reason).count();
            tracing::warn!("{setting}: {count} skipped as {reason}, the first at line {line}");
        } else if reason.is_fault() && faults.next().is_some() {
            tracing::warn!("{setting}: {}", game.message());
        }
    }
    parsed.rows
}
