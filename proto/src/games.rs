//! Parsing and counting games as jobs.

use bytes::Bytes;
use tabiya_shared::{
    games::{Digests, GameRow, Index},
    pgn::{Location, Parsed, Player, Selection, Skip, Slice},
    text::excerpt,
};

use crate::{
    Malformed, Task,
    v1::{self, job, job_result},
};

/// Digests the games in a slice of PGN.
#[derive(Clone, Debug)]
pub struct Parse {
    /// The slice.
    pub slice: Bytes,
    /// Whether it is a Zstandard frame.
    pub compressed: bool,
    /// What to keep.
    pub selection: Selection,
}

/// What a [`Parse`] gives.
#[derive(Clone, Debug)]
pub struct ParsedSlice {
    /// The games, and the text at either end.
    pub slice: Slice,
    /// Why the frame could not be read to its end.
    pub damage: Option<String>,
}

impl Task for Parse {
    type Output = ParsedSlice;

    fn audit(&self, result: &v1::JobResult) -> Result<(), Malformed> {
        let body = self.output(result.clone())?.slice.body;
        let legal = body.is_none_or(|body| body.digests.iter().all(|digest| digest.is_legal()));
        if legal { Ok(()) } else { Err(Malformed("a game holds an illegal move".into())) }
    }

    fn job(&self) -> v1::Job {
        let Selection { plies, player, bots } = self.selection.clone();
        let (player, side) = player.map(|player| (player.name, player.side.to_string())).unzip();
        let job = v1::ParseJob {
            slice: self.slice.clone(),
            compressed: self.compressed,
            plies: plies as u32,
            bots,
            player,
            side: side.unwrap_or_default(),
        };
        v1::Job { kind: Some(job::Kind::Parse(job)) }
    }

    fn output(&self, result: v1::JobResult) -> Result<ParsedSlice, Malformed> {
        let Some(job_result::Kind::Parse(result)) = result.kind else {
            return Err(Malformed("a parse job got another kind of result".into()));
        };
        let body = result.body.map(|body| parsed(self.selection.plies, body)).transpose()?;
        let slice = Slice {
            head: result.head.into(),
            body,
            tail: result.tail.into(),
            discarding: result.discarding,
        };
        Ok(ParsedSlice { slice, damage: result.damage.map(|damage| excerpt(damage.as_bytes())) })
    }
}

fn parsed(plies: usize, body: v1::ParsedGames) -> Result<Parsed, Malformed> {
    let reason = |code: u32| {
        let known = code.checked_sub(1).and_then(|location| Skip::ALL.get(location as usize));
        known.copied().ok_or_else(|| Malformed(format!("{code} is no reason to skip a game")))
    };
    let location = |first: v1::FirstSkip| {
        Ok((
            reason(first.reason)?,
            Location { line: first.line, text: excerpt(first.text.as_bytes()) },
        ))
    };
    let parsed = Parsed {
        digests: digests(plies, body.digests)?,
        skips: body
            .skips
            .iter()
            .map(|&code| (code > 0).then(|| reason(code.into())).transpose())
            .collect::<Result<_, _>>()?,
        first: body.first.into_iter().map(location).collect::<Result<_, _>>()?,
        lines: body.lines,
    };
    let consistent = parsed.skips.iter().filter(|skip| skip.is_none()).count()
        == parsed.digests.len()
        && parsed.skips.iter().flatten().all(|reason| parsed.first.contains_key(reason));
    if consistent { Ok(parsed) } else { Err(Malformed("the games do not add up".into())) }
}

fn digests(plies: usize, rows: Bytes) -> Result<Digests, Malformed> {
    Digests::from_bytes(plies, rows.into())
        .ok_or_else(|| Malformed("the digests are not whole rows".into()))
}

impl TryFrom<&v1::ParseJob> for Selection {
    type Error = Malformed;

    fn try_from(job: &v1::ParseJob) -> Result<Selection, Malformed> {
        let side = || job.side.parse().map_err(|cause| Malformed(format!("{cause}")));
        let player =
            job.player.clone().map(|name| Ok(Player { name, side: side()? })).transpose()?;
        Ok(Selection {
            plies: digests(job.plies as usize, Bytes::new())?.plies(),
            player,
            bots: job.bots,
        })
    }
}

impl From<ParsedSlice> for v1::ParseResult {
    fn from(ParsedSlice { slice, damage }: ParsedSlice) -> v1::ParseResult {
        let code = |reason: Skip| reason as u8 + 1;
        let first = |(reason, location): (Skip, Location)| v1::FirstSkip {
            reason: code(reason).into(),
            line: location.line,
            text: location.text,
        };
        let body = slice.body.map(|body| v1::ParsedGames {
            digests: body.digests.into_bytes().into(),
            skips: body.skips.into_iter().map(|skip| skip.map_or(0, code)).collect(),
            first: body.first.into_iter().map(first).collect(),
            lines: body.lines,
        });
        v1::ParseResult {
            head: slice.head.into(),
            body,
            tail: slice.tail.into(),
            discarding: slice.discarding,
            damage,
        }
    }
}

/// Indexes a batch of digests.
#[derive(Clone, Debug)]
pub struct Count(v1::CountJob);

impl From<Digests> for Count {
    fn from(digests: Digests) -> Count {
        Count(v1::CountJob { plies: digests.plies() as u32, digests: digests.into_bytes().into() })
    }
}

impl TryFrom<&v1::CountJob> for Digests {
    type Error = Malformed;

    fn try_from(job: &v1::CountJob) -> Result<Digests, Malformed> {
        let digests = digests(job.plies as usize, job.digests.clone())?;
        if digests.len() <= Index::MAX_GAMES {
            Ok(digests)
        } else {
            Err(Malformed("too many games for one index".into()))
        }
    }
}

impl Task for Count {
    type Output = Index<Bytes>;

    fn audit(&self, result: &v1::JobResult) -> Result<(), Malformed> {
        fn sorted<'a>(digests: impl Iterator<Item = GameRow<'a>>) -> Vec<GameRow<'a>> {
            let mut digests: Vec<_> = digests.collect();
            digests.sort_unstable();
            digests
        }
        let (given, index) = (Digests::try_from(&self.0)?, self.output(result.clone())?);
        index.verify().map_err(|cause| Malformed(format!("the index is refused: {cause}")))?;
        let same = sorted(given.iter()) == sorted(index.digests());
        if same {
            Ok(())
        } else {
            Err(Malformed("the index holds other games than it was given".into()))
        }
    }

    fn job(&self) -> v1::Job {
        v1::Job { kind: Some(job::Kind::Count(self.0.clone())) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Index<Bytes>, Malformed> {
        match result.kind {
            Some(job_result::Kind::Count(result)) => Index::open(result.index)
                .map_err(|cause| Malformed(format!("the index is refused: {cause}"))),
            _ => Err(Malformed("a count job got another kind of result".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::pgn::SliceReader;

    use super::*;

    fn answer(result: v1::ParseResult) -> v1::JobResult {
        v1::JobResult { kind: Some(job_result::Kind::Parse(result)) }
    }

    #[test]
    fn a_slice_travels_whole_and_an_illegal_move_is_caught() {
        let mut reader = SliceReader::new(Selection::default());
        reader.push(b"\n2. d4 1-0\n[Event \"a\"] 1. e4 1-0\n[Event \"b\"] 1. e5 1-0\n[Eve");
        let slice = reader.finish();
        let task =
            Parse { slice: Bytes::new(), compressed: false, selection: Selection::default() };
        let mut result = v1::ParseResult::from(ParsedSlice { slice: slice.clone(), damage: None });
        assert_eq!(task.audit(&answer(result.clone())), Ok(()));
        assert_eq!(task.output(answer(result.clone())).unwrap().slice, slice);

        let body = result.body.as_mut().unwrap();
        let mut rows = body.digests.to_vec();
        rows[21] += 8;
        body.digests = rows.into();
        assert_eq!(
            task.audit(&answer(result)),
            Err(Malformed("a game holds an illegal move".into()))
        );
        assert!(
            Skip::ALL.iter().enumerate().all(|(location, &reason)| reason as usize == location)
        );
    }
}
