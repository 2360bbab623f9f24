//! Takes from a source the games that its file no longer has.
//!
//! A file in which most of the earlier games' moves are still found was corrected, and the games
//! that have left it are dropped. Any other is a path that is used again for other games. Nothing
//! could bring the earlier ones back, so they pass to a source of their own.

use std::{collections::BTreeMap, hash::BuildHasher};

use rustc_hash::{FxBuildHasher, FxHashMap};
use tabiya_shared::{
    games::{GameRow, GameRows, SourceId},
    message,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    context::Context,
    error::Result,
    progress::Progress,
    store::{games::Writer, sources::SourceRecord},
};

/// Follows a source's name in that of an earlier version.
pub const EARLIER: &str = " (earlier";

/// Hashes of a row. Two rows are mistaken for each other only if both agree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    moves: u32,
    rest: u32,
}

impl Mark {
    fn of(game: GameRow<'_>) -> Mark {
        let rest = game.id.mixed(FxBuildHasher.hash_one(game.meta));
        Mark { moves: xxh3_64(game.packed) as u32, rest: rest as u32 }
    }
}

pub struct Revisions {
    /// For each source that is read again: how many games it had, and those that were read of it.
    sources: FxHashMap<SourceId, (u64, Vec<Mark>)>,
    /// The most marks to keep. Only a dump of games with Lichess ids can have more.
    most: usize,
    /// The highest number that a source has, or is about to have.
    last: SourceId,
}

impl Revisions {
    pub fn new(writer: &Writer<'_>, most: usize, last: SourceId) -> Revisions {
        let held = writer.games().held().into_iter();
        Revisions { sources: held.map(|(id, had)| (id, (had, Vec::new()))).collect(), most, last }
    }

    /// Notes games that have been read.
    pub fn note(&mut self, rows: &GameRows) {
        for game in rows.iter() {
            self.sources.entry(game.source).and_modify(|(_, marks)| marks.push(Mark::of(game)));
        }
    }

    /// Leaves each of the sources that are now read `whole` with no other games than were noted.
    pub fn settle(
        &mut self,
        whole: BTreeMap<SourceId, String>,
        writer: &mut Writer<'_>,
        context: &Context,
    ) -> Result<()> {
        let (held, mut changed) = (writer.games().held(), FxHashMap::default());
        for (id, name) in whole {
            let Some((had, mut marks)) = self.sources.remove(&id) else { continue };
            marks.sort_unstable();
            marks.dedup();
            if held.get(&id) <= Some(&(marks.len() as u64)) {
                continue;
            }
            let (mut games, mut unlike) = (0, 0);
            for rows in writer.games().rows(|source| source == id) {
                for mark in rows?.iter().map(Mark::of) {
                    games += u64::from(marks.binary_search(&mark).is_err());
                    let alike = marks.binary_search_by_key(&mark.moves, |other| other.moves);
                    unlike += u64::from(alike.is_err());
                }
            }
            if unlike > (had / 2).max(1) {
                self.last.0 += 1;
                let number = self.last.0;
                let earlier = format!("{name}{EARLIER} {number})");
                context.store.sources().put(earlier, &SourceRecord::new(self.last))?;
                context.progress.note(message!("source-reused", name, games, number));
                changed.insert(id, (marks, Some(self.last)));
            } else if games > 0 {
                context.progress.note(message!("source-corrected", name, games));
                changed.insert(id, (marks, None));
            }
        }
        if self.sources.values().map(|(_, marks)| marks.len()).sum::<usize>() > self.most {
            self.sources.retain(|_, (_, marks)| marks.is_empty());
        }
        if changed.is_empty() {
            return Ok(());
        }
        let owner = |game: GameRow<'_>| {
            let (marks, earlier) = &changed[&game.source];
            if marks.binary_search(&Mark::of(game)).is_ok() { Some(game.source) } else { *earlier }
        };
        // The stage on show stays that of the reading.
        writer.reassign(&changed.keys().copied().collect(), Some(&owner), &Progress::silent())
    }
}
