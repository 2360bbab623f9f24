//! Joins the parsed slices of one source, in order.

use base64::{Engine, prelude::BASE64_STANDARD};
use rustc_hash::FxHashMap;
use tabiya_proto::games::ParsedSlice;
use tabiya_shared::{
    games::{GameId, GameRow, SourceId, openings::Opening},
    line::Line,
    pgn::{Details, Ending, GameStream, Selection},
    text::excerpt,
};

use super::{
    Ingested, SkippedGame,
    download::checkpoint::{Checkpoint, MAX_COPIES, Offset},
};
use crate::{
    error::{Error, Kind, Result},
    progress::Progress,
};

/// The most names of openings in one source, however many tables an archive holds.
const MAX_OPENINGS: usize = 200_000;

/// The state of one source while it is read.
pub struct Collector<'a> {
    name: &'a str,
    id: SourceId,
    stream: GameStream,
    /// The file being read, and the games and lines of it so far.
    place: (String, u64, u64),
    /// How often each game with no Lichess id has come.
    copies: FxHashMap<GameId, u32>,
    most_unnamed: usize,
    progress: &'a Progress,
    /// How many faulty games of this ingest have been met.
    pub faults: usize,
    /// How many more games are wanted.
    pub room: u64,
    pub report: Ingested,
    pub openings: Vec<(SourceId, Line, Opening)>,
}

/// Takes each game that counts, and the other id under which an old store may have it.
pub type Keep<'k> = &'k mut dyn FnMut(GameRow<'_>, Option<GameId>) -> Result<()>;

impl<'a> Collector<'a> {
    pub fn new(
        name: &'a str,
        id: SourceId,
        selection: &Selection,
        room: u64,
        most_unnamed: usize,
        progress: &'a Progress,
    ) -> Collector<'a> {
        Collector {
            name,
            id,
            stream: GameStream::new(selection.clone()),
            place: (name.into(), 0, 0),
            copies: FxHashMap::default(),
            most_unnamed,
            progress,
            faults: 0,
            room,
            report: Ingested::default(),
            openings: Vec::new(),
        }
    }

    /// What [`resume`](Collector::resume) needs in order to go on from `offset`, which is where
    /// the last slice ended. There is none if anything before it is lost or left out.
    pub fn checkpoint(&self, offset: Offset) -> Option<Checkpoint> {
        let is_whole = self.room > 0 && self.report.warnings.is_empty();
        let pending =
            self.stream.pending().filter(|_| is_whole && self.copies.len() <= MAX_COPIES)?;
        let mut checkpoint = Checkpoint::new(offset, self.place.1, self.place.2);
        checkpoint.pending = BASE64_STANDARD.encode(pending);
        checkpoint.copies.extend(self.copies.iter().map(|(&id, &nth)| (id.0, nth)));
        Some(checkpoint)
    }

    pub fn resume(&mut self, checkpoint: Checkpoint, report: Ingested) -> Result<()> {
        self.stream.push(&BASE64_STANDARD.decode(checkpoint.pending).map_err(Error::invalid)?);
        (self.place.1, self.place.2) = (checkpoint.games, checkpoint.lines);
        self.copies.extend(checkpoint.copies.into_iter().map(|(id, nth)| (GameId(id), nth)));
        self.report = report;
        Ok(())
    }

    pub fn unread(&mut self, cause: &str) {
        self.report.warnings.push(format!("{} is not read: {cause}", self.place.0));
    }

    pub fn member(&mut self, member: &str, keep: Keep<'_>) -> Result<()> {
        self.end(None, keep)?;
        self.place = (format!("{} ({})", self.name, excerpt(member.as_bytes())), 0, 0);
        Ok(())
    }

    pub fn slice(&mut self, parsed: ParsedSlice, keep: Keep<'_>) -> Result<()> {
        self.stream.splice(parsed.slice);
        if parsed.damage.is_some() { self.end(parsed.damage, keep) } else { self.drain(keep) }
    }

    pub fn openings(&mut self, table: &[u8]) -> Result<()> {
        let rows = tabiya_shared::games::openings::read(table)
            .map_err(|cause| Error::invalid(cause).at(&self.place.0))?;
        if self.openings.len() + rows.len() > MAX_OPENINGS {
            let name = self.name;
            return Err(
                Kind::Limit.error(format!("{name} is over the limit of {MAX_OPENINGS} openings"))
            );
        }
        self.report.openings += rows.len() as u64;
        self.openings.extend(rows.into_iter().map(|(line, opening)| (self.id, line, opening)));
        Ok(())
    }

    /// The text stops here.
    pub fn end(&mut self, damage: Option<String>, keep: Keep<'_>) -> Result<()> {
        match damage {
            Some(_) => self.stream.cut_off(),
            None => self.stream.end(Ending::EndOfInput),
        }
        self.drain(keep)?;
        let (file, games, _) = &self.place;
        self.report
            .warnings
            .extend(damage.map(|cause| {
                format!("{file} is truncated or damaged after game {games}: {cause}")
            }));
        Ok(())
    }

    fn drain(&mut self, keep: Keep<'_>) -> Result<()> {
        let (mut parsed, details) = self.stream.take_with_details();
        let mut digests = parsed.digests.iter().enumerate();
        let (file, games, lines) = &mut self.place;
        let (games_before, lines_before) = (*games, *lines);
        let faults = details.faults.into_iter();
        let mut faults = faults.map(|fault| fault.after(games_before, lines_before)).peekable();
        for skip in parsed.skips {
            if self.room == 0 {
                break;
            }
            *games += 1;
            if let Some(reason) = skip {
                *self.report.skipped.entry(reason).or_default() += 1;
                self.faults += usize::from(reason.is_fault());
                if reason.is_fault() && self.faults == Details::MAX_FAULTS + 1 {
                    self.progress.note(
                        "further faulty games are only counted; `tabiya query --batch FILE` names \
                         every game of a file that cannot be read",
                    );
                }
                if let Some(fault) = faults.next_if(|fault| fault.game == *games)
                    && self.faults <= Details::MAX_FAULTS
                {
                    self.progress.note(format!("{file}: {fault}"));
                }
                if let Some(first) = parsed.first.remove(&reason) {
                    let game = SkippedGame {
                        source: file.clone(),
                        game: *games,
                        line: lines.saturating_add(first.line),
                        text: first.text,
                    };
                    self.report.first_skipped.entry(reason).or_insert(game);
                }
            } else if let Some((row, digest)) = digests.next() {
                let mut numbered = |id: GameId| match id.allows_copies() {
                    true => {
                        id.copy(*self.copies.entry(id).and_modify(|nth| *nth += 1).or_default())
                    }
                    false => id,
                };
                let id = numbered(digest.id);
                let former_id = details.former_ids.get(&row).copied().map(numbered);
                keep(GameRow { id, source: self.id, counted: true, ..digest }, former_id)?;
                self.report.games += 1;
                self.room -= 1;
            }
        }
        *lines = lines.saturating_add(parsed.lines);
        if self.copies.len() > self.most_unnamed {
            let limit = self.most_unnamed;
            return Err(Kind::Limit.error(format!("{file} has over {limit} games with no Lichess id; raise --memory, or split the file")));
        }
        Ok(())
    }
}
