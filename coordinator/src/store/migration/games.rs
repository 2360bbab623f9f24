//! Brings the games and the names of openings to format 4.

use std::{collections::BTreeMap, hash::BuildHasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value;
use tabiya_shared::games::{GameId, GameRow, GameRows, Index, SourceId, openings::Opening};

use crate::{
    error::Result,
    progress::Progress,
    store::{Store, games::Writer, sources::SourceRecord},
};

pub fn upgrade(store: &Store, progress: &Progress) -> Result<()> {
    // Format 3 kept an opening's moves with its name, and earlier ones did not keep them.
    for (key, old) in store.table::<Value>("openings").scan([])? {
        if let Ok(line) = serde_json::from_value(old["line"].clone()) {
            store.opening_lines().put(&key, &line)?;
        }
        let text = |field| old[field].as_str().unwrap_or_default();
        store.openings().put(&key, &Opening::new(text("eco"), text("name")))?;
    }
    let marked = |(name, record)| (name, Some(SourceRecord { has_former_ids: true, ..record }));
    store.sources().apply(store.all_sources()?.into_iter().map(marked))?;

    // Indexes of version 1 are built anew from their rows. A damaged one is left for a repair.
    let mut writer = store.game_store().writer(&|rows| Ok(Index::build(&rows)), progress)?;
    progress.stage(tabiya_shared::message!("stage-removing-games"), "files", None);
    writer.rewrite(|index| {
        progress.advance(1);
        let is_old = index.record.header.is_some_and(|words| <[u32; 12]>::from(words)[1] == 1);
        Ok(is_old.then(|| index.games(|game| Some(game)).ok()).flatten())
    })?;
    writer.commit().and_then(|()| writer.guide(progress))
}

/// Gives old games their present ids when they are read again.
///
/// With no Lichess id, a game's id depends on its late moves, which no store keeps and earlier
/// formats read in other ways. So such a game is known by its row. Other games may have an equal
/// one, so an old source is searched only if it is being read, or shares a game with one that is.
pub struct FormerIds {
    marked: FxHashSet<SourceId>,
    /// The ids that have been read, and so are not former ones.
    present: FxHashSet<GameId>,
}

impl FormerIds {
    pub fn of(sources: &[(String, SourceRecord)]) -> FormerIds {
        let marked = sources.iter().filter(|(_, old)| old.has_former_ids).map(|(_, old)| old.id);
        FormerIds { marked: marked.collect(), present: FxHashSet::default() }
    }

    /// Renews the ids of the games of `batch` in the draft, before the batch is added.
    pub fn renew(&mut self, batch: &GameRows, writer: &mut Writer<'_>) -> Result<()> {
        if self.marked.is_empty() {
            return Ok(());
        }
        let is_first = |game: &GameRow<'_>| game.id.allows_copies() && self.present.insert(game.id);
        let batch = GameRows::of(batch.plies(), batch.iter().filter(is_first));
        let held = writer.rows_of(&batch)?;
        let known = FxHashSet::from_iter(held.iter().map(|game| game.id));
        let content = |game: GameRow<'_>| FxBuildHasher.hash_one(game.content());
        let (mut unknown, mut renewed) = (FxHashMap::<_, Vec<_>>::default(), BTreeMap::new());
        for game in batch.iter().filter(|game| !known.contains(&game.id)) {
            unknown.entry(content(game)).or_default().push(game.id);
        }
        let mut searched =
            FxHashSet::from_iter(batch.iter().chain(held.iter()).map(|it| it.source));
        searched.retain(|source| self.marked.contains(source) && !unknown.is_empty());
        for rows in writer.games().rows(|source| searched.contains(&source)) {
            for old in rows?.iter().filter(|old| old.id.allows_copies()) {
                if !self.present.contains(&old.id) && !renewed.contains_key(&old.id) {
                    let id = unknown.get_mut(&content(old)).and_then(Vec::pop);
                    renewed.extend(id.map(|id| (old.id, id)));
                }
            }
        }
        let ids = Vec::from_iter(renewed.keys().copied());
        writer.known.take_if(|_| !ids.is_empty());
        writer.amend(&ids, |game| GameRow { id: renewed[&game.id], ..game })
    }
}
