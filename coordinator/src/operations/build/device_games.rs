//! Reads the games of real devices, for a build to learn from.

use std::path::Path;

use shakmaty::{Chess, Color};
use tabiya_shared::{
    games::GameRow,
    line::Line,
    optimiser::DeviceGame,
    pgn::{self, Player, Selection},
    side::Side,
    text::excerpt,
};

use crate::{
    error::Result,
    operations::{focus::read_rows, source::Unpacked},
};

/// No book's lines are played often enough further on to learn anything there.
pub(super) const DEVICE_GAME_PLIES: usize = 24;

/// The games in which `player` had a colour of `side`. By default the player is the one in most of
/// the games. If they name nobody, the device is taken to have had the book's side.
pub fn read_device_games(path: &Path, player: Option<&str>, side: Side) -> Result<Vec<DeviceGame>> {
    let file = Unpacked::read(path)?;
    games_of(file.pgn().as_bytes(), player, side).map_err(|cause| cause.at(path.display()))
}

fn games_of(pgn: &[u8], player: Option<&str>, side: Side) -> Result<Vec<DeviceGame>> {
    let name = match (player, &pgn::players(pgn)[..]) {
        (Some(name), _) => Some(name.to_owned()),
        (None, [(first, most), (second, next), ..]) if most == next => {
            let [first, second] = [first, second].map(|name| excerpt(name.as_bytes()));
            bail!(Invalid, "device-player-unclear", first, second);
        }
        (None, [(name, _), ..]) => Some(name.clone()),
        (None, []) if side == Side::Both => {
            bail!(Invalid, "device-color-unknown");
        }
        (None, []) => None,
    };
    let mut games = Vec::new();
    for &color in side.colors() {
        let player = name.clone().map(|name| Player { name, side: color.into() });
        let rows = read_rows(
            pgn,
            Selection { plies: DEVICE_GAME_PLIES, player, bots: true },
            "device-games",
        );
        games.extend(rows.iter().map(|row| game(row, color)));
    }
    if games.is_empty() {
        let who = excerpt(name.as_deref().unwrap_or("?").as_bytes());
        bail!(Invalid, "no-device-games", who);
    }
    Ok(games)
}

fn game(row: GameRow, color: Color) -> DeviceGame {
    let line = Line::unpack(Chess::default(), row.moves());
    DeviceGame { line, is_white: color.is_white(), points: row.meta.points(color) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(
        games: &[(&str, &str, &str)],
        player: Option<&str>,
        side: Side,
    ) -> Result<Vec<(bool, f64)>, String> {
        let game = |(white, black, result): &(&str, &str, &str)| {
            format!("[White \"{white}\"]\n[Black \"{black}\"]\n\n1. e4 e5 {result}\n\n")
        };
        let games = games_of(games.iter().map(game).collect::<String>().as_bytes(), player, side)
            .map_err(|error| error.to_string())?;
        Ok(games.iter().map(|game| (game.is_white, game.points)).collect())
    }

    #[test]
    fn the_device_is_the_player_in_most_games_unless_that_is_unclear() {
        let games = [("Ann", "Max", "0-1"), ("max", "Bo", "1/2-1/2"), ("Bo", "MAX", "1-0")];
        assert_eq!(read(&games, None, Side::Black), Ok(vec![(false, 1.0), (false, 0.0)]));
        assert_eq!(read(&games, None, Side::Both).unwrap().len(), 3);
        assert!(read(&games[..1], None, Side::Black).unwrap_err().contains("--device-player"));
        assert_eq!(read(&games[..1], Some("ann"), Side::White), Ok(vec![(true, 0.0)]));
        assert!(read(&games, Some("Ann"), Side::Black).unwrap_err().contains("no finished game"));
        assert_eq!(read(&[("?", "", "0-1")], None, Side::Black), Ok(vec![(false, 1.0)]));
    }
}
