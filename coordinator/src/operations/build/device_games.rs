//! Reads the games of real devices, for a build to learn from.

use std::{fs::File, io, path::Path};

use bytes::Bytes;
use shakmaty::{Chess, Color, Position};
use tabiya_shared::{
    games::Digest,
    line::Line,
    optimiser::DeviceGame,
    pgn::{self, Ending, GameStream, Player, Selection, Skip},
    side::Side,
    text::excerpt,
};

use crate::{
    error::{Error, Result},
    operations::ingest::unpacking::{Sink, unpack},
};

/// No book's lines are played often enough further on to learn anything there.
pub(super) const DEVICE_GAME_PLIES: usize = 24;
/// The most PGN that is read, once it is unpacked.
const MAX_BYTES: usize = 256 << 20;

/// The games in which `player` had a colour of `side`. By default the player is the one in most of
/// the games. If they name nobody, the device is taken to have had the book's side.
pub(crate) fn read_device_games(
    path: &Path,
    player: Option<&str>,
    side: Side,
) -> Result<Vec<DeviceGame>> {
    let mut text = Text(Vec::new());
    let unpacked = File::open(path).and_then(|mut file| unpack(&mut file, &mut text, 1));
    unpacked.map_err(|cause| Error::io("read", path, cause))?;
    games_of(&text.0, player, side).map_err(|cause| Error::invalid(cause).at(path.display()))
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
        let mut stream =
            GameStream::new(Selection { plies: DEVICE_GAME_PLIES, player, bots: true });
        stream.push(pgn);
        stream.end(Ending::EndOfInput);
        let parsed = stream.take();
        games.extend(parsed.digests.iter().map(|digest| game(digest, color)));
        for (reason, first) in parsed.first.into_iter().filter(|one| one.0 != Skip::OtherPlayer) {
            let count = parsed.skips.iter().filter(|&&skip| skip == Some(reason)).count();
            let note = format!("{count} skipped as {reason}, the first at line {}", first.line);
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

fn game(digest: Digest, color: Color) -> DeviceGame {
    let moves = digest.moves().scan(Chess::default(), |position, packed| {
        packed.to_move(position).inspect(|&play| position.play_unchecked(play))
    });
    let line = Line { moves: moves.collect(), ..Line::default() };
    DeviceGame { line, is_white: color.is_white(), points: digest.facts.points(color) }
}

/// All the PGN of a file or an archive.
struct Text(Vec<u8>);

impl Sink for Text {
    fn member(&mut self, _: &str) -> io::Result<()> {
        self.0.extend(b"\n\n");
        Ok(())
    }

    fn slice(&mut self, slice: Bytes, _: bool) -> io::Result<()> {
        if self.0.len() + slice.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(io::Error::other(format!("the games are over the limit of {limit} MiB")));
        }
        self.0.extend(slice);
        Ok(())
    }

    fn openings(&mut self, _: Vec<u8>) -> io::Result<()> {
        Ok(())
    }

    fn spool(&mut self) -> io::Result<File> {
        tempfile::tempfile()
    }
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
