//! Reads the games of real devices, for a build to learn from.

use std::path::Path;

use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    games::GameRow,
    line::Line,
    optimiser::DeviceGame,
    pgn::{self, Player, Selection},
    side::Side,
    text::excerpt,
};

use crate::{
    error::{Error, Result},
    operations::{preparation::read_rows, source::Unpacked},
};

/// No book's lines are played often enough further on to learn anything there.
pub(super) const DEVICE_GAME_PLIES: usize = 24;

/// The games in which `player` had a colour of `side`. By default the player is the one in most of
/// the games. If they name nobody, the device is taken to have had the book's side.
pub(crate) fn read_device_games(
    path: &Path,
    player: Option<&str>,
    side: Side,
) -> Result<Vec<DeviceGame>> {
    games_of(&Unpacked::read(path)?.pgn(), player, side)
        .map_err(|cause| Error::invalid(cause).at(path.display()))
}

fn games_of(pgn: &[u8], player: Option<&str>, side: Side) -> Result<Vec<DeviceGame>, String> {
    let name = match (player, &pgn::players(pgn)[..]) {
        (Some(name), _) => Some(name.to_owned()),
        (None, [(first, most), (second, next), ..]) if most == next => {
            let [first, second] = [first, second].map(|name| excerpt(name.as_bytes()));
            return Err(format!(
                "`{first}` and `{second}` are in as many games; name the device with --device-player"
            ));
        }
        (None, [(name, _), ..]) => Some(name.clone()),
        (None, []) if side == Side::Both => {
            return Err("the games name no players, so the device's colour is not known".into());
        }
        (None, []) => None,
    };
    let (mut games, mut skipped) = (Vec::new(), None);
    for &color in side.colors() {
        let side = color.fold_wb(Side::White, Side::Black);
        let player = name.clone().map(|name| Player { name, side });
        let (digests, notes) =
            read_rows(pgn, Selection { plies: DEVICE_GAME_PLIES, player, bots: true });
        games.extend(digests.iter().map(|digest| game(digest, color)));
        for note in notes {
            tracing::warn!("--device-games: {note}");
            skipped.get_or_insert(format!(" ({note})"));
        }
    }
    if games.is_empty() {
        let who =
            name.map_or("the device".into(), |name| format!("`{}`", excerpt(name.as_bytes())));
        return Err(format!(
            "there is no finished game in which {who} plays the book's side{}; check --side and \
             --device-player",
            skipped.unwrap_or_default()
        ));
    }
    Ok(games)
}

fn game(digest: GameRow, color: Color) -> DeviceGame {
    let moves = digest.moves().scan(Chess::default(), |position, packed| {
        packed.to_move(position).inspect(|&play| position.play_unchecked(play))
    });
    let line = Line { moves: moves.collect(), ..Line::default() };
    DeviceGame { line, is_white: color.is_white(), points: digest.meta.points(color) }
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
        let games = games_of(games.iter().map(game).collect::<String>().as_bytes(), player, side)?;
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
