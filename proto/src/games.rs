//! Parsing and counting games as jobs.

use std::io::{self, Read};

use bytes::Bytes;
use tabiya_shared::{
    games::{GameRow, GameRows, Index},
    message,
    message::Message,
    pgn::{ParsedGames, Player, Selection, Skip, SkippedGame, Slice, SliceReader},
    text::excerpt,
};

use crate::{JobKind, Result, misfit, unreadable, v1};

/// Twice what pzstd puts in a frame at its highest ordinary level.
const MAX_FRAME_BYTES: usize = 64 << 20;

/// Reads the games in a slice of PGN.
pub struct Parse {
    pub slice: Bytes,
    /// Whether it is a Zstandard frame.
    pub compressed: bool,
    pub selection: Selection,
}

pub struct ParsedSlice {
    /// The games, and the text at either end.
    pub slice: Slice,
    /// Why the frame could not be read to its end, in the worker's words.
    pub damage: Option<String>,
}

impl JobKind for Parse {
    type Job = v1::ParseJob;
    type Reply = v1::ParseResult;
    type Output = ParsedSlice;

    fn encode(&self) -> v1::ParseJob {
        let Selection { plies, player, bots } = self.selection.clone();
        let (player, side) = player.map(|player| (player.name, player.side.to_string())).unzip();
        v1::ParseJob {
            slice: self.slice.clone(),
            compressed: self.compressed,
            plies: plies as u32,
            bots,
            player,
            side: side.unwrap_or_default(),
        }
    }

    fn decode(&self, reply: v1::ParseResult) -> Result<ParsedSlice> {
        let games = |body| decode_games(self.selection.plies, body).ok_or_else(misfit);
        let slice = Slice {
            head: reply.head.into(),
            body: reply.body.map(games).transpose()?,
            tail: reply.tail.into(),
            discarding: reply.discarding,
        };
        Ok(ParsedSlice { slice, damage: reply.damage.map(|damage| excerpt(damage.as_bytes())) })
    }

    fn audit(&self, output: &ParsedSlice) -> Result<()> {
        let mut games = output.slice.body.iter().flat_map(|body| body.rows.iter());
        if !games.all(|game| game.is_legal()) {
            return Err(message!("result-illegal-game"));
        }
        Ok(())
    }
}

pub fn parse(job: &v1::ParseJob) -> Result<v1::ParseResult> {
    let mut reader = SliceReader::new(selection(job).ok_or_else(unreadable)?);
    let mut damage = None;
    if job.compressed {
        damage = expand(&job.slice, &mut reader).err().map(|cause| cause.to_string());
    } else {
        reader.push(&job.slice);
    }
    let slice = reader.finish();
    Ok(v1::ParseResult {
        head: slice.head.into(),
        body: slice.body.map(encode_games),
        tail: slice.tail.into(),
        discarding: slice.discarding,
        damage,
    })
}

fn selection(job: &v1::ParseJob) -> Option<Selection> {
    let plies = GameRows::from_bytes(job.plies as usize, Vec::new())?.plies();
    let player = match job.player.clone() {
        Some(name) => Some(Player { name, side: job.side.parse().ok()? }),
        None => None,
    };
    Some(Selection { plies, player, bots: job.bots })
}

fn expand(frame: &[u8], reader: &mut SliceReader) -> io::Result<()> {
    let mut decoder = zstd::Decoder::with_buffer(frame)?;
    let mut buffer = vec![0; 128 << 10];
    let mut total = 0;
    while let length @ 1.. = decoder.read(&mut buffer)? {
        total += length;
        if total > MAX_FRAME_BYTES {
            return Err(io::Error::other(message!("frame-too-large")));
        }
        reader.push(&buffer[..length]);
    }
    Ok(())
}

fn encode_games(games: ParsedGames) -> v1::ParsedGames {
    let encode = |SkippedGame { game, reason, line, text }| v1::SkippedGame {
        game,
        reason: reason as u32,
        line,
        text,
    };
    let skipped = games.skipped.into_iter().map(encode).collect();
    v1::ParsedGames { digests: games.rows.into_bytes().into(), skipped, lines: games.lines }
}

fn decode_games(plies: usize, body: v1::ParsedGames) -> Option<ParsedGames> {
    let decode = |v1::SkippedGame { game, reason, line, text }| {
        let reason = *Skip::ALL.get(reason as usize)?;
        Some(SkippedGame { game, reason, line, text: excerpt(text.as_bytes()) })
    };
    let parsed = ParsedGames {
        rows: GameRows::from_bytes(plies, body.digests.into())?,
        skipped: body.skipped.into_iter().map(decode).collect::<Option<_>>()?,
        lines: body.lines,
    };
    let places = parsed.skipped.iter().map(|skipped| skipped.game);
    let adds_up =
        [0].into_iter().chain(places).chain([parsed.games() + 1]).is_sorted_by(|a, b| a < b);
    adds_up.then_some(parsed)
}

/// Indexes a batch of digests.
pub struct Count(v1::CountJob);

impl From<GameRows> for Count {
    fn from(digests: GameRows) -> Count {
        Count(v1::CountJob { plies: digests.plies() as u32, digests: digests.into_bytes().into() })
    }
}

impl JobKind for Count {
    type Job = v1::CountJob;
    type Reply = v1::CountResult;
    type Output = Index;

    fn encode(&self) -> v1::CountJob {
        self.0.clone()
    }

    fn decode(&self, reply: v1::CountResult) -> Result<Index> {
        Index::open(reply.index).map_err(refused)
    }

    fn audit(&self, index: &Index) -> Result<()> {
        fn sorted<'a>(digests: impl Iterator<Item = GameRow<'a>>) -> Vec<GameRow<'a>> {
            let mut digests: Vec<_> = digests.collect();
            digests.sort_unstable();
            digests
        }
        index.verify().map_err(refused)?;
        if sorted(digests(&self.0)?.iter()) != sorted(index.games()) {
            return Err(message!("result-other-games"));
        }
        Ok(())
    }
}

pub fn count(job: &v1::CountJob) -> Result<v1::CountResult> {
    Ok(v1::CountResult { index: Index::build(&digests(job)?).into_bytes() })
}

fn digests(job: &v1::CountJob) -> Result<GameRows> {
    let digests = GameRows::from_bytes(job.plies as usize, job.digests.clone().into());
    digests.filter(|digests| digests.len() <= Index::MAX_GAMES).ok_or_else(unreadable)
}

fn refused(cause: impl std::fmt::Display) -> Message {
    message!("result-bad-index", cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_travels_whole_and_an_illegal_move_is_caught() {
        let text = b"\n2. d4 1-0\n[Event \"a\"] 1. e4 1-0\n[Event \"b\"] 1. e5 1-0\n[Event \"c\"] 1. d5 1-0\n[Eve";
        let mut reader = SliceReader::new(Selection::default());
        reader.push(text);
        let task = Parse {
            slice: Bytes::from_static(text),
            compressed: false,
            selection: Selection::default(),
        };
        let mut reply = parse(&task.encode()).unwrap();
        let output = task.decode(reply.clone()).unwrap();
        assert_eq!(task.audit(&output), Ok(()));
        assert_eq!(output.slice, reader.finish());
        assert_eq!(output.slice.tail, b"[Eve", "no fault leaves games to the coordinator");
        let mut misplaced = reply.clone();
        misplaced.body.as_mut().unwrap().skipped[1].game = 4;
        assert!(task.decode(misplaced).is_err());

        let body = reply.body.as_mut().unwrap();
        let mut rows = body.digests.to_vec();
        rows[21] += 8;
        body.digests = rows.into();
        let refusal = task.audit(&task.decode(reply).unwrap()).unwrap_err();
        assert_eq!(refusal.code(), "result-illegal-game");
        assert!(
            Skip::ALL.iter().enumerate().all(|(location, &reason)| reason as usize == location)
        );
    }
}
