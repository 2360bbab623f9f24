//! Takes sources out of a library.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tabiya_shared::games::{Digests, GameId, GameRow, SourceId};

use super::{Games, Writer, shard::Shard};
use crate::{error::Result, progress::Progress};

impl Writer<'_> {
    /// Drops every row of `sources` from the draft. Where a game is left with no row that counts,
    /// the best of its other rows takes over.
    pub fn remove(&mut self, sources: &BTreeSet<SourceId>, progress: &Progress) -> Result<()> {
        let games = self.draft.clone();
        progress.stage("Going through the indexes", "files", Some(games.shards.len() as u64));
        let stays = |source: &SourceId| !sources.contains(source);
        let mut shards = Vec::new();
        for shard in games.shards.iter() {
            progress.check()?;
            if shard.is_guide() {
                shards.push(shard.clone());
            } else if shard.record.sources.keys().any(stays) {
                let mut shadowed = Digests::new(1);
                if shard.counted() < shard.rows() {
                    shadowed =
                        rows(shard, |row| (!row.counted && stays(&row.source)).then_some(row))?;
                }
                let heirs = heirs(&games, &shadowed, sources)?;
                if heirs.is_empty() && shard.record.sources.keys().all(stays) {
                    shards.push(shard.clone());
                } else {
                    shards.push(self.create(rows(shard, |row| {
                        let counted = row.counted || heirs.get(&row.id) == Some(&row);
                        stays(&row.source).then_some(GameRow { counted, ..row })
                    })?)?);
                }
            }
            progress.advance(1);
        }
        self.draft.shards = shards.into_iter().collect();
        Ok(())
    }
}

/// What `take` makes of a shard's rows.
fn rows(shard: &Shard, take: impl Fn(GameRow<'_>) -> Option<GameRow<'_>>) -> Result<Digests> {
    shard.scan(|index| {
        let mut rows = Digests::new(index.plies());
        index.digests().filter_map(take).for_each(|row| rows.add(row));
        rows
    })
}

/// Those of the `shadowed` rows, which do not count now, that will once `gone` are gone.
fn heirs<'a>(
    games: &Games,
    shadowed: &'a Digests,
    gone: &BTreeSet<SourceId>,
) -> Result<FxHashMap<GameId, GameRow<'a>>> {
    let mut heirs = FxHashMap::<GameId, GameRow<'a>>::default();
    let outranks =
        |a: &GameRow<'_>, b: &GameRow<'_>| (a.content(), a.source) > (b.content(), b.source);
    for digest in shadowed.iter() {
        if heirs.get(&digest.id).is_none_or(|heir| outranks(&digest, heir)) {
            heirs.insert(digest.id, digest);
        }
    }
    let mut ids: Vec<GameId> = heirs.keys().copied().collect();
    ids.sort_unstable();
    let stays = |source: &SourceId| !gone.contains(source);
    let rivals = games.shards.iter().filter(|shard| shard.record.sources.keys().any(stays));
    for shard in rivals.filter(|_| !ids.is_empty()) {
        shard.scan(|index| {
            index.find(&ids, |rival| {
                let beats = |heir: &GameRow<'_>| rival.counted || outranks(&rival, heir);
                if stays(&rival.source) && heirs.get(&rival.id).is_some_and(beats) {
                    heirs.remove(&rival.id);
                }
            })
        })?;
    }
    Ok(heirs)
}
